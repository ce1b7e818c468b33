/* The picture of `assay doctor --gl`. */
#include "cuda/kernel.cuh"

enum {
    GROUP = 256
};

ASSAY_KERNEL(paint_squares, GROUP, 0, GROUP)
(uint32_t *pixels, uint32_t width, uint32_t height, uint32_t side, uint32_t first, uint32_t second)
{
    uint32_t i = blockIdx.x * GROUP + threadIdx.x, x = i % width, y = i / width;

    if (y < height)
        pixels[i] = (x / side + y / side) % 2 ? second : first;
}
