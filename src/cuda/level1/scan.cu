#include "cuda/kernel.cuh"

#define REAL float
#define NAME(suffix) scan_fp32##suffix
#include "bench/level1/scan_look_back.h"

#define REAL double
#define NAME(suffix) scan_fp64##suffix
#include "bench/level1/scan_look_back.h"
