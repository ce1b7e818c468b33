#include "opencl/kernel.clh"

#define GROUP ASSAY_GROUP
#define WITH_PTX (ASSAY_NVIDIA >= 70)
#define SET_BITS(word, bits) atomic_or(word, bits)

#if ASSAY_CPU
#define ITEMS 65536
#define COUNT_UP(word) ++*(word)
#else
#define ITEMS (ASSAY_NVIDIA ? 32 : 12) /* as local memory allows */
#define COUNT_UP(word) atomic_inc(word)
#endif
#include "bench/level1/sort_kernels.h"

ASSAY_KERNEL(sort_count, GROUP, (ASSAY_CPU ? 1 : 6), SORT_TILE)
(__global uint *tiles, __global uint *spans, __global const uint *keys, uint length, uint shift,
 uint span)
{
    __local uint counts[SORT_DIGITS];

    sort_count_span(tiles, spans, keys, length, shift, span, get_num_groups(0), MY_GROUP, counts);
}

ASSAY_KERNEL(sort_spans, GROUP, 0, 1)(__global uint *totals, __global uint *spans, uint span_count)
{
    __local ulong room[GROUP_SCAN_ROOM];
    uint total = sort_add_spans(spans + MY_GROUP * span_count, span_count, room);

    if (MY_THREAD == 0)
        totals[MY_GROUP] = total;
}

#if ASSAY_CPU
ASSAY_FUNCTION void deal_tile(bool with_values, SORT_PARAMETERS)
{
    uint next[SORT_DIGITS], lower = 0, first = MY_GROUP * SORT_TILE;
    uint end = first + sort_tile_length(MY_GROUP, length);

    for (uint digit = 0; digit < SORT_DIGITS; lower += totals[digit++])
        next[digit] = lower + SORT_EARLIER(MY_GROUP, digit);
    for (uint i = first; i < end; i++) {
        uint key = keys[i], to = next[DIGIT_OF(key, shift)]++;

        to_keys[to] = key;
        if (with_values)
            to_values[to] = values[i];
    }
}

#define SORT_KERNEL(name, with_values)                                                             \
    ASSAY_KERNEL(name, GROUP, 0, SORT_TILE)(SORT_PARAMETERS)                                       \
    {                                                                                              \
        deal_tile(with_values, to_keys, to_values, keys, values, length, shift, span, span_count,  \
                  tiles, spans, totals);                                                           \
    }
#else
#define SORT_KERNEL(name, with_values)                                                             \
    ASSAY_KERNEL(name, GROUP, 0, SORT_TILE)(SORT_PARAMETERS)                                       \
    {                                                                                              \
        __local sort_memory memory;                                                                \
                                                                                                   \
        SORT_MOVE(with_values, MY_GROUP, memory);                                                  \
    }
#endif

#if ASSAY_CPU || GROUP == 256
SORT_KERNEL(sort_keys, false)
SORT_KERNEL(sort_pairs, true)
#endif
