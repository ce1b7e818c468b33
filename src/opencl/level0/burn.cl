#include "opencl/kernel.clh"

#define UNIT 0
#define MAD(a, b, c) mad((REALS)(a), b, c)
#if ASSAY_CPU
#define REALS float16
#else
#define REALS float
#endif
#include "kernels/level0/burn.h"

#define CHAIN_GROUP (ASSAY_GROUP < 128 ? ASSAY_GROUP : 128)

ASSAY_KERNEL(burn_arithmetic, CHAIN_GROUP, 0, 1)
(__global burn_log *log, __global uint *done, __global const ushort *matrices,
 __global const ushort *weights, __global const float *starts, uint goal)
{
    __local float square[BURN_SQUARE];

    burn_chain(log, matrices, weights, starts, get_group_id(0), goal, get_local_id(0), CHAIN_GROUP,
               square);
    if (get_local_id(0) == 0)
        ATOMIC_INC(done);
}

ASSAY_KERNEL(burn_memory, ASSAY_GROUP, 0, 1)
(__global burn_log *log, __global uint *done, __global uint *words, ulong first, uint mode,
 uint old_mask, uint old_bits, uint mask, uint bits)
{
    ulong offset = (ulong)get_group_id(0) * BURN_TILE;

    burn_sweep(log, words + offset, first + offset, get_local_id(0), ASSAY_GROUP, mode, old_mask,
               old_bits, mask, bits);
    if (get_local_id(0) == 0)
        ATOMIC_INC(done);
}
