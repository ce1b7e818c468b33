#include "cuda/kernel.cuh"

#include "kernels/level1/rng/mrg32k3a_math.h"
#define RNG_LARGEST MRG_M1
#include "kernels/level1/rng/distributions.h"

enum {
    VECTORS = MRG_RUN / 4, /* in a run */
    CURAND_GROUP = 256
};

/* Each thread makes a run. A warp's runs pass through shared memory, to be stored in order. */
template <int KIND>
ASSAY_FUNCTION void fill(uint32_t *out, const uint32_t *starts, const uint32_t *jumps,
                         uint64_t length)
{
    __shared__ uint4 runs[MRG_RUNS][VECTORS + 1]; /* the spare spreads a column over the banks */
    uint64_t tile = (uint64_t)blockIdx.x * MRG_TILE;
    uint32_t me = threadIdx.x, first = me / 32 * 32 * VECTORS + me % 32;
    uint32_t windows[2 * MRG_WINDOW], weights[MRG_STATE];
    mrg_term state[MRG_STATE];

#pragma unroll
    for (int i = 0; i < 2 * MRG_WINDOW; i++)
        windows[i] = starts[(uint64_t)blockIdx.x * 2 * MRG_WINDOW + i];
#pragma unroll
    for (int i = 0; i < MRG_STATE; i++)
        weights[i] = jumps[i * MRG_RUNS + me];
    mrg_jump(state, windows, weights, MRG_M1);
    mrg_jump(state + 3, windows + MRG_WINDOW, weights + 3, MRG_M2);

#pragma unroll
    for (int i = 0; i < VECTORS; i++)
        runs[me][i] = uint4{ mrg_next(state), mrg_next(state), mrg_next(state), mrg_next(state) };
    __syncwarp();

    if (tile + MRG_TILE <= length) {
#pragma unroll
        for (int i = 0; i < VECTORS; i++)
            ((uint4 *)(out + tile))[first + 32 * i] =
                rng_sample4(KIND, runs[first / VECTORS + 32 / VECTORS * i][me % VECTORS]);
        return;
    }
#pragma unroll 1
    for (uint32_t i = 0; i < MRG_RUN && tile + me * MRG_RUN + i < length; i++)
        out[tile + me * MRG_RUN + i] = rng_sample(KIND, ((const uint32_t *)runs[me])[i]);
}

#define SEQUENTIAL(name, kind)                                                                     \
    ASSAY_KERNEL(name, MRG_RUNS, 0, MRG_TILE)                                                      \
    (uint32_t * out, const uint32_t *starts, const uint32_t *jumps, uint64_t length)               \
    {                                                                                              \
        fill<kind>(out, starts, jumps, length);                                                    \
    }

RNG_FOR_EACH_KIND(SEQUENTIAL, mrg32k3a)

ASSAY_FUNCTION uint32_t curand_sample(int kind, uint32_t word)
{
    if (kind == RNG_U32)
        return __double2uint_rz(word * MRG_CURAND_WORD); /* saturates */
    if (kind == RNG_UNIFORM)
        return __float_as_uint((float)(word * MRG_CURAND_UNIFORM));
    return rng_sample(kind, word);
}

/* A thread for each stream. */
ASSAY_FUNCTION void fill_as_curand(int kind, uint32_t *out, const uint32_t *starts, uint64_t length)
{
    uint32_t stream = blockIdx.x * CURAND_GROUP + threadIdx.x;
    mrg_term state[MRG_STATE];

    for (int i = 0; i < MRG_STATE; i++)
        state[i] = mrg_term_of(starts[i * MRG_CURAND_STREAMS + stream]);
    for (uint64_t at = stream; at < length; at += MRG_CURAND_STREAMS)
        out[at] = curand_sample(kind, mrg_next(state));
}

#define AS_CURAND(name, kind)                                                                      \
    ASSAY_KERNEL(name, CURAND_GROUP, 0, CURAND_GROUP)                                              \
    (uint32_t * out, const uint32_t *starts, uint64_t length)                                      \
    {                                                                                              \
        fill_as_curand(kind, out, starts, length);                                                 \
    }

RNG_FOR_EACH_KIND(AS_CURAND, mrg32k3a_curand)
