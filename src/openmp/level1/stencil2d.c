#include "openmp/level1/vector_shuffle.h"

#define REAL float
#define CELLS vf32
#define FUSED_MULTIPLY_ADD fma_f32
#define NAME(suffix) stencil2d_fp32##suffix
#include "openmp/level1/stencil2d_kernels.h"

#define REAL double
#define CELLS vf64
#define FUSED_MULTIPLY_ADD fma_f64
#define NAME(suffix) stencil2d_fp64##suffix
#include "openmp/level1/stencil2d_kernels.h"
