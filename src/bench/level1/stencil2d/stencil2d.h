/* The stencil's parameters and the layout of its grid, for all files of this directory. */
#pragma once

#include <stdint.h>

struct assay_stencil2d {
    uint64_t rows, cols; /* of the interior */
    uint64_t steps;
    double center, cardinal, diagonal;
    uint64_t halo;                     /* steps from one exchange to the next, and so its depth */
    uint64_t ranks_down, ranks_across; /* no option's: see assay_stencil2d_arrange */
};

/* A case's variant is its type, plus this if it is fused. */
enum {
    ASSAY_STENCIL2D_FUSED = 0x100
};

enum {
    ASSAY_STENCIL2D_OUTPUT,
    ASSAY_STENCIL2D_INPUT
};

/*
 * Returns the elements from one row to the next: the ring, the interior, the ring again, and zeros
 * up to a multiple of 128 bytes. Kernels treat those zeros as they do the ring, and copy them.
 */
static inline uint64_t assay_stencil2d_pitch(uint64_t cols)
{
    return (cols + 2 + 31) / 32 * 32;
}
