/*
 * The stencil's kernels. Include it once for each type, with:
 *
 *   REAL, CELLS         the type, and its vector
 *   FUSED_MULTIPLY_ADD  for such vectors, with one rounding
 *   NAME(suffix)        the plain kernel's name, with a suffix
 */
#ifndef ASSAY_OPENMP_STENCIL2D_KERNELS_H
#define ASSAY_OPENMP_STENCIL2D_KERNELS_H

/* In the shared arithmetic, fma takes vectors. */
#define fma FUSED_MULTIPLY_ADD
#include "kernels/level1/stencil2d_math.h"

#define PACK ((int64_t)(VECTOR_BYTES / sizeof(REAL)))
#define HALO ((FUSED_STEPS + PACK - 1) / PACK) /* vectors on each side of a fused tile */

/*
 * Widths are in vectors. Three plain rows fit a second-level cache, and a fused tile's ring of rows
 * about fits a first-level one.
 */
enum {
    PLAIN_WIDTH = 65536 / VECTOR_BYTES,
    AHEAD = 2048 / VECTOR_BYTES,
    PLAIN_ROWS = 64,
    FUSED_WIDTH = 2112 / VECTOR_BYTES,
    FUSED_ROWS = 512,
    FUSED_STEPS = 8,
    RING = 2 * FUSED_STEPS
};

/* Vectors [first, end) of rows of `length` vectors, whose vector 0 starts at column `left`. */
typedef struct {
    int64_t first, end, length, left;
} span;

#define STENCIL_KERNEL(name, width, tile_rows, max_steps)                                          \
    ASSAY_GRID_KERNEL(name, 1, 1, (width)*PACK, tile_rows, max_steps, (CELLS *, to),               \
                      (const CELLS *, from), (uint32_t, rows), (uint32_t, cols),                   \
                      (uint32_t, pitch), (uint32_t, across), (uint32_t, height),                   \
                      (uint32_t, steps), (REAL, own), (REAL, beside), (REAL, corner))

ASSAY_FUNCTION int64_t min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

ASSAY_FUNCTION int64_t max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

#endif

typedef struct {
    CELLS center, cardinal, diagonal;
    int64_t cols;
} NAME(_rule);

ASSAY_FUNCTION NAME(_rule) NAME(_rule_of)(REAL own, REAL beside, REAL corner, uint32_t cols)
{
    return (NAME(_rule)){ SPLAT(CELLS, own), SPLAT(CELLS, beside), SPLAT(CELLS, corner), cols };
}

/* For a vector that starts at column `col`: puts back the cells that are not in the interior. */
ASSAY_FUNCTION CELLS NAME(_keep_fixed)(CELLS updated, CELLS old, int64_t col, int64_t cols)
{
    vu32 columns = lane_numbers() / (sizeof(REAL) / 4) + (uint32_t)col;
    vu32 inside = (vu32)(columns - 1 < (uint32_t)cols);

    return (CELLS)(((vu32)updated & inside) | ((vu32)old & ~inside));
}

/*
 * Updates a span of a row, into `to`, which may be `north`. The vectors on either side are read if
 * the rows have them. `at_ring` may be false if the span has only cells of the interior.
 * `fetches` is for a `south` that comes from memory.
 */
ASSAY_FUNCTION void NAME(_row)(CELLS *to, const CELLS *north, const CELLS *middle,
                               const CELLS *south, span part, NAME(_rule) rule, bool at_ring,
                               bool streams, bool fetches)
{
    const CELLS center = rule.center, cardinal = rule.cardinal, diagonal = rule.diagonal;
    const uint32_t cell = sizeof(REAL) / 4;
    int64_t before = max(part.first - 1, 0);
    CELLS old = middle[part.first], vertical = north[part.first] + south[part.first];
    vu32 west = (vu32)SIDE(middle[before], north[before] + south[before]);
    vu32 here = (vu32)SIDE(old, vertical);

#define UPDATE(i, after)                                                                           \
    do {                                                                                           \
        CELLS next = middle[after], next_vertical = north[after] + south[after];                   \
        vu32 east = (vu32)SIDE(next, next_vertical);                                               \
        CELLS cells = UPDATED(old, vertical, (CELLS)slide(west, here, LANES_32 - cell),            \
                              (CELLS)slide(here, east, cell));                                     \
        int64_t col = part.left + (i)*PACK;                                                        \
                                                                                                   \
        if (at_ring && __builtin_expect(col < 1 || col + PACK - 1 > rule.cols, 0))                 \
            cells = NAME(_keep_fixed)(cells, old, col, rule.cols);                                 \
        if (streams)                                                                               \
            store_streaming(to + (i), (vu32)cells);                                                \
        else                                                                                       \
            to[i] = cells;                                                                         \
        west = here, here = east, old = next, vertical = next_vertical;                            \
    } while (0)

#pragma GCC unroll 2
    for (int64_t i = part.first; i < part.end - 1; i++) {
        if (fetches)
            __builtin_prefetch(south + i + AHEAD);
        UPDATE(i, i + 1);
    }
    UPDATE(part.end - 1, min(part.end, part.length - 1));
#undef UPDATE
}

ASSAY_FUNCTION void NAME(_copy)(CELLS *to, const CELLS *from, span part)
{
    memcpy(to + part.first, from + part.first, (size_t)(part.end - part.first) * sizeof *to);
}

STENCIL_KERNEL(NAME(), PLAIN_WIDTH, PLAIN_ROWS, 1)
{
    const NAME(_rule) rule = NAME(_rule_of)(own, beside, corner, cols);
    const int64_t top = (int64_t)(my.group / across) * height, length = pitch / PACK;
    const int64_t first = (int64_t)(my.group % across) * PLAIN_WIDTH;
    const span part = { first, min(first + PLAIN_WIDTH, length), length, 0 };

    (void)steps;
    for (int64_t row = top; row < min(top + height, rows + 2); row++) {
        const CELLS *in = from + row * length;

        if (IS_FIXED(row, rows))
            NAME(_copy)(to + row * length, in, part);
        else
            NAME(_row)
        (to + row * length, in - length, in, in + length, part, rule, true, true, true);
    }
}

/*
 * Each row that is read lets every step go one row further. A row takes the place in the ring of
 * the row north of it one step earlier, which nothing needs any more.
 */
STENCIL_KERNEL(NAME(_fused), FUSED_WIDTH, FUSED_ROWS, FUSED_STEPS)
{
    const NAME(_rule) rule = NAME(_rule_of)(own, beside, corner, cols);
    const int64_t top = (int64_t)(my.group / across) * height, length = pitch / PACK;
    const int64_t bottom = min(top + height, rows + 2), last = steps;
    const int64_t first = (int64_t)(my.group % across) * FUSED_WIDTH;
    const int64_t end = min(first + FUSED_WIDTH, length), start = max(first - HALO, 0);
    const int64_t width = min(end + HALO, length) - start;
    const span wide = { 0, width, width, start * PACK };
    const span tile = { first - start, end - start, width, start * PACK };
    const bool at_ring = start == 0 || (start + width) * PACK - 1 > cols;
    const int64_t portion = (width / LINE + last) / last * LINE;
    CELLS ring[RING][FUSED_WIDTH + 2 * HALO];

#define KEPT(row, step) ring[(uint64_t)((row) - (step)) % RING]
#define BEFORE(row) (step == 1 ? from + (row)*length + start : KEPT(row, step - 1))
    for (int64_t newest = max(top - last, 0); newest < bottom + last; newest++) {
        const CELLS *coming = from + min(newest + 2, rows + 1) * length + start;

        for (int64_t step = 1; step <= last; step++) {
            int64_t row = newest - step;
            CELLS *out;

            /* Rows this short are over before the processor would fetch ahead by itself. */
            for (int64_t i = (step - 1) * portion; i < min(step * portion, width); i += LINE)
                __builtin_prefetch(coming + i, 0, 2);
            if (row < max(top - (last - step), 0) || row > rows + 1)
                continue;
            out = step == last ? to + row * length + start : KEPT(row, step);
            if (IS_FIXED(row, rows)) {
                NAME(_copy)(out, BEFORE(row), step == last ? tile : wide);
                continue;
            }
            const CELLS *north = BEFORE(row - 1), *middle = BEFORE(row), *south = BEFORE(row + 1);

            if (step == last)
                NAME(_row)(out, north, middle, south, tile, rule, true, true, false);
            else if (at_ring)
                NAME(_row)(out, north, middle, south, wide, rule, true, false, false);
            else
                NAME(_row)(out, north, middle, south, wide, rule, false, false, false);
        }
    }
#undef KEPT
#undef BEFORE
}

#undef REAL
#undef CELLS
#undef FUSED_MULTIPLY_ADD
#undef NAME
