/*
 * The kernels that write give each thread one access of 16 bytes to each array. With more, groups
 * drift apart and the memory's pages are opened more often: four cost 4% on Hopper.
 */
#include "cuda/kernel.cuh"
#include "kernels/level0/memory_layout.h"

enum {
    GROUP = 256,
    TRIAD_GROUP = 1024,
    TILE = 4 * GROUP,
    LOADS = MEMORY_SEGMENT / TILE
};

/* The grid holds every pass, one behind another. */
ASSAY_FUNCTION uint64_t my_tile(uint64_t length, uint32_t tile, uint32_t passes)
{
    return passes == 1 ? blockIdx.x : blockIdx.x % (uint32_t)((length + tile - 1) / tile);
}

ASSAY_FUNCTION uint32_t word_sum(uint4 v)
{
    return v.x + v.y + v.z + v.w;
}

ASSAY_FUNCTION void add_to(uint4 *sum, uint4 v)
{
    *sum = make_uint4(sum->x + v.x, sum->y + v.y, sum->z + v.z, sum->w + v.w);
}

/* For i a multiple of 4. */
ASSAY_FUNCTION uint4 pattern_at(uint64_t i)
{
    uint32_t first = MEMORY_PATTERN(i);

    return make_uint4(first, first + MEMORY_STEP, first + 2 * MEMORY_STEP, first + 3 * MEMORY_STEP);
}

ASSAY_FUNCTION void store_segment_sum(uint32_t *sums, uint64_t segment, uint32_t mine)
{
    uint32_t sum = group_sum<GROUP>(mine);

    if (threadIdx.x == 0)
        sums[segment] = sum;
}

ASSAY_KERNEL(memory_read, GROUP, 0, MEMORY_SEGMENT)
(uint32_t *__restrict__ sums, const uint32_t *__restrict__ in, uint64_t length, uint32_t passes)
{
    uint64_t segment = my_tile(length, MEMORY_SEGMENT, passes), start = segment * MEMORY_SEGMENT;
    uint32_t sum = 0;

    if (start + MEMORY_SEGMENT <= length) {
#pragma unroll
        for (int k = 0; k < LOADS; k++)
            sum += word_sum(((const uint4 *)(in + start))[k * GROUP + threadIdx.x]);
    } else {
        for (uint64_t i = start + threadIdx.x; i < length; i += GROUP)
            sum += in[i];
    }
    store_segment_sum(sums, segment, sum);
}

/* The number of segments is a power of two. */
ASSAY_KERNEL(memory_l2_read, GROUP, 0, MEMORY_SEGMENT)
(uint32_t *sums, const uint4 *in, uint64_t, uint32_t passes, uint32_t hop, uint32_t segments)
{
    uint32_t sum = 0;

    for (uint32_t pass = 0, at = blockIdx.x; pass < passes; pass++, at += hop) {
        const uint4 *mine = in + (at & (segments - 1)) * (MEMORY_SEGMENT / 4) + threadIdx.x;

#pragma unroll
        for (int k = 0; k < LOADS; k++)
            sum += word_sum(__ldcg(mine + k * GROUP));
    }
    store_segment_sum(sums, blockIdx.x, sum);
}

ASSAY_KERNEL(memory_write, GROUP, 0, TILE)(uint32_t *out, uint64_t length, uint32_t passes)
{
    uint64_t i = my_tile(length, TILE, passes) * TILE + 4 * threadIdx.x;

    if (i + 4 <= length) {
        __stcs((uint4 *)(out + i), pattern_at(i));
    } else {
        for (; i < length; i++)
            out[i] = MEMORY_PATTERN(i);
    }
}

ASSAY_KERNEL(memory_copy, GROUP, 0, TILE)
(uint32_t *__restrict__ out, const uint32_t *__restrict__ in, uint64_t length, uint32_t passes)
{
    uint64_t i = my_tile(length, TILE, passes) * TILE + 4 * threadIdx.x;

    if (i + 4 <= length) {
        __stcs((uint4 *)(out + i), __ldcs((const uint4 *)(in + i)));
    } else {
        for (; i < length; i++)
            out[i] = in[i];
    }
}

ASSAY_KERNEL(memory_triad, TRIAD_GROUP, 0, 4 * TRIAD_GROUP)
(float *__restrict__ a, const float *__restrict__ b, const float *__restrict__ c, uint64_t length,
 uint32_t passes)
{
    const float s = MEMORY_TRIAD_SCALE;
    uint64_t i = 4 * (my_tile(length, 4 * TRIAD_GROUP, passes) * TRIAD_GROUP + threadIdx.x);

    if (i + 4 <= length) {
        /* Streaming loads would cost 1% here. */
        float4 x = *(const float4 *)(b + i), y = *(const float4 *)(c + i);

        __stcs((float4 *)(a + i),
               make_float4(x.x + s * y.x, x.y + s * y.y, x.z + s * y.z, x.w + s * y.w));
    } else {
        for (; i < length; i++)
            a[i] = b[i] + s * c[i];
    }
}

ASSAY_KERNEL(memory_strided_read, GROUP, 0, MEMORY_SEGMENT)
(uint32_t *__restrict__ sums, const uint32_t *__restrict__ in, uint64_t count, uint64_t stride)
{
    uint64_t first = (uint64_t)blockIdx.x * MEMORY_SEGMENT + threadIdx.x;
    uint32_t sum = 0;

#pragma unroll
    for (int k = 0; k < MEMORY_SEGMENT; k += GROUP)
        sum += first + k < count ? in[(first + k) * stride] : 0;
    store_segment_sum(sums, blockIdx.x, sum);
}

ASSAY_KERNEL(memory_strided_write, GROUP, 0, TILE)(uint32_t *out, uint64_t count, uint64_t stride)
{
    uint64_t first = (uint64_t)blockIdx.x * TILE + threadIdx.x;

#pragma unroll
    for (int k = 0; k < TILE; k += GROUP) {
        if (first + k < count)
            out[(first + k) * stride] = MEMORY_PATTERN((first + k) * stride);
    }
}

/* The last row is padded with zeros, so every segment is whole. */
ASSAY_KERNEL(memory_texture, GROUP, 0, MEMORY_SEGMENT)
(uint32_t *sums, cudaTextureObject_t image, uint64_t length, uint32_t passes, uint32_t log2_width)
{
    uint64_t segment = my_tile(length, MEMORY_SEGMENT, passes);
    uint64_t texel = segment * (MEMORY_SEGMENT / 4) + threadIdx.x;
    float x = (float)((uint32_t)texel & ((1u << log2_width) - 1)) + 0.5f;
    float y = (float)(uint32_t)(texel >> log2_width) + 0.5f;
    uint32_t sum = 0;

#pragma unroll
    for (int k = 0; k < LOADS; k++)
        sum += word_sum(tex2D<uint4>(image, x + (float)(k * GROUP), y));
    store_segment_sum(sums, segment, sum);
}

ASSAY_KERNEL(memory_local_read, GROUP, 0, GROUP)
(uint4 *__restrict__ out, const uint4 *__restrict__ in, uint64_t, uint32_t rounds)
{
    __shared__ uint4 table[LOCAL_TABLE];
    uint32_t item = blockIdx.x * GROUP + threadIdx.x;
    uint4 sum = {};

    for (int i = threadIdx.x; i < LOCAL_TABLE; i += GROUP)
        table[i] = in[i];
    __syncthreads();
#pragma unroll 1
    for (uint32_t round = 0; round < rounds; round++) {
        const uint4 *start = table + (item + LOCAL_HOP * round) % LOCAL_WINDOW;

#pragma unroll
        for (int tap = 0; tap < LOCAL_TAPS; tap++)
            add_to(&sum, start[LOCAL_GAP * tap]);
    }
    out[item] = sum;
}

/* Stores that are overwritten unread would be dropped, and C++ has no volatile 16-byte store. */
ASSAY_FUNCTION void store_volatile(uint4 *shared, uint4 v)
{
    asm volatile("st.volatile.shared.v4.u32 [%0], {%1, %2, %3, %4};"
                 :
                 : "r"((uint32_t)__cvta_generic_to_shared(shared)), "r"(v.x), "r"(v.y), "r"(v.z),
                   "r"(v.w)
                 : "memory");
}

ASSAY_KERNEL(memory_local_write, GROUP, 0, GROUP)(uint4 *out, uint64_t, uint32_t rounds)
{
    __shared__ uint4 slots[LOCAL_SLOTS][GROUP];
    uint64_t item = blockIdx.x * GROUP + threadIdx.x;
    uint4 value = pattern_at(4 * item), sum = {};

    for (uint32_t round = 0; round < rounds; round += LOCAL_SLOTS) {
#pragma unroll
        for (int slot = 0; slot < LOCAL_SLOTS; slot++) {
            store_volatile(&slots[slot][threadIdx.x], value);
            add_to(&value, make_uint4(MEMORY_STEP, MEMORY_STEP, MEMORY_STEP, MEMORY_STEP));
        }
    }
#pragma unroll
    for (int slot = 0; slot < LOCAL_SLOTS; slot++)
        add_to(&sum, slots[slot][threadIdx.x]);
    out[item] = sum;
}
