#include "opencl/stream.clh"

#if ASSAY_CPU

#define REAL float
#define VECTOR float16
#define PACK 16
#define WEST_OF(a, b) (VECTOR)((a).sf, (b).lo, (b).s89ab, (b).scde)
#define EAST_OF(a, b) (VECTOR)((a).s123, (a).s4567, (a).hi, (b).s0)
#define NAME(suffix) stencil2d_fp32##suffix
#include "opencl/level1/stencil2d_cpu.clh"

#if ASSAY_FP64
#define REAL double
#define VECTOR double8
#define PACK 8
#define WEST_OF(a, b) (VECTOR)((a).s7, (b).lo, (b).s456)
#define EAST_OF(a, b) (VECTOR)((a).s123, (a).hi, (b).s0)
#define NAME(suffix) stencil2d_fp64##suffix
#include "opencl/level1/stencil2d_cpu.clh"
#endif

#else

#define MAX_THREADS ASSAY_GROUP

#define REAL float
#define VECTOR float4
#define PACK 4
#define NAME(suffix) stencil2d_fp32##suffix
#include "kernels/level1/stencil2d.h"
#if ASSAY_NVIDIA >= 80
#include "kernels/level1/stencil2d_deep.h"
#endif

#if ASSAY_FP64
#define REAL double
#define VECTOR double2
#define PACK 2
#define NAME(suffix) stencil2d_fp64##suffix
#include "kernels/level1/stencil2d.h"
#endif

#endif
