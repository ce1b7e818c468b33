#include "cuda/kernel.cuh"

#define JOIN_GROUP 128

#define REAL float
#define NAME(suffix) spmv_fp32##suffix
#include "kernels/level1/spmv.h"

#define REAL double
#define NAME(suffix) spmv_fp64##suffix
#include "kernels/level1/spmv.h"
