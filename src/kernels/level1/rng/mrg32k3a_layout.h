/* What MRG32k3a's host side and its kernels agree on. Valid as C, CUDA and OpenCL C. */
#ifndef ASSAY_KERNELS_RNG_MRG32K3A_LAYOUT_H
#define ASSAY_KERNELS_RNG_MRG32K3A_LAYOUT_H

#define MRG_M1 4294967087u
#define MRG_M2 4294944443u

/*
 * The output is cut into tiles, and each tile into runs. Either of the two sequences, any fixed
 * distance on, is a sum of three neighbouring terms with fixed weights. So the input `starts` has a
 * row for each tile, with its first MRG_WINDOW terms of x and then of y, and the input `jumps` has
 * a column for each run of a tile, with the three weights for x and then for y.
 *
 * Under cuRAND's ordering, `starts` has a column for each stream, with its state, and there is no
 * other input.
 */
enum {
    MRG_RUN = 32,
    MRG_RUNS = 128,
    MRG_TILE = MRG_RUN * MRG_RUNS,
    MRG_WINDOW = 5,
    MRG_STATE = 6,
    MRG_CURAND_STREAMS = 81920
};

/* cuRAND's factors from a word to its own word, rounded down, and to its uniform number. */
#define MRG_CURAND_WORD 1.000000048662
#define MRG_CURAND_UNIFORM 2.3283065498378288e-10

#endif
