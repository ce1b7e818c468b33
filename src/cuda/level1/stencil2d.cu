#include "cuda/kernel.cuh"

#define MAX_THREADS 1024

#define REAL float
#define VECTOR float4
#define PACK 4
#define NAME(suffix) stencil2d_fp32##suffix
#include "kernels/level1/stencil2d.h"
#if ASSAY_NVIDIA >= 80
#include "kernels/level1/stencil2d_deep.h"
#endif

#define REAL double
#define VECTOR double2
#define PACK 2
#define NAME(suffix) stencil2d_fp64##suffix
#include "kernels/level1/stencil2d.h"
