#include "opencl/stream.clh"

#include "kernels/level1/rng/distributions.h"
#include "kernels/level1/rng/philox_math.h"

/* Word by word, where a block of four is out of line with the output or reaches past an end. */
ASSAY_FUNCTION void store_with_care(__global uint *out, ulong length, ulong at, uint4 samples)
{
    const uint words[4] = { samples.x, samples.y, samples.z, samples.w };

#pragma unroll
    for (int k = 0; k < 4; k++) {
        if (at + k < length) /* wraps before the start */
            out[at + k] = words[k];
    }
}

#if ASSAY_CPU
#define TILE(kind) 16384

/* Four blocks in order, from vectors that each hold one word of them. */
ASSAY_FUNCTION uint16 interleave(uint4 a, uint4 b, uint4 c, uint4 d)
{
    return ((uint16)(a, b, c, d)).s048c159d26ae37bf;
}

ALWAYS_INLINE void store(int kind, __global uint *out, ulong length, ulong at, uint16 words)
{
    uint16 samples = rng_sample16(kind, words);

    if (at % 16 == 0 && at + 16 <= length) {
        STORE((__global uint16 *)(out + at), samples, 1);
        return;
    }
    store_with_care(out, length, at, samples.s0123);
    store_with_care(out, length, at + 4, samples.s4567);
    store_with_care(out, length, at + 8, samples.s89ab);
    store_with_care(out, length, at + 12, samples.scdef);
}

ALWAYS_INLINE void fill(int kind, bool curand, __global uint *out, ulong length, ulong offset,
                        ulong key)
{
    ulong tile = get_group_id(0) * (ulong)TILE(kind);

    for (ulong word = tile; word < tile + TILE(kind); word += 64) {
        ulong at = word - offset % 4;
        uint16 c[4];

        philox_block(c, offset / 4 + word / 4 + rng_widen(LANE_NUMBERS), key, curand);
#define FOUR(lanes) interleave(c[0].lanes, c[1].lanes, c[2].lanes, c[3].lanes)
        store(kind, out, length, at, FOUR(s0123));
        store(kind, out, length, at + 16, FOUR(s4567));
        store(kind, out, length, at + 32, FOUR(s89ab));
        store(kind, out, length, at + 48, FOUR(scdef));
    }
}
#else
/* Blocks of four for each thread. Memory likes one best; arithmetic likes to share the keys. */
#define MAX_BLOCKS 4
#define BLOCKS(kind) ((kind) == RNG_NORMAL ? MAX_BLOCKS : 1)
#define TILE(kind) (4 * BLOCKS(kind) * ASSAY_GROUP)

ALWAYS_INLINE void fill(int kind, bool curand, __global uint *out, ulong length, ulong offset,
                        ulong key)
{
    ulong tile = (ulong)(uint)get_group_id(0) * (TILE(kind) / 4);
    ulong mine = tile + (uint)get_local_id(0);
    uint4 samples[MAX_BLOCKS];

#pragma unroll
    for (int i = 0; i < MAX_BLOCKS; i++) {
        uint c[4];

        philox_block(c, offset / 4 + mine + i * ASSAY_GROUP, key, curand);
        samples[i] = rng_sample4(kind, (uint4)(c[0], c[1], c[2], c[3]));
    }

    if (offset % 4 == 0 && 4 * tile + TILE(kind) <= length) {
#pragma unroll
        for (int i = 0; i < MAX_BLOCKS; i++) {
            if (i < BLOCKS(kind))
                WIDE_OUT(uint, out)[mine + i * ASSAY_GROUP] = samples[i];
        }
        return;
    }
#pragma unroll
    for (int i = 0; i < MAX_BLOCKS; i++) {
        if (i < BLOCKS(kind))
            store_with_care(out, length, 4 * (mine + i * ASSAY_GROUP) - offset % 4, samples[i]);
    }
}
#endif

#define KERNEL(name, kind, curand)                                                                 \
    ASSAY_KERNEL(name, ASSAY_GROUP, 0, TILE(kind))                                                 \
    (__global uint * out, ulong length, ulong offset, ulong key)                                   \
    {                                                                                              \
        fill(kind, curand, out, length, offset, key);                                              \
    }
#define SEQUENTIAL(name, kind) KERNEL(name, kind, false)
#define AS_CURAND(name, kind) KERNEL(name, kind, true)

RNG_FOR_EACH_KIND(SEQUENTIAL, philox)
RNG_FOR_EACH_KIND(AS_CURAND, philox_curand)
