#include "cuda/kernel.cuh"

#define GROUP 32
#include "kernels/level1/rng/twister_block.h"

#include "kernels/level1/rng/twister_kernels.h"
