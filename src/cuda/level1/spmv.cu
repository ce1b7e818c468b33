#include "cuda/kernel.cuh"

#define JOIN_GROUP 128
#define STREAM __ldcs /* the first to be evicted, which leaves the caches to x */
#define WORD_FROM_BELOW(x, distance) __shfl_up_sync(~0u, x, distance)
#define REAL_FROM_BELOW WORD_FROM_BELOW
#define FETCH __ldg
#define LANE_STORAGE
#define ONE_THREAD 0

#define REAL float
#define NAME(suffix) spmv_fp32##suffix
#include "kernels/level1/spmv.h"

#define REAL double
#define NAME(suffix) spmv_fp64##suffix
#include "kernels/level1/spmv.h"
