#include "opencl/stream.clh"

#define GROUP (ASSAY_GROUP < 32 ? ASSAY_GROUP : 32)

#if ASSAY_CPU
#include "opencl/level1/twister_cpu.clh"
#else
#include "kernels/level1/rng/twister_block.h"
#endif

#include "kernels/level1/rng/twister_kernels.h"
