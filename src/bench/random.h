/*
 * Random input data. An element depends only on its stream and its index, so any part of an array
 * can be made again, by any thread or rank, and the host never keeps a copy.
 */
#pragma once

#include <stdint.h>

/* Returns output number `index` of SplitMix64; streams start 2^56 outputs apart. */
static inline uint64_t assay_random(unsigned stream, uint64_t index)
{
    uint64_t z = (stream * (UINT64_C(1) << 56) + index + 1) * UINT64_C(0x9E3779B97F4A7C15);

    z = (z ^ (z >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    z = (z ^ (z >> 27)) * UINT64_C(0x94D049BB133111EB);
    return z ^ (z >> 31);
}

/* Returns a number that is uniform in [0, 1). */
static inline double assay_random_real(unsigned stream, uint64_t index)
{
    return (double)(int64_t)(assay_random(stream, index) >> 11) * 0x1p-53;
}

/* Returns an integer that is uniform from -max to max, without 0. */
static inline int32_t assay_random_nonzero(unsigned stream, uint64_t index, int32_t max)
{
    int32_t value = (int32_t)(((assay_random(stream, index) >> 32) * 2 * (uint64_t)max) >> 32);

    return value - max + (value >= max);
}
