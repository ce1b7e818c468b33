#include "cuda/kernel.cuh"

#include "kernels/level0/atomic_layout.h"

enum {
    GROUP = 128 /* 1% faster than 256 in spread, and 6% faster than 1024 */
};

ASSAY_KERNEL(atomic_spread, GROUP, 0, GROUP)
(uint32_t *words, uint32_t items, uint32_t rounds, uint32_t hop)
{
    uint32_t at = blockIdx.x * GROUP + threadIdx.x;

    if (at >= items)
        return;
    for (uint32_t round = 0; round < rounds; round++) {
        atomicAdd(words + at, ATOMIC_TERM(at));
        at = min(at + hop, at + hop - items);
    }
}

ASSAY_KERNEL(atomic_contended, GROUP, 0, GROUP)(uint32_t *word, uint32_t items, uint32_t rounds)
{
    uint32_t item = blockIdx.x * GROUP + threadIdx.x;

    if (item >= items)
        return;
    for (uint32_t round = 0; round < rounds; round++)
        atomicAdd(word, ATOMIC_TERM(item));
}
