#include "cuda/kernel.cuh"

#define TABLE static __device__ const
#define GROUP 32
#define BITS_OF __float_as_uint
#undef MEET
#define MEET() __syncwarp()

#include "kernels/level1/rng/twister_block.h"

#include "kernels/level1/rng/twister_kernels.h"
