#include "opencl/kernel.clh"

#include "kernels/level0/atomic_layout.h"

#define TILE (ASSAY_CPU ? 1024 : ASSAY_GROUP)

/* Runs a statement for each item of this thread: one on a GPU. */
#define FOR_MY_ITEMS(item, items)                                                                  \
    for (uint item = GROUP_ID * TILE + LOCAL_ID, left_ = TILE / ASSAY_GROUP;                       \
         left_ && item < (items); left_--, item++)

ASSAY_KERNEL(atomic_spread, ASSAY_GROUP, 0, TILE)
(__global uint *words, uint items, uint rounds, uint hop)
{
    for (uint round = 0, shift = 0; round < rounds; round++) {
        FOR_MY_ITEMS(item, items)
        {
            uint at = min(item + shift, item + shift - items);

            atomic_add(words + at, ATOMIC_TERM(at));
        }
        shift = min(shift + hop, shift + hop - items);
    }
}

ASSAY_KERNEL(atomic_contended, ASSAY_GROUP, 0, TILE)(__global uint *word, uint items, uint rounds)
{
    FOR_MY_ITEMS(item, items)
    {
        for (uint round = 0; round < rounds; round++)
            atomic_add(word, ATOMIC_TERM(item));
    }
}
