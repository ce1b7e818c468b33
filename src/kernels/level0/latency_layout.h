/*
 * What latency's description and its kernels agree on. Valid as C, CUDA and OpenCL C.
 *
 * A chain is one cycle through all of its links, each of which holds the address of the next.
 * latency_link_at gives the order, so the host knows where a chase ends without following it.
 */
#ifndef ASSAY_KERNELS_LATENCY_LAYOUT_H
#define ASSAY_KERNELS_LATENCY_LAYOUT_H

/* A GPU's cache line, and the pair of lines that a CPU may fetch together. */
#define LATENCY_LINK_BYTES 128

/* The chain in shared memory has links of one 32-bit word. */
#define LATENCY_SHARED_LINKS 1024

/*
 * Returns the link at a position of the cycle, for 2 links or more. Each round permutes the numbers
 * below a power of two, and leaves no stride or region for a prefetcher to find. Going on until the
 * number is below `links` keeps that a permutation.
 */
ASSAY_FUNCTION uint32_t latency_link_at(uint32_t position, uint32_t links)
{
    uint32_t bits = 32 - CLZ(links - 1), mask = ~0u >> (32 - bits);

    do {
        for (int round = 0; round < 3; round++) {
            position = (position * 0x9E3779B1u + 0x7F4A7C15u) & mask;
            position ^= position >> (bits + 1) / 2;
        }
    } while (position >= links);
    return position;
}

#endif
