#include "opencl/stream.clh"

#define TABLE __constant
#define GROUP (ASSAY_GROUP < 32 ? ASSAY_GROUP : 32)
#define BITS_OF as_uint

#if ASSAY_CPU
#include "opencl/level1/twister_cpu.clh"
#else
#include "kernels/level1/rng/twister_block.h"
#endif

#include "kernels/level1/rng/twister_kernels.h"
