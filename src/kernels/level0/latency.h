/* latency's device code: making a chain, and following it. */
#ifndef ASSAY_KERNELS_LATENCY_H
#define ASSAY_KERNELS_LATENCY_H

#include "kernels/level0/latency_layout.h"

/*
 * A link holds an address, so that nothing but the load lies between two loads. OpenCL does not
 * promise that a buffer stays in place between kernels; but for NVIDIA's, it holds an offset there.
 */
#if defined __OPENCL_VERSION__ && !ASSAY_NVIDIA
#define LATENCY_ORIGIN(chain) 0
#define LATENCY_FOLLOW(chain, at) (*(GLOBAL const uint64_t *)((GLOBAL const char *)(chain) + (at)))
#elif defined __CUDACC__
#define LATENCY_ORIGIN(chain) ((uint64_t)(chain))
#define LATENCY_FOLLOW(chain, at) LOAD_READ_ONLY((const uint64_t *)(at))
#else
#define LATENCY_ORIGIN(chain) ((uint64_t)(uintptr_t)(chain))
#define LATENCY_FOLLOW(chain, at) (*(GLOBAL const uint64_t *)(uintptr_t)(at))
#endif

ASSAY_FUNCTION uint32_t latency_link_after(uint32_t position, uint32_t links)
{
    return latency_link_at(position + 1 < links ? position + 1 : 0, links);
}

/* Points the link at one position of the cycle to that at the next. */
ASSAY_FUNCTION void latency_join(GLOBAL uint64_t *chain, uint32_t position, uint32_t links)
{
    chain[(uint64_t)latency_link_at(position, links) * (LATENCY_LINK_BYTES / sizeof(uint64_t))] =
        LATENCY_ORIGIN(chain) + (uint64_t)latency_link_after(position, links) * LATENCY_LINK_BYTES;
}

/* Returns the offset, in bytes, of the link that lies `hops` after the link `first`. */
ASSAY_FUNCTION uint64_t latency_follow(GLOBAL const uint64_t *chain, uint32_t first, uint32_t hops)
{
    uint64_t at = LATENCY_ORIGIN(chain) + (uint64_t)first * LATENCY_LINK_BYTES;

    /* NOLINTBEGIN(performance-no-int-to-ptr) */
    for (; hops >= 16; hops -= 16) {
        UNROLL
        for (int i = 0; i < 16; i++)
            at = LATENCY_FOLLOW(chain, at);
    }
    for (; hops; hops--)
        at = LATENCY_FOLLOW(chain, at);
    /* NOLINTEND(performance-no-int-to-ptr) */
    return at - LATENCY_ORIGIN(chain);
}

/* Makes this thread's part of the chain in shared memory, whose links hold offsets. */
ASSAY_FUNCTION void latency_join_shared(LOCAL uint32_t *table, uint32_t me, uint32_t threads)
{
    for (uint32_t position = me; position < LATENCY_SHARED_LINKS; position += threads)
        table[latency_link_at(position, LATENCY_SHARED_LINKS)] =
            4 * latency_link_after(position, LATENCY_SHARED_LINKS);
}

ASSAY_FUNCTION uint32_t latency_follow_shared(LOCAL const uint32_t *table, uint32_t first,
                                              uint32_t hops)
{
    LOCAL const char *bytes = (LOCAL const char *)table;
    uint32_t at = 4 * first;

    for (; hops >= 16; hops -= 16) {
        UNROLL
        for (int i = 0; i < 16; i++)
            at = *(LOCAL const uint32_t *)(bytes + at);
    }
    for (; hops; hops--)
        at = *(LOCAL const uint32_t *)(bytes + at);
    return at;
}

/* A chase's output is the offset at which it ended, in two words. */
ASSAY_FUNCTION void latency_store_end(GLOBAL uint32_t *end, uint64_t offset)
{
    end[0] = (uint32_t)offset;
    end[1] = (uint32_t)(offset >> 32);
}

#endif
