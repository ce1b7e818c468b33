#include "cuda/kernel.cuh"

#define REAL float
#define NAME(suffix) scan_fp32##suffix
#include "kernels/level1/scan.h"

#define REAL double
#define NAME(suffix) scan_fp64##suffix
#include "kernels/level1/scan.h"
