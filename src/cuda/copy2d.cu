#include "cuda/kernel.cuh"

#include "kernels/copy2d.h"

enum {
    GROUP = 256
};

ASSAY_KERNEL(copy2d_words, GROUP, 0, GROUP)
(uint32_t *to, const uint32_t *from, const assay_rect *rects, uint32_t start, uint64_t words)
{
    uint64_t first = (uint64_t)blockIdx.x * GROUP + threadIdx.x;

    if (first < words)
        copy_words(to, from, rects + start, first, 1);
}
