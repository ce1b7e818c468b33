#include "opencl/kernel.clh"

#include "kernels/level0/latency.h"

#define LINK_TILE (ASSAY_CPU ? 4096 : ASSAY_GROUP)

ASSAY_KERNEL(latency_link, ASSAY_GROUP, 0, LINK_TILE)(__global ulong *chain, uint links)
{
    uint end = min((GROUP_ID + 1) * LINK_TILE, links);

    for (uint position = GROUP_ID * LINK_TILE + LOCAL_ID; position < end; position += ASSAY_GROUP)
        latency_join(chain, position, links);
}

/*
 * There is one group, so only thread 0 goes on. A compiler that could tell would give the loads to
 * AMD's scalar cache, which is not the one that a kernel's data passes through.
 */
ASSAY_KERNEL(latency_chase, (ASSAY_GROUP < 2 ? 1 : 2), 0, 1)
(__global uint *end, __global const ulong *chain, uint first, uint hops)
{
    if (LOCAL_ID <= GROUP_ID)
        latency_store_end(end, latency_follow(chain, first + LOCAL_ID, hops));
}

ASSAY_KERNEL(latency_shared, ASSAY_GROUP, 0, 1)(__global uint *end, uint first, uint hops)
{
    __local uint table[LATENCY_SHARED_LINKS];

    latency_join_shared(table, LOCAL_ID, ASSAY_GROUP);
    BARRIER();
    if (LOCAL_ID <= GROUP_ID)
        latency_store_end(end, latency_follow_shared(table, first + LOCAL_ID, hops));
}
