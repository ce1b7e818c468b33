#include "cuda/kernel.cuh"

/*
 * Follows a chain in another card's memory. The loads are volatile, so that none is served by this
 * card's caches, and `mask` keeps a corrupted index inside the chain.
 */
ASSAY_KERNEL(peer_latency, 1, 0, 1)
(uint32_t *trail, const volatile uint32_t *chain, uint32_t mask, uint32_t hops)
{
    uint32_t at = 0, sum = 0;

    for (uint32_t hop = 0; hop < hops; hop++) {
        at = chain[at & mask];
        sum += at;
    }
    trail[0] = at;
    trail[1] = sum;
}
