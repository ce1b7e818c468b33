#include "cuda/kernel.cuh"

#define GROUP 256
#define ITEMS 32
#define COUNT_UP(word) atomicAdd(word, 1u)
#define WITH_PTX 1
#include "bench/level1/sort_kernels.h"

ASSAY_KERNEL(sort_count, GROUP, 6, SORT_TILE)
(uint32_t *tiles, uint32_t *spans, const uint32_t *keys, uint32_t length, uint32_t shift,
 uint32_t span)
{
    __shared__ uint32_t counts[SORT_DIGITS];

    sort_count_span(tiles, spans, keys, length, shift, span, gridDim.x, blockIdx.x, counts);
}

ASSAY_KERNEL(sort_spans, GROUP, 0, 1)(uint32_t *totals, uint32_t *spans, uint32_t span_count)
{
    __shared__ uint64_t room[GROUP_SCAN_ROOM];
    uint32_t total = sort_add_spans(spans + blockIdx.x * span_count, span_count, room);

    if (threadIdx.x == 0)
        totals[blockIdx.x] = total;
}

ASSAY_LEAN_KERNEL(sort_keys, GROUP, 3, SORT_TILE)(SORT_PARAMETERS)
{
    __shared__ sort_memory memory;

    SORT_MOVE(false, blockIdx.x, memory);
}

/* With a third group on each multiprocessor, the scattered stores take half as long again. */
ASSAY_LEAN_KERNEL(sort_pairs, GROUP, 2, SORT_TILE)(SORT_PARAMETERS)
{
    __shared__ sort_memory memory;

    SORT_MOVE(true, blockIdx.x, memory);
}
