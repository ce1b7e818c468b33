/* What md's description and its kernels agree on. Valid as C, CUDA and OpenCL C. */
#ifndef ASSAY_KERNELS_MD_LAYOUT_H
#define ASSAY_KERNELS_MD_LAYOUT_H

/*
 * A position is four reals: x, y, z and padding. After the last atom comes a dummy, beyond every
 * cutoff, which fills up lists and halos. A kernel takes an atom's own position from `centres`
 * places further on than its neighbours find it. That is 0, but for the check's probe.
 *
 * An atom's list is a number of 16-byte packs. The lists of a slab of atoms are interleaved pack by
 * pack, so that neighbouring threads read neighbouring packs. There are three forms of pack:
 *
 * Direct: four 32-bit atom numbers. A list has an even number of these.
 *
 * Staged: eight 16-bit entries, each a slot times MD_SLOT_BYTES. A slot is a place in the tile's
 * halo, which names every atom that the tile's lists mention, once. A group of threads copies the
 * halo's positions to shared memory, and gathers from there.
 *
 * Narrow: two staged packs in one, with a byte for each entry. Shared memory is commonly MD_BANKS
 * slots wide, and the byte is the slot's row there. Its bank is (atom + place) % MD_BANKS, for the
 * entry's place in the list. On a GPU a staged list of floats starts with some of these.
 */
enum {
    MD_SLAB = 32,
    MD_TILE = 128,  /* atoms; lists and halos exist for whole tiles */
    MD_HALO = 1280, /* slots; as three doubles each, they fit in OpenCL's least shared memory */
    MD_SLOT_BYTES = 16,
    MD_BANKS = 8,
    MD_DIRECT_PACK = 4,
    MD_STAGED_PACK = 8
};

/* Where an atom's first pack is, counted in packs. The next is MD_SLAB further on. */
#define MD_FIRST_PACK(atom, packs) ((atom) / MD_SLAB * MD_SLAB * (packs) + (atom) % MD_SLAB)

#endif
