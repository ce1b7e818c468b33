#include "opencl/kernel.clh"

#define JOIN_GROUP (ASSAY_GROUP < 128 ? ASSAY_GROUP : 128)

#define REAL float
#define NAME(suffix) spmv_fp32##suffix
#include "kernels/level1/spmv.h"

#if ASSAY_FP64
#define REAL double
#define NAME(suffix) spmv_fp64##suffix
#include "kernels/level1/spmv.h"
#endif
