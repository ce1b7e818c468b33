/* The two loops of the kernels that stream through arrays: one stores, and one adds up. */
#pragma once

#include "directives/kernel.h"

enum {
    STORE_DEPTH = 8, /* elements for each lane */
    STORE_TILE = LANES * STORE_DEPTH,
    SUM_TILE = 4096
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `type` is one */

/* Defines name(out, tile, lane, length), which sets a lane's share of out[i] to VALUE(i). */
#define DEFINE_STORE(name, type, VALUE)                                                            \
    ASSAY_FUNCTION void name(type *out, uint64_t tile, uint32_t lane, uint64_t length)             \
    {                                                                                              \
        uint64_t mine = tile * STORE_TILE + lane;                                                  \
        type values[STORE_DEPTH];                                                                  \
                                                                                                   \
        if ((tile + 1) * STORE_TILE <= length) {                                                   \
            FOR_UNROLLED (k, STORE_DEPTH)                                                          \
                values[k] = VALUE(mine + k * LANES);                                               \
            FOR_UNROLLED (k, STORE_DEPTH)                                                          \
                out[mine + k * LANES] = values[k];                                                 \
        } else {                                                                                   \
            for (uint64_t i = mine; i < length; i += LANES)                                        \
                out[i] = VALUE(i);                                                                 \
        }                                                                                          \
    }

/*
 * Defines name(in, first, step, length): the sum of the tiles at first, first + step and so on.
 * A lane makes `depth` wide loads at a time, and `parts_sum` adds up the elements in one.
 */
#define DEFINE_SUM_TILES(name, type, depth, parts_sum)                                             \
    GROUP_FUNCTION type name(const type *in, uint64_t first, uint64_t step, uint64_t length)       \
    {                                                                                              \
        enum {                                                                                     \
            ROW = SUM_TILE * sizeof(type) / sizeof(wide) / (depth)                                 \
        };                                                                                         \
        uint64_t start = first;                                                                    \
        type total = 0, rest = 0;                                                                  \
                                                                                                   \
        for (; start + SUM_TILE <= length; start += step) {                                        \
            type sum = 0;                                                                          \
                                                                                                   \
            FOR_LANES (lane, ROW, reduction(+ : sum)) {                                            \
                wide loaded[depth];                                                                \
                                                                                                   \
                FOR_UNROLLED (k, depth)                                                            \
                    loaded[k] = load_wide(in + start, lane + k * ROW);                             \
                FOR_UNROLLED (k, depth)                                                            \
                    sum += parts_sum(loaded[k]);                                                   \
            }                                                                                      \
            total += sum;                                                                          \
        }                                                                                          \
        if (start < length) {                                                                      \
            FOR_LANES (lane, (uint32_t)(length - start), reduction(+ : rest))                      \
                rest += in[start + lane];                                                          \
        }                                                                                          \
        return total + rest;                                                                       \
    }

/* NOLINTEND(bugprone-macro-parentheses) */
