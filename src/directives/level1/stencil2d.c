/* A lane goes down a column of its group's tile. The cache serves the columns on either side. */
#include "directives/kernel.h"

enum {
    HEIGHT = 16
};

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

#define CELLS float
#define BATCH 8
#define NAME(suffix) stencil2d_fp32##suffix
#include "directives/level1/stencil2d_kernel.h"

#define CELLS double
#define BATCH 4
#define NAME(suffix) stencil2d_fp64##suffix
#include "directives/level1/stencil2d_kernel.h"
