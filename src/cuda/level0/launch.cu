#include "cuda/kernel.cuh"

#include "kernels/level0/launch_layout.h"

ASSAY_KERNEL(launch_count, 1, 0, 1)(uint32_t *counter)
{
    atomicAdd(counter,
              LAUNCH_STEP); /* unlike a load and a store, this does not wait for the memory */
}
