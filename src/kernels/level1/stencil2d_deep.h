/*
 * The stencil's kernel for tall grids of floats on NVIDIA's cards since Ampere, valid as CUDA and
 * OpenCL C. It takes twice the steps of the fused kernel in a pass, which leaves the memory half
 * idle: the bound is then the issue of instructions, and the ports of the register file.
 *
 * The warps of a group are a relay. Each takes rows from shared memory through some steps in its
 * registers, and leaves them there for the next. Shared among the warps, the steps leave a thread
 * registers for more columns, so that fewer of a strip's columns are halo.
 */
#ifndef ASSAY_KERNELS_STENCIL2D_DEEP_H
#define ASSAY_KERNELS_STENCIL2D_DEEP_H

#define REAL float

#define DEEP_WARPS 4
#define WARP_STEPS 4
#define DEEP_STEPS (DEEP_WARPS * WARP_STEPS) /* and so the columns of each halo */
#define DEEP_WIDTH 8                         /* cells of a row that a thread holds: two vectors */
#define DEEP_VECTORS (2 * WARP_SIZE)         /* of a row */
#define DEEP_COLUMNS (4 * DEEP_VECTORS - 2 * DEEP_STEPS)
#define TURN_ROWS 3 /* which brings each register back to its first role */
#define LAG (DEEP_STEPS + DEEP_WARPS * TURN_ROWS) /* rows from entering the relay to leaving it */

/*
 * The groups on each SM must make whole waves. CUDA limits the registers so that four are resident;
 * under OpenCL that is the compiler's choice.
 */
#ifdef __CUDACC__
#define DEEP_PER_UNIT 4
#else
#define DEEP_PER_UNIT 12
#endif

/*
 * What a row costs in a strip that has fixed columns, and in one that has none. The first is set
 * high: a few groups that finish early cost little, and one that finishes late holds up all.
 */
#define EDGE_COST 14
#define INNER_COST 8

/* The rows of one turn. Even and odd vectors lie apart, with padding, to avoid bank conflicts. */
typedef struct {
    float4 rows[TURN_ROWS][2][WARP_SIZE + 4];
} baton;

/* Some rows of a strip of DEEP_COLUMNS. */
typedef struct {
    int left, top, end;
} strip_part;

/* What a warp carries from turn to turn: for each of its steps, the last two rows before it. */
typedef struct {
    float north[WARP_STEPS][DEEP_WIDTH], middle[WARP_STEPS][DEEP_WIDTH];
    uint32_t fixed_columns;
} warp_rows;

/*
 * Starts a turn in which the first warp takes the rows from `first` on. Half of the group fetches
 * the rows of the next turn, and half stores what the last warp left. Columns and rows beyond the
 * grid repeat one of its own; they lie behind fixed cells, so nothing depends on them.
 */
ALWAYS_INLINE void deep_exchange(PARAMETERS, strip_part part, int first, LOCAL baton *in,
                                 LOCAL const baton *out)
{
    const uint32_t mine = LOCAL_ID % DEEP_VECTORS, stored = mine + DEEP_STEPS / 4;
    const int col = part.left + 4 * mine;

    assay_wait_for_copies();
    BARRIER();
    if (LOCAL_ID < DEEP_VECTORS) {
        from += CLAMPED(col - DEEP_STEPS, pitch - 4);
        UNROLL
        for (int i = 0; i < TURN_ROWS; i++) {
            uint32_t row = min((uint32_t)(first + TURN_ROWS + i), (uint32_t)(rows + 1));

            assay_start_copy(&in->rows[i][mine % 2][mine / 2], ROW_OF(from, row));
        }
    } else if (mine < DEEP_COLUMNS / 4 && col < pitch) {
        UNROLL
        for (int i = 0; i < TURN_ROWS; i++) {
            float4 vector = out->rows[i][stored % 2][stored / 2];
            int row = first - LAG + i;

            if ((uint32_t)(row - part.top) < (uint32_t)(part.end - part.top))
                *(GLOBAL float4 *)ROW_OF(to + col, row) = vector;
        }
    }
}

/* Takes a warp's rows, from `first` on, through its steps. Unless `guarded`, no cell is fixed. */
ALWAYS_INLINE void deep_steps(PARAMETERS, warp_rows *held, int first, bool guarded,
                              LOCAL const baton *in, LOCAL baton *out)
{
    UNROLL
    for (int i = 0; i < TURN_ROWS; i++) {
        float4 a = in->rows[i][0][LANE_ID], b = in->rows[i][1][LANE_ID];
        float south[DEEP_WIDTH] = { a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w };

        UNROLL
        for (int s = 0; s < WARP_STEPS; s++) {
            uint32_t fixed = IS_FIXED(first + i - s - 1, rows) ? ~0u : held->fixed_columns;

            stencil2d_fp32_step(ARGUMENTS, held->north[s], held->middle[s], south, DEEP_WIDTH,
                                guarded ? fixed : 0, s, 0);
        }
        a.x = south[0], a.y = south[1], a.z = south[2], a.w = south[3];
        b.x = south[4], b.y = south[5], b.z = south[6], b.w = south[7];
        out->rows[i][0][LANE_ID] = a;
        out->rows[i][1][LANE_ID] = b;
    }
}

/* `batons` has one between each two warps and at each end, for even turns and for odd ones. */
ALWAYS_INLINE void deep_turn(PARAMETERS, strip_part part, warp_rows *held, int first, int odd,
                             bool guarded, LOCAL baton (*batons)[2])
{
    deep_exchange(ARGUMENTS, part, first, &batons[0][!odd], &batons[DEEP_WARPS][odd]);
    deep_steps(ARGUMENTS, held, first - WARP_ID * (TURN_ROWS + WARP_STEPS), guarded,
               &batons[WARP_ID][odd], &batons[WARP_ID + 1][!odd]);
}

ALWAYS_INLINE bool is_edge_strip(int left, int cols)
{
    return left == 0 || left + DEEP_COLUMNS + DEEP_STEPS > cols;
}

ALWAYS_INLINE void deep_sweep(PARAMETERS, strip_part part, LOCAL baton (*batons)[2])
{
    const int last = part.end + LAG, left = part.left - DEEP_STEPS + LANE_ID * DEEP_WIDTH;
    const int last_unguarded = is_edge_strip(part.left, cols) ? 0 : min(last, rows - TURN_ROWS);
    int first = part.top - DEEP_STEPS - TURN_ROWS, odd = 0;
    warp_rows held = { { { 0 } }, { { 0 } }, 0 };

    UNROLL
    for (int k = 0; k < DEEP_WIDTH; k++)
        held.fixed_columns |= (uint32_t)IS_FIXED(left + k, cols) << k;
    NO_UNROLL
    for (; first < last; first += TURN_ROWS, odd ^= 1) {
        NO_UNROLL
        for (; first >= LAG && first < last_unguarded; first += TURN_ROWS, odd ^= 1)
            deep_turn(ARGUMENTS, part, &held, first, odd, false, batons);
        if (first < last)
            deep_turn(ARGUMENTS, part, &held, first, odd, true, batons);
    }
    assay_wait_for_copies();
    BARRIER();
}

/*
 * The strips are laid end to end, and each group takes a share of equal cost, so that all finish
 * together. The edge strips are the first, and the last one or two. `height` and `steps` are
 * unused.
 */
KERNEL(stencil2d_fp32_fused_deep, DEEP_WARPS *WARP_SIZE, DEEP_PER_UNIT, DEEP_COLUMNS, 0, DEEP_STEPS)
(PARAMETERS)
{
    SHARED baton batons[DEEP_WARPS + 1][2];
    const uint64_t length = rows + 2;
    const uint32_t edges =
        across < 3 ? across : 2 + is_edge_strip((across - 2) * DEEP_COLUMNS, cols);
    const uint64_t total = length * (EDGE_COST * edges + INNER_COST * (across - edges));
    const uint64_t begin = total * GROUP_ID / NUM_GROUPS, end = total * (GROUP_ID + 1) / NUM_GROUPS;
    uint64_t before = 0; /* the cost of the strips before this one */
    strip_part part = { 0, 0, 0 };

    if (begin >= EDGE_COST * length) {
        uint32_t inner = (uint32_t)((begin - EDGE_COST * length) / (INNER_COST * length));

        inner = min(inner, across - edges);
        part.left = (1 + inner) * DEEP_COLUMNS;
        before = length * (EDGE_COST + INNER_COST * inner);
    }
    NO_UNROLL
    for (; before < end; part.left += DEEP_COLUMNS) {
        uint32_t cost = is_edge_strip(part.left, cols) ? EDGE_COST : INNER_COST;

        part.top = (int)min((begin - min(begin, before)) / cost, length);
        part.end = (int)min((end - before) / cost, length);
        if (part.top < part.end)
            deep_sweep(ARGUMENTS, part, batons);
        before += cost * length;
    }
}

#undef REAL

#endif
