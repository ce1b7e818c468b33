#include "cuda/kernel.cuh"

#include "kernels/level1/rng/distributions.h"
#include "kernels/level1/rng/philox_math.h"

enum {
    GROUP = 256
};

/* Blocks of four for each thread. Memory likes one best; arithmetic likes to share the keys. */
#define BLOCKS(kind) ((kind) == RNG_NORMAL ? 4 : 1)

template <int KIND, bool CURAND>
ASSAY_FUNCTION void fill(uint32_t *out, uint64_t length, uint64_t offset, uint64_t key)
{
    const uint32_t count = BLOCKS(KIND);
    uint64_t tile = (uint64_t)blockIdx.x * count * GROUP, mine = tile + threadIdx.x;
    uint32_t samples[count][4];

#pragma unroll
    for (int i = 0; i < count; i++) {
        philox_block(samples[i], offset / 4 + mine + i * GROUP, key, CURAND);
#pragma unroll
        for (int k = 0; k < 4; k++)
            samples[i][k] = rng_sample(KIND, samples[i][k]);
    }

    if (offset % 4 == 0 && 4 * (tile + count * GROUP) <= length) {
#pragma unroll
        for (int i = 0; i < count; i++)
            ((uint4 *)out)[mine + i * GROUP] =
                make_uint4(samples[i][0], samples[i][1], samples[i][2], samples[i][3]);
        return;
    }
#pragma unroll
    for (int i = 0; i < 4 * count; i++) {
        uint64_t at = 4 * (mine + i / 4 * GROUP) + i % 4 - offset % 4; /* wraps before the start */

        if (at < length)
            out[at] = samples[i / 4][i % 4];
    }
}

#define KERNEL(name, kind, curand)                                                                 \
    ASSAY_KERNEL(name, GROUP, 0, 4 * BLOCKS(kind) * GROUP)                                         \
    (uint32_t * out, uint64_t length, uint64_t offset, uint64_t key)                               \
    {                                                                                              \
        fill<kind, curand>(out, length, offset, key);                                              \
    }
#define SEQUENTIAL(name, kind) KERNEL(name, kind, false)
#define AS_CURAND(name, kind) KERNEL(name, kind, true)

RNG_FOR_EACH_KIND(SEQUENTIAL, philox)
RNG_FOR_EACH_KIND(AS_CURAND, philox_curand)
