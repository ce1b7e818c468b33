/*
 * A lane loads 16 bytes from every row of its tile at once, since under OpenMP few warps must keep
 * the memory busy. A taller tile would take over 128 registers, and so slow all of the kernels.
 */
#include "directives/kernel.h"

static struct arguments {
    void *to;
    const void *from;
    uint32_t rows, cols, pitch, across;
    double center, cardinal, diagonal;
    uint64_t groups;
} on;
RESIDENT(on)

#include "kernels/level1/stencil2d_math.h"

/* The arithmetic calls fma for either type, as C++ and OpenCL C may. */
#define fma(a, b, c) _Generic(c, float : fmaf, double : fma)(a, b, c)

/* This level of macro lets NAME expand before a suffix is pasted to it. */
#define STEP_KERNEL(...) ASSAY_GRID_KERNEL(__VA_ARGS__)

/* Returns all ones if IS_FIXED, and else 0. No index reaches 2^31. */
ASSAY_FUNCTION int32_t fixed_mask(uint32_t index, uint32_t interior)
{
    return (int32_t)((index - 1) | (interior - index)) >> 31;
}

#define CELLS float
#define HEIGHT 5
#define BITS uint32_t
#define TO_BITS AS_UINT
#define FROM_BITS AS_FLOAT
#define NAME(suffix) stencil2d_fp32##suffix
#include "directives/level1/stencil2d_kernel.h"

#define CELLS double
#define HEIGHT 3
#define BITS uint64_t
#define TO_BITS AS_ULONG
#define FROM_BITS AS_DOUBLE
#define NAME(suffix) stencil2d_fp64##suffix
#include "directives/level1/stencil2d_kernel.h"
