/*
 * C = A B or A B^T in fp32, for GPUs, with matrices that are stored by columns. A work-group makes
 * a tile of C in its registers. It goes through the sums DEPTH terms at a time, and fetches the
 * next panels of A and B while it multiplies those in local memory.
 */
#include "opencl/kernel.clh"

/*
 * With 128 sums for each thread, a multiply-add seldom waits for local memory, and two groups fill
 * the registers of an SM.
 */
#define GROUP 128
#define TILE_ROWS 128
#define TILE_COLUMNS 128
#define DEPTH 8
#define ROWS 16   /* of a thread, in runs of four */
#define COLUMNS 8 /* likewise */

#if !ASSAY_CPU && ASSAY_GROUP >= GROUP

/* A warp's threads stand 8 down and 4 across. */
#define WARPS_DOWN (TILE_ROWS / (8 * ROWS))

/* A panel has a line of `side` floats for each term. The padding spreads a column over the banks.
 */
#define LINE(side) ((side) / 4 + 1)
#define A_VECTORS (TILE_ROWS * DEPTH / 4 / GROUP) /* that each thread fetches */
#define B_VECTORS (TILE_COLUMNS * DEPTH / 4 / GROUP)

/* A block of a matrix, from its first element to the matrix's ends. */
typedef struct {
    __global const float *first;
    uint pitch;
    int rows, columns;
} block;

/*
 * Loads this thread's vectors of a block's first `height` rows. Unless the panel is `whole`, they
 * need not be aligned, and all beyond the matrix is 0.
 */
ALWAYS_INLINE void fetch(float4 *vectors, int count, block from, uint height, bool whole)
{
    UNROLL
    for (int i = 0; i < count; i++) {
        int row = LOCAL_ID % (height / 4) * 4;
        int column = LOCAL_ID / (height / 4) + i * (GROUP * 4 / height);
        __global const float *at = from.first + (ulong)column * from.pitch + row;
        int left = column < from.columns ? from.rows - row : 0;

        if (whole)
            vectors[i] = *(__global const float4 *)at;
        else
            vectors[i] = (float4)(left > 0 ? at[0] : 0, left > 1 ? at[1] : 0, left > 2 ? at[2] : 0,
                                  left > 3 ? at[3] : 0);
    }
}

/* Stores fetched vectors in a panel. With `across`, each of them holds four terms of one sum. */
ALWAYS_INLINE void stage(__local float4 *panel, uint side, const float4 *vectors, int count,
                         bool across)
{
    UNROLL
    for (int i = 0; i < count; i++) {
        uint height = across ? DEPTH : side, row = LOCAL_ID % (height / 4) * 4;
        uint column = LOCAL_ID / (height / 4) + i * (GROUP * 4 / height);

        if (across) {
            __local float *at = (__local float *)(panel + row * LINE(side)) + column;

            at[0] = vectors[i].x;
            at[4 * LINE(side)] = vectors[i].y;
            at[8 * LINE(side)] = vectors[i].z;
            at[12 * LINE(side)] = vectors[i].w;
        } else {
            panel[column * LINE(side) + row / 4] = vectors[i];
        }
    }
}

typedef struct {
    float4 a[DEPTH * LINE(TILE_ROWS)], b[DEPTH * LINE(TILE_COLUMNS)];
} panels;

/* A thread's factors for one term of its sums. */
typedef struct {
    float4 a[ROWS / 4], b[COLUMNS / 4];
} factors;

/*
 * These return a thread's first vector in a line of each panel. Local memory serves twice as many
 * threads at once where neighbours read the same vector.
 */
ALWAYS_INLINE uint first_of_a(void)
{
    return WARP_ID % WARPS_DOWN * (2 * ROWS) + LANE_ID / 2 % 8;
}

ALWAYS_INLINE uint first_of_b(void)
{
    return WARP_ID / WARPS_DOWN * COLUMNS + LANE_ID / 16 * 2 + LANE_ID % 2;
}

ALWAYS_INLINE void read_factors(factors *to, __local const panels *from, int term)
{
    UNROLL
    for (int i = 0; i < ROWS / 4; i++)
        to->a[i] = from->a[term * LINE(TILE_ROWS) + first_of_a() + 8 * i];
    UNROLL
    for (int j = 0; j < COLUMNS / 4; j++)
        to->b[j] = from->b[term * LINE(TILE_COLUMNS) + first_of_b() + 4 * j];
}

ALWAYS_INLINE void add_term(float4 sums[COLUMNS][ROWS / 4], const factors *term)
{
    UNROLL
    for (int j = 0; j < COLUMNS; j++) {
        float4 four = term->b[j / 4];
        float b = j % 4 == 0 ? four.x : j % 4 == 1 ? four.y : j % 4 == 2 ? four.z : four.w;

        UNROLL
        for (int i = 0; i < ROWS / 4; i++)
            sums[j][i] = fma(term->a[i], (float4)b, sums[j][i]);
    }
}

ALWAYS_INLINE void store_sums(__global float *c, uint pitch, int rows, int columns,
                              float4 sums[COLUMNS][ROWS / 4], bool whole)
{
    UNROLL
    for (int j = 0; j < COLUMNS; j++) {
        UNROLL
        for (int i = 0; i < ROWS / 4; i++) {
            int row = 4 * (first_of_a() + 8 * i), column = 4 * first_of_b() + j / 4 * 16 + j % 4;
            int left = column < columns ? rows - row : 0;
            __global float *at = c + (ulong)column * pitch + row;

            if (whole) {
                *(__global float4 *)at = sums[j][i];
                continue;
            }
            if (left > 0)
                at[0] = sums[j][i].x;
            if (left > 1)
                at[1] = sums[j][i].y;
            if (left > 2)
                at[2] = sums[j][i].z;
            if (left > 3)
                at[3] = sums[j][i].w;
        }
    }
}

/* Moves a block on by DEPTH rows, or else by as many columns. */
ALWAYS_INLINE void advance(block *moved, bool down)
{
    moved->first += down ? DEPTH : (ulong)DEPTH * moved->pitch;
    moved->rows -= down ? DEPTH : 0;
    moved->columns -= down ? 0 : DEPTH;
}

ALWAYS_INLINE void multiply(__global float *c, __global const float *a, __global const float *b,
                            uint m, uint n, uint k, bool transposed, bool whole,
                            __local panels *staged)
{
    uint down = (m + TILE_ROWS - 1) / TILE_ROWS;
    uint top = GROUP_ID % down * TILE_ROWS, left = GROUP_ID / down * TILE_COLUMNS;
    block from_a = { a + top, m, m - top, k };
    block from_b = { b + (transposed ? left : (ulong)left * k), transposed ? n : k,
                     transposed ? n - left : k, transposed ? k : n - left };
    float4 sums[COLUMNS][ROWS / 4], next_a[A_VECTORS], next_b[B_VECTORS];
    factors terms[2];
    uint now = 0;

    UNROLL
    for (int i = 0; i < COLUMNS * ROWS / 4; i++)
        sums[i % COLUMNS][i / COLUMNS] = 0;
    fetch(next_a, A_VECTORS, from_a, TILE_ROWS, whole);
    fetch(next_b, B_VECTORS, from_b, transposed ? TILE_COLUMNS : DEPTH, whole);
    stage(staged->a, TILE_ROWS, next_a, A_VECTORS, false);
    stage(staged->b, TILE_COLUMNS, next_b, B_VECTORS, !transposed);
    BARRIER();
    read_factors(&terms[0], staged, 0);

    NO_UNROLL
    for (int rest = k; rest > 0; rest -= DEPTH) {
        /* The last turn fetches its own panels again, and drops them. */
        if (rest > DEPTH) {
            advance(&from_a, false);
            advance(&from_b, !transposed);
        }
        fetch(next_a, A_VECTORS, from_a, TILE_ROWS, whole);
        fetch(next_b, B_VECTORS, from_b, transposed ? TILE_COLUMNS : DEPTH, whole);
        UNROLL
        for (int term = 0; term < DEPTH; term++) {
            if (term == DEPTH - 1) {
                now ^= 1;
                stage(staged[now].a, TILE_ROWS, next_a, A_VECTORS, false);
                stage(staged[now].b, TILE_COLUMNS, next_b, B_VECTORS, !transposed);
                BARRIER();
            }
            read_factors(&terms[(term + 1) % 2], staged + now, (term + 1) % DEPTH);
            add_term(sums, &terms[term % 2]);
        }
    }
    store_sums(c + (ulong)left * m + top, m, m - top, n - left, sums, whole);
}

/* The `_whole` kernels need sides that are multiples of their shape's. */
#define KERNEL(name, transposed, whole)                                                            \
    ASSAY_GRID_KERNEL(name, GROUP, 0, TILE_COLUMNS, TILE_ROWS, DEPTH)                              \
    (__global float *restrict c, __global const float *restrict a,                                 \
     __global const float *restrict b, uint m, uint n, uint k)                                     \
    {                                                                                              \
        __local panels staged[2];                                                                  \
                                                                                                   \
        multiply(c, a, b, m, n, k, transposed, whole, staged);                                     \
    }

KERNEL(gemm_fp32_nn_whole, false, true)
KERNEL(gemm_fp32_nt_whole, true, true)
KERNEL(gemm_fp32_nn_edges, false, false)
KERNEL(gemm_fp32_nt_edges, true, false)
#endif
