/* Where the entries of the generated square matrices lie. `make peers` uses it too. */
#pragma once

#include <math.h>
#include <stdint.h>

#include "bench/random.h"

typedef enum {
    SPMV_BANDED,
    SPMV_POWER_LAW,
    SPMV_UNIFORM
} spmv_pattern;

enum {
    SPMV_REACH = 16,    /* of the band, on each side of the diagonal */
    SPMV_MEAN_ROW = 16, /* under the power law */
    SPMV_SPARSITY = 100 /* cells for each entry of a uniform matrix */
};

/* Numbers entries for their random draws. No row has 2^25 of them. */
static inline uint64_t spmv_draw(uint64_t row, uint64_t k)
{
    return row << 25 | k;
}

/* Counts the entries of the `count` longest rows. A small matrix has a lower mean, so they fit. */
static inline uint64_t spmv_longest_rows(uint64_t n, uint64_t count)
{
    uint64_t mean = SPMV_MEAN_ROW;

    while (mean * mean * mean > n)
        mean--;
    return count + (uint64_t)((double)((mean - 1) * n) * cbrt((double)count / (double)n));
}

static inline uint64_t spmv_band_start(uint64_t row)
{
    return row > SPMV_REACH ? row - SPMV_REACH : 0;
}

/* Returns the number of entries in a row, which is at least 1. */
static inline uint64_t spmv_row_length(spmv_pattern pattern, uint64_t n, uint64_t row)
{
    uint64_t rank;

    if (pattern == SPMV_BANDED)
        return (row + SPMV_REACH < n ? row + SPMV_REACH + 1 : n) - spmv_band_start(row);
    if (pattern == SPMV_UNIFORM)
        return n < SPMV_SPARSITY ? 1 : n / SPMV_SPARSITY;
    rank = (row + 1) * UINT64_C(2654435761) % n; /* a prime above any n, so a permutation */
    return spmv_longest_rows(n, rank + 1) - spmv_longest_rows(n, rank);
}

static inline uint64_t spmv_entries(spmv_pattern pattern, uint64_t n)
{
    uint64_t reach = n > SPMV_REACH ? (uint64_t)SPMV_REACH : n - 1;

    if (pattern == SPMV_BANDED)
        return n * (2 * reach + 1) - reach * (reach + 1);
    return pattern == SPMV_UNIFORM ? n * spmv_row_length(pattern, n, 0) : spmv_longest_rows(n, n);
}

/* Entry k is drawn from the k-th of `length` equally likely ranges, so a row's columns rise. */
static inline uint32_t spmv_column(spmv_pattern pattern, uint64_t n, uint64_t row, uint64_t k,
                                   uint64_t length)
{
    double share;

    if (pattern == SPMV_BANDED)
        return (uint32_t)(spmv_band_start(row) + k);
    share =
        ((double)k + (double)(assay_random(2, spmv_draw(row, k)) >> 38) * 0x1p-26) / (double)length;
    if (pattern == SPMV_POWER_LAW)
        share *= share * share;
    return (uint32_t)(k + (uint64_t)(share * (double)(n - length + 1)));
}
