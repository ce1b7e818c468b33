#include "kernels/level0/memory_layout.h"
#include "opencl/stream.clh"

DEFINE_GROUP_SUM(group_sum, uint, ASSAY_GROUP)

ASSAY_FUNCTION uint word_sum(uint4 v)
{
    return v.x + v.y + v.z + v.w;
}

/* The pattern's vector number i. */
ASSAY_FUNCTION WIDE(uint) pattern_at(ulong i)
{
    return MEMORY_PATTERN(i * LANES) + LANE_NUMBERS * MEMORY_STEP;
}

ASSAY_FUNCTION void store_segment_sum(__global uint *to, uint mine, __local uint *scratch)
{
    uint sum = group_sum(mine, scratch);

    if (get_local_id(0) == 0)
        *to = sum;
}

ASSAY_KERNEL(memory_read, ASSAY_GROUP, STREAM_PER_UNIT, MEMORY_SEGMENT)
(__global uint *restrict sums, __global const uint *restrict in, ulong length, uint passes)
{
    __local uint scratch[ASSAY_GROUP];

    FOR_MY_TILES (t, length, MEMORY_SEGMENT, passes) {
        WIDE(uint) sum = 0;

        if ((t + 1) * MEMORY_SEGMENT <= length) {
            FOR_MY_VECTORS (i, t, MEMORY_SEGMENT)
                sum += WIDE_IN(uint, in)[i];
        } else {
            FOR_MY_REST (i, t, MEMORY_SEGMENT, length)
                sum.s0 += in[i];
        }
        store_segment_sum(sums + t, word_sum(FOLD_TO_FOUR(sum)), scratch);
    }
}

/* OpenCL has no word for passing the L1 by, but GPUs do so for a volatile load. */
ASSAY_FUNCTION WIDE(uint) load_past_l1(__global const WIDE(uint) * address)
{
#if ASSAY_NVIDIA && !ASSAY_CPU
    uint a, b, c, d;

    asm volatile("ld.global.cg.v4.u32 {%0, %1, %2, %3}, [%4];"
                 : "=r"(a), "=r"(b), "=r"(c), "=r"(d)
                 : "l"(address));
    return (uint4)(a, b, c, d);
#else
    return *(volatile __global const WIDE(uint) *)address;
#endif
}

/*
 * A CPU's core goes through all of its segments in each pass, since one alone would stay in its L1.
 * On a GPU the number of segments is a power of two.
 */
ASSAY_KERNEL(memory_l2_read, ASSAY_GROUP, STREAM_PER_UNIT, MEMORY_SEGMENT)
(__global uint *sums, __global const WIDE(uint) * in, ulong length, uint passes, uint hop,
 uint segments)
{
#if ASSAY_CPU
    FOR_MY_TILES (t, length, MEMORY_SEGMENT, 1)
        sums[t] = 0;
    FOR_MY_TILES (t, length, MEMORY_SEGMENT, passes) {
        WIDE(uint) sum = 0;

        FOR_MY_VECTORS (i, t, MEMORY_SEGMENT)
            sum += load_past_l1(in + i);
        sums[t] += word_sum(FOLD_TO_FOUR(sum));
    }
#else
    __local uint scratch[ASSAY_GROUP];
    uint sum = 0;

    for (uint pass = 0; pass < passes; pass++) {
        uint segment = (GROUP_ID + hop * pass) & (segments - 1);

        FOR_MY_VECTORS (i, segment, MEMORY_SEGMENT)
            sum += word_sum(load_past_l1(in + i));
    }
    store_segment_sum(sums + GROUP_ID, sum, scratch);
#endif
}

ASSAY_KERNEL(memory_write, ASSAY_GROUP, STREAM_PER_UNIT, STREAM_TILE)
(__global uint *out, ulong length, uint passes)
{
    FOR_MY_TILES (t, length, STREAM_TILE, passes) {
        if ((t + 1) * STREAM_TILE <= length) {
            WIDE(uint) value = pattern_at(t * (STREAM_TILE / LANES) + get_local_id(0));

            FOR_MY_VECTORS (i, t, STREAM_TILE) {
                STORE(WIDE_OUT(uint, out) + i, value, passes);
                value += LANES * ASSAY_GROUP * MEMORY_STEP;
            }
        } else {
            FOR_MY_REST (i, t, STREAM_TILE, length)
                out[i] = MEMORY_PATTERN(i);
        }
    }
}

ASSAY_KERNEL(memory_copy, ASSAY_GROUP, STREAM_PER_UNIT, STREAM_TILE)
(__global uint *restrict out, __global const uint *restrict in, ulong length, uint passes)
{
    FOR_MY_TILES (t, length, STREAM_TILE, passes) {
        if ((t + 1) * STREAM_TILE <= length) {
            FOR_MY_VECTORS (i, t, STREAM_TILE)
                STORE(WIDE_OUT(uint, out) + i, WIDE_IN(uint, in)[i], passes);
        } else {
            FOR_MY_REST (i, t, STREAM_TILE, length)
                out[i] = in[i];
        }
    }
}

ASSAY_KERNEL(memory_triad, ASSAY_GROUP, STREAM_PER_UNIT, STREAM_TILE)
(__global float *restrict a, __global const float *restrict b, __global const float *restrict c,
 ulong length, uint passes)
{
    FOR_MY_TILES (t, length, STREAM_TILE, passes) {
        if ((t + 1) * STREAM_TILE <= length) {
            FOR_MY_VECTORS (i, t, STREAM_TILE)
                STORE(WIDE_OUT(float, a) + i,
                      WIDE_IN(float, b)[i] + MEMORY_TRIAD_SCALE * WIDE_IN(float, c)[i], passes);
        } else {
            FOR_MY_REST (i, t, STREAM_TILE, length)
                a[i] = b[i] + MEMORY_TRIAD_SCALE * c[i];
        }
    }
}

ASSAY_KERNEL(memory_strided_read, ASSAY_GROUP, 0, MEMORY_SEGMENT)
(__global uint *restrict sums, __global const uint *restrict in, ulong count, ulong stride)
{
    __local uint scratch[ASSAY_GROUP];
    ulong first = (ulong)get_group_id(0) * MEMORY_SEGMENT + get_local_id(0);
    uint sum = 0;

#pragma unroll 16
    for (uint k = 0; k < MEMORY_SEGMENT; k += ASSAY_GROUP)
        sum += first + k < count ? in[(first + k) * stride] : 0;
    store_segment_sum(sums + get_group_id(0), sum, scratch);
}

ASSAY_KERNEL(memory_strided_write, ASSAY_GROUP, 0, STREAM_TILE)
(__global uint *out, ulong count, ulong stride)
{
    ulong first = (ulong)get_group_id(0) * STREAM_TILE + get_local_id(0);

    for (uint k = 0; k < STREAM_TILE; k += ASSAY_GROUP) {
        if (first + k < count)
            out[(first + k) * stride] = MEMORY_PATTERN((first + k) * stride);
    }
}

#if ASSAY_IMAGES
/* The last row is padded with zeros, so every segment is whole. */
ASSAY_KERNEL(memory_texture, ASSAY_GROUP, STREAM_PER_UNIT, MEMORY_SEGMENT)
(__global uint *sums, __read_only image2d_t image, ulong length, uint passes, uint log2_width)
{
    const sampler_t plain = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
    __local uint scratch[ASSAY_GROUP];

    FOR_MY_TILES (t, length, MEMORY_SEGMENT, passes) {
        ulong texel = t * (MEMORY_SEGMENT / 4) + get_local_id(0);
        int x = (int)(texel & ((1u << log2_width) - 1)), y = (int)(texel >> log2_width);
        uint4 sum = 0;

        for (int k = 0; k < MEMORY_SEGMENT / 4; k += ASSAY_GROUP)
            sum += read_imageui(image, plain, (int2)(x + k, y));
        store_segment_sum(sums + t, word_sum(sum), scratch);
    }
}
#endif

/* A thread of the local kernels takes as many neighbouring items as its vector holds. */
#define ITEMS (LANES / 4)

ASSAY_KERNEL(memory_local_read, ASSAY_GROUP, 0, ITEMS *ASSAY_GROUP)
(__global WIDE(uint) *restrict out, __global const WIDE(uint) *restrict in, ulong items,
 uint rounds)
{
    __local WIDE(uint) table[LOCAL_TABLE / ITEMS];
    uint me = get_global_id(0);
    WIDE(uint) sum = 0;

    for (uint i = get_local_id(0); i < LOCAL_TABLE / ITEMS; i += ASSAY_GROUP)
        table[i] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 1
    for (uint round = 0; round < rounds; round++) {
        uint start = (me + LOCAL_HOP / ITEMS * round) % (LOCAL_WINDOW / ITEMS);

#pragma unroll
        for (int tap = 0; tap < LOCAL_TAPS; tap++)
            sum += (table + start)[LOCAL_GAP / ITEMS * tap];
    }
    out[me] = sum;
}

ASSAY_KERNEL(memory_local_write, ASSAY_GROUP, 0, ITEMS *ASSAY_GROUP)
(__global WIDE(uint) * out, ulong items, uint rounds)
{
    __local WIDE(uint) slots[LOCAL_SLOTS * ASSAY_GROUP];
    /* Volatile, or stores that are overwritten unread would be dropped. */
    volatile __local WIDE(uint) *mine = slots + get_local_id(0);
    WIDE(uint) value = pattern_at(get_global_id(0)), sum = 0;

    for (uint round = 0; round < rounds; round += LOCAL_SLOTS) {
#pragma unroll
        for (int slot = 0; slot < LOCAL_SLOTS; slot++) {
            mine[slot * ASSAY_GROUP] = value;
            value += MEMORY_STEP;
        }
    }
    for (int slot = 0; slot < LOCAL_SLOTS; slot++)
        sum += mine[slot * ASSAY_GROUP];
    out[get_global_id(0)] = sum;
}
