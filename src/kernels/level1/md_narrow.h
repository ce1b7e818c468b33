/*
 * md's staged kernel for floats on GPUs, valid as CUDA and OpenCL C. GROUP is a divisor of MD_TILE.
 * The bound is the path through shared memory and the L1 cache: a warp takes four turns of it for
 * each neighbour. Narrow packs keep the list from being the bound as well.
 */
#ifndef ASSAY_KERNELS_MD_NARROW_H
#define ASSAY_KERNELS_MD_NARROW_H

#include "kernels/level1/md_math.h"

#define STAGE_BATCH 7 /* positions that a thread loads at once, which is enough for most halos */

/* Hopper's shared memory holds ten halos, so registers must not be the limit. Turing has 32 warps.
 */
#define BLOCKS_PER_SM (ASSAY_NVIDIA >= 80 ? 10 : 8)

typedef struct {
    float x, y, z;
} md_vector;

MD_DEFINE_ADD_PAIR(add_staged_pair, float, md_vector, md_vector)

ALWAYS_INLINE void add_slot(md_vector *sum, md_vector centre, LOCAL const float4 *halo,
                            uint32_t bytes, float limit)
{
    float4 at = *(LOCAL const float4 *)((LOCAL const char *)halo + bytes);
    md_vector other = { at.x, at.y, at.z };

    add_staged_pair(sum, centre, other, limit);
}

/* Copies positions to the halo. Of the dummy's slots, the lists of real atoms name only the last.
 */
ALWAYS_INLINE void stage_halo(LOCAL float4 *halo, GLOBAL const float4 *points,
                              GLOBAL const uint32_t *names, uint32_t dummy)
{
    uint32_t atoms[MD_HALO / MD_TILE];
    float4 positions[STAGE_BATCH];

    NO_UNROLL
    for (uint32_t me = LOCAL_ID, turn = 0; turn < MD_TILE / GROUP; turn++, me += GROUP) {
        UNROLL
        for (int i = 0; i < MD_HALO / MD_TILE; i++)
            atoms[i] = names[i * MD_TILE + me];
        UNROLL
        for (int i = 0; i < STAGE_BATCH; i++)
            positions[i] = points[atoms[i]];
        UNROLL
        for (int i = 0; i < STAGE_BATCH; i++)
            halo[i * MD_TILE + me] = positions[i];
        UNROLL
        for (int i = STAGE_BATCH; i < MD_HALO / MD_TILE; i++) {
            if (atoms[i] != dummy || i * MD_TILE + me == MD_HALO - 1)
                halo[i * MD_TILE + me] = points[atoms[i]];
        }
    }
}

ASSAY_KERNEL_MIN_BLOCKS(md_fp32_staged, GROUP, BLOCKS_PER_SM, MD_TILE)
(GLOBAL float *force, GLOBAL const float4 *RESTRICT points, GLOBAL const uint4 *RESTRICT list,
 uint32_t atoms, uint32_t packs, float limit, uint32_t centres,
 GLOBAL const uint32_t *RESTRICT halos, uint32_t narrow)
{
    SHARED float4 halo[MD_HALO];

    NO_UNROLL
    for (uint32_t turn = 0; turn < MD_TILE / GROUP; turn++) {
        const uint32_t atom = GROUP_ID * MD_TILE + turn * GROUP + LOCAL_ID;
        GLOBAL const uint4 *from = list + MD_FIRST_PACK((uint64_t)atom, packs);
        uint4 next = LOAD_STREAMING(from);
        float4 own = points[centres + min(atom, atoms)];
        uint32_t banks[MD_BANKS], pack = 0;
        md_vector centre, sum = { 0, 0, 0 };

        if (turn == 0) {
            stage_halo(halo, points, halos + (uint64_t)GROUP_ID * MD_HALO, atoms);
            BARRIER();
        }

        /*
         * A loaded vector's x is always in an even register, and so on. Adding 0 lets the centre
         * move to the other bank of registers, where a subtraction reads both in one cycle.
         */
        centre.x = own.x + 0.0f, centre.y = own.y + 0.0f, centre.z = own.z + 0.0f;
        UNROLL
        for (int i = 0; i < MD_BANKS; i++)
            banks[i] = assay_keep((atom + i) % MD_BANKS * MD_SLOT_BYTES);

        NO_UNROLL
        for (; pack < narrow; pack++) {
            uint32_t words[4] = { next.x, next.y, next.z, next.w };

            from += MD_SLAB;
            if (pack + 1 < packs)
                next = LOAD_STREAMING(from);
            UNROLL
            for (int i = 0; i < 2 * MD_STAGED_PACK; i++) {
                add_slot(&sum, centre, halo,
                         assay_scale_byte(words[i / 4], i % 4, MD_BANKS * MD_SLOT_BYTES,
                                          banks[i % MD_BANKS]),
                         limit);
            }
        }
        UNROLL_BY(2)
        for (; pack < packs; pack++) {
            uint32_t words[4] = { next.x, next.y, next.z, next.w };

            from += MD_SLAB;
            if (pack + 1 < packs)
                next = LOAD_STREAMING(from);
            UNROLL
            for (int i = 0; i < MD_STAGED_PACK; i++)
                add_slot(&sum, centre, halo, words[i / 2] >> i % 2 * 16 & 0xFFFF, limit);
        }

        if (atom < atoms) {
            force[3 * (uint64_t)atom] = MD_SCALE * sum.x;
            force[3 * (uint64_t)atom + 1] = MD_SCALE * sum.y;
            force[3 * (uint64_t)atom + 2] = MD_SCALE * sum.z;
        }
    }
}

#endif
