#include "openmp/kernel.h"

#include "kernels/level0/latency.h"

ASSAY_KERNEL(latency_link, 1, 1, 1, (uint64_t *, chain), (uint32_t, links))
{
    share mine = share_of(my, links, 1);

    for (uint64_t position = mine.first; position < mine.end; position++)
        latency_join(chain, (uint32_t)position, links);
}

ASSAY_KERNEL(latency_chase, 1, 0, 1, (uint32_t *, end), (const uint64_t *, chain),
             (uint32_t, first), (uint32_t, hops))
{
    latency_store_end(end, latency_follow(chain, first, hops));
}

/* A CPU has no shared memory, so the table lies on the stack, in the first-level cache. */
ASSAY_KERNEL(latency_shared, 1, 0, 1, (uint32_t *, end), (uint32_t, first), (uint32_t, hops))
{
    uint32_t table[LATENCY_SHARED_LINKS];

    latency_join_shared(table, 0, 1);
    latency_store_end(end, latency_follow_shared(table, first, hops));
}
