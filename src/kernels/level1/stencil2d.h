/*
 * The stencil's kernels for GPUs, valid as CUDA and OpenCL C. Include it once for each type, with:
 *
 *   REAL, VECTOR, PACK  the type, its vector of 16 bytes, and the cells in that
 *   NAME(suffix)        the plain kernel's name, with a suffix
 *   MAX_THREADS         the threads that a group may have; it stays defined
 */
#ifndef ASSAY_KERNELS_STENCIL2D_H
#define ASSAY_KERNELS_STENCIL2D_H

#define CELLS REAL
#include "kernels/level1/stencil2d_math.h"

#define PLAIN_GROUP (MAX_THREADS < 128 ? MAX_THREADS : 128)
#define PLAIN_ROWS 4

#if HAS_WARP_OPS
/* A thread needs three registers for each word of each step, and an SM has 64Ki. */
#define FUSED_GROUP 32
#define FUSED_STEPS 8
#define FUSED_PER_UNIT (4 * PACK)
#define FUSED_UNROLL 3 /* rows, which brings each register back to its first role */
#else
/* Fewer steps, for devices whose threads may have few registers. */
#define FUSED_GROUP (MAX_THREADS < 64 ? MAX_THREADS : 64)
#define FUSED_STEPS 4 /* even */
#define FUSED_PER_UNIT 8
#define FUSED_UNROLL 1
#endif

/* Taller tiles repeat less work, but leave the device waiting for the slow ones at the edges. */
#define FUSED_ROWS 192
#define AHEAD 3 /* rows that are prefetched */

/* A fused group reads a halo on each side of its tile. Each step spoils one more column of it. */
#define MAX_WIDTH 12
#define WIDTH (FUSED_GROUP < 4 ? MAX_WIDTH : 4) /* cells of a row that a thread holds */
#define HALO FUSED_STEPS                        /* whole vectors */
#define FUSED_COLUMNS (FUSED_GROUP * WIDTH - 2 * HALO)

#define LOAD_VECTOR NAME(_load_vector)
#define STORE_VECTOR NAME(_store_vector)
#define ADDRESS_OF NAME(_address_of)
#define LOAD_ROW NAME(_load_row)
#define PASS_SIDES NAME(_pass_sides)
#define STEP NAME(_step)
#define SWEEP NAME(_sweep)

#endif

ASSAY_FUNCTION void LOAD_VECTOR(REAL *cells, GLOBAL const REAL *from)
{
    VECTOR vector = *(GLOBAL const VECTOR *)from;

    cells[0] = vector.x;
    cells[1] = vector.y;
#if PACK == 4
    cells[2] = vector.z;
    cells[3] = vector.w;
#endif
}

ASSAY_FUNCTION void STORE_VECTOR(GLOBAL REAL *to, const REAL *cells)
{
    VECTOR vector;

    vector.x = cells[0];
    vector.y = cells[1];
#if PACK == 4
    vector.z = cells[2];
    vector.w = cells[3];
#endif
    *(GLOBAL VECTOR *)to = vector;
}

/* A thread reads a vector from each row, and the cell on either side, which the cache supplies. */
KERNEL(NAME(), PLAIN_GROUP, 0, (PLAIN_GROUP * PACK), PLAIN_ROWS, 1)(PARAMETERS)
{
    int top = GROUP_ID / across * PLAIN_ROWS;
    int left = (GROUP_ID % across * PLAIN_GROUP + LOCAL_ID) * PACK;
    REAL cells[PLAIN_ROWS + 2][PACK + 2];

    if (left >= pitch)
        return;
    UNROLL
    for (int i = 0; i < PLAIN_ROWS + 2; i++) {
        GLOBAL const REAL *at = ROW_OF(from, CLAMPED(top + i - 1, rows + 1)) + left;

        LOAD_VECTOR(&cells[i][1], at);
        cells[i][0] = left > 0 ? at[-1] : 0;
        cells[i][PACK + 1] = left + PACK < pitch ? at[PACK] : 0;
    }
    UNROLL
    for (int i = 0; i < PLAIN_ROWS; i++) {
        REAL vertical[PACK + 2], side[PACK + 2], result[PACK];

        UNROLL
        for (int k = 0; k < PACK + 2; k++) {
            vertical[k] = cells[i][k] + cells[i + 2][k];
            side[k] = SIDE(cells[i + 1][k], vertical[k]);
        }
        UNROLL
        for (int k = 0; k < PACK; k++) {
            REAL old = cells[i + 1][k + 1];
            REAL updated = UPDATED(old, vertical[k + 1], side[k], side[k + 2]);

            result[k] = IS_FIXED(top + i, rows) || IS_FIXED(left + k, cols) ? old : updated;
        }
        if (top + i <= rows + 1)
            STORE_VECTOR(ROW_OF(to, top + i) + left, result);
    }
}

/*
 * Returns a cell's address. Columns and rows beyond the grid repeat its last; they are fixed, so
 * nothing depends on them.
 */
ASSAY_FUNCTION GLOBAL const REAL *ADDRESS_OF(GLOBAL const REAL *grid, int row, int col, int rows,
                                             int pitch, bool guarded)
{
    if (guarded)
        return ROW_OF(grid, CLAMPED(row, rows + 1)) + CLAMPED(col, pitch - PACK);
    return ROW_OF(grid, row) + col;
}

/*
 * Loads a row and prefetches a later one. Compilers move a load down to its use, to spare
 * registers, but leave a prefetch where it is.
 */
ASSAY_FUNCTION void LOAD_ROW(REAL *cells, GLOBAL const REAL *grid, int row, int left, int rows,
                             int pitch, bool guarded)
{
    UNROLL
    for (int k = 0; k < WIDTH; k += PACK)
        LOAD_VECTOR(&cells[k], ADDRESS_OF(grid, row, left + k, rows, pitch, guarded));
    PREFETCH(ADDRESS_OF(grid, row + AHEAD - 1, left, rows, pitch, guarded));
}

/* Fills side[0] and side[width + 1] from the threads on either side. */
ALWAYS_INLINE void PASS_SIDES(REAL *side, int width, int stage, LOCAL REAL *ends)
{
#if HAS_WARP_OPS
    side[0] = SHUFFLE_UP(REAL, side[width], 1);
    side[width + 1] = SHUFFLE_DOWN(REAL, side[1], 1);
#else
    /* Stages take turns with two pairs of arrays, so one barrier each is enough. */
    LOCAL REAL *wests = ends + stage % 2 * 2 * FUSED_GROUP, *easts = wests + FUSED_GROUP;

    wests[LOCAL_ID] = side[1];
    easts[LOCAL_ID] = side[width];
    BARRIER();
    side[0] = easts[(LOCAL_ID + FUSED_GROUP - 1) % FUSED_GROUP];
    side[width + 1] = wests[(LOCAL_ID + 1) % FUSED_GROUP];
#endif
}

/*
 * Updates the middle row of three, but for the cells whose bits are set in `fixed`, and leaves the
 * result in `south`. The other two rows move on by one.
 */
ALWAYS_INLINE void STEP(PARAMETERS, REAL *north, REAL *middle, REAL *south, int width,
                        uint32_t fixed, int stage, LOCAL REAL *ends)
{
    REAL vertical[MAX_WIDTH], side[MAX_WIDTH + 2];

    UNROLL
    for (int k = 0; k < width; k++) {
        vertical[k] = north[k] + south[k];
        side[k + 1] = SIDE(middle[k], vertical[k]);
    }
    PASS_SIDES(side, width, stage, ends);
    UNROLL
    for (int k = 0; k < width; k++) {
        REAL old = middle[k], updated = UPDATED(old, vertical[k], side[k], side[k + 2]);

        north[k] = old;
        middle[k] = south[k];
        south[k] = fixed >> k & 1 ? old : updated;
    }
}

/*
 * Streams a tile's rows through a pipeline in registers. Stage s holds two rows that have had s
 * steps. Given the next, it updates the middle one of the three and hands that to stage s + 1.
 * Where `guarded` is false, no cell in reach is fixed and every stage is wanted.
 */
ASSAY_FUNCTION void SWEEP(PARAMETERS, int top, int tile_left, bool guarded, LOCAL REAL *ends)
{
    const int offset = LOCAL_ID * WIDTH - HALO, left = tile_left + offset;
    const int end = min(top + height, rows + 2);
    REAL north[FUSED_STEPS][WIDTH], middle[FUSED_STEPS][WIDTH], next[WIDTH];
    uint32_t fixed_columns = 0;

    UNROLL
    for (int k = 0; k < WIDTH; k++)
        fixed_columns |= (uint32_t)IS_FIXED(left + k, cols) << k;
    UNROLL
    for (int s = 0; s < FUSED_STEPS; s++) {
        UNROLL
        for (int k = 0; k < WIDTH; k++)
            north[s][k] = middle[s][k] = 0;
    }
    LOAD_ROW(next, from, top - FUSED_STEPS, left, rows, pitch, guarded);

    for (int first = top - FUSED_STEPS; first < end + FUSED_STEPS; first += FUSED_UNROLL) {
        UNROLL
        for (int i = 0; i < FUSED_UNROLL; i++) {
            const int row = first + i, done = row - FUSED_STEPS;
            REAL south[WIDTH];

            UNROLL
            for (int k = 0; k < WIDTH; k++)
                south[k] = next[k];
            LOAD_ROW(next, from, row + 1, left, rows, pitch, guarded);
            UNROLL
            for (int s = 0; s < FUSED_STEPS; s++) {
                const uint32_t fixed =
                    ((s >= steps) | IS_FIXED(row - s - 1, rows)) ? ~0u : fixed_columns;

                STEP(ARGUMENTS, north[s], middle[s], south, WIDTH, guarded ? fixed : 0, s, ends);
            }
            UNROLL
            for (int k = 0; k < WIDTH; k += PACK) {
                if (done >= top && done < end && (uint32_t)(offset + k) < FUSED_COLUMNS &&
                    (!guarded || left + k < pitch))
                    STORE_VECTOR(ROW_OF(to, done) + left + k, &south[k]);
            }
        }
    }
}

KERNEL(NAME(_fused), FUSED_GROUP, FUSED_PER_UNIT, FUSED_COLUMNS, FUSED_ROWS, FUSED_STEPS)
(PARAMETERS)
{
    int top = GROUP_ID / across * height, left = GROUP_ID % across * FUSED_COLUMNS;
    bool guarded = steps < FUSED_STEPS || top <= FUSED_STEPS || left <= HALO ||
                   top + height + FUSED_STEPS + FUSED_UNROLL + AHEAD > rows ||
                   left + FUSED_COLUMNS + HALO > cols;

#if HAS_WARP_OPS
    /* Two copies of the loop, so that most tiles run one that has no guards in it. */
    if (guarded)
        SWEEP(ARGUMENTS, top, left, true, 0);
    else
        SWEEP(ARGUMENTS, top, left, false, 0);
#else
    LOCAL REAL ends[4 * FUSED_GROUP];

    SWEEP(ARGUMENTS, top, left, guarded, ends);
#endif
}

#undef REAL
#undef VECTOR
#undef PACK
#undef NAME
