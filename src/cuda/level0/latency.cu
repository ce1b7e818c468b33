#include "cuda/kernel.cuh"

#include "kernels/level0/latency.h"

enum {
    GROUP = 256
};

ASSAY_KERNEL(latency_link, GROUP, 0, GROUP)(uint64_t *chain, uint32_t links)
{
    uint32_t position = blockIdx.x * GROUP + threadIdx.x;

    if (position < links)
        latency_join(chain, position, links);
}

ASSAY_KERNEL(latency_chase, 1, 0, 1)
(uint32_t *end, const uint64_t *chain, uint32_t first, uint32_t hops)
{
    latency_store_end(end, latency_follow(chain, first, hops));
}

ASSAY_KERNEL(latency_shared, GROUP, 0, 1)(uint32_t *end, uint32_t first, uint32_t hops)
{
    __shared__ uint32_t table[LATENCY_SHARED_LINKS];

    latency_join_shared(table, threadIdx.x, GROUP);
    __syncthreads();
    if (threadIdx.x == 0)
        latency_store_end(end, latency_follow_shared(table, first, hops));
}
