#include <stdatomic.h>

#include "kernels/level0/memory_layout.h"
#include "openmp/kernel.h"

enum {
    TILE = 1024,
    STEP = 4 * LANES_32 /* words in a turn of a loop */
};

/* Keeps the compiler from merging passes, which all give the same output. */
#define EACH_PASS(passes)                                                                          \
    for (uint32_t pass = 0; pass < (passes); pass++, atomic_signal_fence(memory_order_seq_cst))

/*
 * Calls `work` with its arrays, a share, and whether to bypass the caches. Only a sweep's repeated
 * passes have any use for those, while its arrays fit; there a thread keeps its share throughout.
 */
#define STREAM(tile, arrays, work, ...)                                                            \
    do {                                                                                           \
        if (passes == 1) {                                                                         \
            FOR_EACH_CHUNK (chunk, my, length)                                                     \
                work(__VA_ARGS__, (share){ chunk.first, chunk.end }, true);                        \
            break;                                                                                 \
        }                                                                                          \
        share mine = share_of(my, length, tile);                                                   \
        bool fits = length * sizeof(uint32_t) * (arrays) <= assay_openmp_cache_bytes();            \
                                                                                                   \
        EACH_PASS (passes) {                                                                       \
            if (fits)                                                                              \
                work(__VA_ARGS__, mine, false);                                                    \
            else                                                                                   \
                work(__VA_ARGS__, mine, true);                                                     \
        }                                                                                          \
    } while (0)

ASSAY_FUNCTION void store(void *to, vu32 value, bool bypass)
{
    if (bypass)
        store_streaming(to, value);
    else
        *(vu32 *)to = value;
}

ASSAY_FUNCTION uint32_t sum_of_lanes(vu32 lanes)
{
    uint32_t sum = 0;

    for (int lane = 0; lane < LANES_32; lane++)
        sum += lanes[lane];
    return sum;
}

ASSAY_FUNCTION uint32_t sum_of(const uint32_t *in, uint64_t count)
{
    vu32 sums[4] = { 0 };
    uint32_t sum;
    uint64_t i = 0;

    for (; i + STEP <= count; i += STEP) {
        UNROLL
        for (int k = 0; k < 4; k++)
            sums[k] += ((const vu32 *)(in + i))[k];
    }
    sum = sum_of_lanes(sums[0] + sums[1] + (sums[2] + sums[3]));
    for (; i < count; i++)
        sum += in[i];
    return sum;
}

/* Sums READ_RUNS whole segments. */
ASSAY_FUNCTION void sum_side_by_side(uint32_t *out, const uint32_t *in)
{
    vu32 sums[READ_RUNS] = { 0 };

    for (size_t i = 0; i < MEMORY_SEGMENT; i += 2 * LANES_32) {
        UNROLL
        for (size_t k = 0; k < READ_RUNS; k++) {
            const vu32 *from = (const vu32 *)(in + k * MEMORY_SEGMENT + i);

            sums[k] += from[0] + from[1];
        }
    }
    UNROLL
    for (int k = 0; k < READ_RUNS; k++)
        out[k] = sum_of_lanes(sums[k]);
}

ASSAY_FUNCTION void read_share(uint32_t *sums, const uint32_t *in, share mine, bool from_memory)
{
    bool side_by_side = from_memory && needs_help_to_stream();
    uint64_t i = mine.first;

    for (; side_by_side && i + READ_RUNS * MEMORY_SEGMENT <= mine.end;
         i += READ_RUNS * MEMORY_SEGMENT)
        sum_side_by_side(sums + i / MEMORY_SEGMENT, in + i);
    for (; i < mine.end; i += MEMORY_SEGMENT)
        sums[i / MEMORY_SEGMENT] = sum_of(in + i, assay_min(MEMORY_SEGMENT, mine.end - i));
}

ASSAY_KERNEL(memory_read, 1, 1, MEMORY_SEGMENT, (uint32_t *, sums), (const uint32_t *, in),
             (uint64_t, length), (uint32_t, passes))
{
    STREAM(MEMORY_SEGMENT, 1, read_share, sums, in);
}

/* The pattern is linear except at multiples of 2^32 words, which fall between tiles. */
ASSAY_FUNCTION void write_share(uint32_t *out, share mine, bool bypass)
{
    uint64_t i = mine.first;
    vu32 offsets;

    for (uint32_t lane = 0; lane < LANES_32; lane++)
        offsets[lane] = lane * MEMORY_STEP;
    for (; i + TILE <= mine.end; i += TILE) {
        vu32 value = offsets + MEMORY_PATTERN(i);

#pragma GCC unroll 4
        for (int k = 0; k < TILE; k += LANES_32) {
            store(out + i + k, value, bypass);
            value += LANES_32 * MEMORY_STEP;
        }
    }
    for (; i < mine.end; i++)
        out[i] = MEMORY_PATTERN(i);
}

ASSAY_KERNEL(memory_write, 1, 1, TILE, (uint32_t *, out), (uint64_t, length), (uint32_t, passes))
{
    STREAM(TILE, 1, write_share, out);
}

ASSAY_FUNCTION void copy_share(uint32_t *out, const uint32_t *in, share mine, bool bypass)
{
    uint64_t i = mine.first;

    for (; i + STEP <= mine.end; i += STEP) {
        if (bypass)
            fetch_ahead(in + i, STEP * sizeof *in);
        UNROLL
        for (uint64_t k = 0; k < STEP; k += LANES_32)
            store(out + i + k, *(const vu32 *)(in + i + k), bypass);
    }
    for (; i < mine.end; i++)
        out[i] = in[i];
}

ASSAY_KERNEL(memory_copy, 1, 1, TILE, (uint32_t *, out), (const uint32_t *, in), (uint64_t, length),
             (uint32_t, passes))
{
    STREAM(TILE, 2, copy_share, out, in);
}

ASSAY_FUNCTION void triad_share(float *a, const float *b, const float *c, share mine, bool bypass)
{
    const vf32 scale = SPLAT(vf32, MEMORY_TRIAD_SCALE);
    uint64_t i = mine.first;

    for (; i + STEP <= mine.end; i += STEP) {
        if (bypass) {
            fetch_ahead(b + i, STEP * sizeof *b);
            fetch_ahead(c + i, STEP * sizeof *c);
        }
        UNROLL
        for (uint64_t k = 0; k < STEP; k += LANES_32) {
            vf32 value = mad_f32(scale, *(const vf32 *)(c + i + k), *(const vf32 *)(b + i + k));

            store(a + i + k, (vu32)value, bypass);
        }
    }
    for (; i < mine.end; i++)
        a[i] = b[i] + MEMORY_TRIAD_SCALE * c[i];
}

ASSAY_KERNEL(memory_triad, 1, 1, TILE, (float *, a), (const float *, b), (const float *, c),
             (uint64_t, length), (uint32_t, passes))
{
    STREAM(TILE, 3, triad_share, a, b, c);
}

ASSAY_KERNEL(memory_strided_read, 1, 0, MEMORY_SEGMENT, (uint32_t *, sums), (const uint32_t *, in),
             (uint64_t, count), (uint64_t, stride))
{
    share mine = share_of(my, count, MEMORY_SEGMENT);
    uint32_t sum = 0;

    for (uint64_t i = mine.first; i < mine.end; i++)
        sum += in[i * stride];
    sums[my.group] = sum;
}

ASSAY_KERNEL(memory_strided_write, 1, 1, TILE, (uint32_t *, out), (uint64_t, count),
             (uint64_t, stride))
{
    share mine = share_of(my, count, TILE);

    for (uint64_t i = mine.first * stride; i < mine.end * stride; i += stride)
        out[i] = MEMORY_PATTERN(i);
}
