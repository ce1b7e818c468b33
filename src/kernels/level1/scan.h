/*
 * A scan in one pass, by Merrill and Garland's decoupled look-back. A group keeps its tile in
 * registers, posts the tile's sum, and adds up those of the tiles before it, back to the nearest
 * that has posted the sum of everything up to itself. Groups start in order, so none waits for one
 * that cannot run.
 *
 * It needs HAS_WARP_OPS. Include it once for each type REAL, with
 * NAME(suffix) for the kernels' names.
 */
#ifndef SCAN_GROUP
#define SCAN_GROUP 256
#define SCAN_MIN_BLOCKS 4 /* groups on an SM */
#define SCAN_LOADS 8      /* of 16 bytes, by each thread */
#define SCAN_AHEAD 1      /* tiles for each SM that are prefetched */

#define SCAN_WARPS (SCAN_GROUP / WARP_SIZE)
#define SCAN_TILE_BYTES (16 * SCAN_LOADS * SCAN_GROUP)
#define WORDS ((uint32_t)sizeof(REAL) / 4)
#define WIDTH (4 / WORDS)
#define TILE (SCAN_LOADS * SCAN_GROUP * WIDTH)
#define FOR_UNROLLED(i, count) UNROLL for (uint32_t i = 0; i < (count); i++)

/* Keeps the memory busy while groups wait for each other: a later tile is brought to the cache. */
ALWAYS_INLINE void scan_prefetch(GLOBAL const char *tile)
{
    uint32_t ahead = assay_sm_count() * SCAN_AHEAD;

    if (GROUP_ID + ahead + 1 < NUM_GROUPS) {
        for (uint32_t at = LOCAL_ID * 128; at < SCAN_TILE_BYTES; at += SCAN_GROUP * 128)
            PREFETCH(tile + ahead * SCAN_TILE_BYTES + at);
    }
}
#endif

typedef union {
    REAL value;
    uint32_t words[WORDS];
} NAME(_bits);

typedef union {
    uint4 all;
    REAL each[WIDTH];
} NAME(_packet);

/* Returns the value that the given lane of the warp has. */
ALWAYS_INLINE REAL NAME(_from)(REAL value, uint32_t lane)
{
    NAME(_bits) bits = { value };

    FOR_UNROLLED (w, WORDS)
        bits.words[w] = SHUFFLE(bits.words[w], lane);
    return bits.value;
}

ALWAYS_INLINE REAL NAME(_warp_sum)(REAL value)
{
    FOR_UNROLLED (step, 5)
        value += NAME(_from)(value, LOCAL_ID ^ 1 << step);
    return value;
}

/* Where this thread's packet k starts in the tile. A warp has SCAN_LOADS rows of 32 packets. */
#define PLACE(k) (((WARP_ID * SCAN_LOADS + (k)) * WARP_SIZE + LANE_ID) * WIDTH)

/* Loads this thread's packets. The array has `rest` elements from the tile's start on. */
ALWAYS_INLINE void NAME(_load)(NAME(_packet) * mine, GLOBAL const REAL *RESTRICT tile,
                               uint64_t rest)
{
    if (rest >= TILE) {
        FOR_UNROLLED (k, SCAN_LOADS)
            mine[k].all = ((GLOBAL const uint4 *)(tile + PLACE(0)))[WARP_SIZE * k];
        return;
    }
    FOR_UNROLLED (k, SCAN_LOADS) {
        FOR_UNROLLED (i, WIDTH)
            mine[k].each[i] = PLACE(k) + i < (uint32_t)rest ? tile[PLACE(k) + i] : 0;
    }
}

ALWAYS_INLINE void NAME(_store)(GLOBAL REAL *tile, const NAME(_packet) * mine, uint64_t rest)
{
    if (rest >= TILE) {
        FOR_UNROLLED (k, SCAN_LOADS)
            ((GLOBAL uint4 *)(tile + PLACE(0)))[WARP_SIZE * k] = mine[k].all;
        return;
    }
    FOR_UNROLLED (k, SCAN_LOADS) {
        FOR_UNROLLED (i, WIDTH) {
            if (PLACE(k) + i < (uint32_t)rest)
                tile[PLACE(k) + i] = mine[k].each[i];
        }
    }
}

/*
 * Publishes the tile's status. Each word has half of a double, or all of a float, beside a tag:
 * twice the launch's epoch, plus 1 if the sum is of everything so far. A word is written at one
 * stroke, so no fence is needed.
 */
ALWAYS_INLINE void NAME(_post)(GLOBAL volatile uint64_t *statuses, uint32_t tag, REAL sum)
{
    NAME(_bits) bits = { sum };

    FOR_UNROLLED (w, WORDS)
        statuses[WORDS * (uint64_t)GROUP_ID + w] = (uint64_t)tag << 32 | bits.words[w];
}

/* Reads a tile's status and returns its tag, or 0 while it is half rewritten. */
ALWAYS_INLINE uint32_t NAME(_read)(GLOBAL volatile uint64_t *statuses, uint64_t tile, REAL *sum)
{
    uint64_t status[WORDS];
    NAME(_bits) bits;

    FOR_UNROLLED (w, WORDS) {
        status[w] = statuses[WORDS * tile + w];
        bits.words[w] = (uint32_t)status[w];
    }
    *sum = bits.value;
    return status[0] >> 32 == status[WORDS - 1] >> 32 ? (uint32_t)(status[0] >> 32) : 0;
}

/*
 * Returns the sum of the earlier tiles, which one warp reads 32 at a time. Before the first lies
 * one whose sum is `start`.
 */
ALWAYS_INLINE REAL NAME(_look_back)(GLOBAL volatile uint64_t *statuses, uint32_t epoch, REAL start)
{
    REAL before = 0;

    for (int tile = (int)GROUP_ID - 1 - (int)LOCAL_ID;; tile -= WARP_SIZE) {
        uint32_t tag = 2 * epoch + 1, whole, needed;
        REAL sum = start;

        do {
            if (tile >= 0)
                tag = NAME(_read)(statuses, tile, &sum);
            whole = BALLOT(tag == 2 * epoch + 1);
            needed = whole ^ (whole - 1); /* up to the nearest whole one, or all */
        } while (BALLOT(tag / 2 != epoch) & needed);
        before += NAME(_warp_sum)(needed >> LOCAL_ID & 1 ? sum : 0);
        if (whole)
            return before;
    }
}

/* Turns a warp's packets into running sums, and returns their total. */
ALWAYS_INLINE REAL NAME(_along_warp)(NAME(_packet) * mine)
{
    REAL total = 0;

    FOR_UNROLLED (k, SCAN_LOADS) {
        REAL own, through;

        FOR_UNROLLED (i, WIDTH - 1)
            mine[k].each[i + 1] += mine[k].each[i];
        through = own = mine[k].each[WIDTH - 1];
        FOR_UNROLLED (step, 5) {
            REAL other = NAME(_from)(through, LOCAL_ID - (1 << step));

            through += LANE_ID >> step ? other : 0;
        }
        FOR_UNROLLED (i, WIDTH)
            mine[k].each[i] += total + (through - own);
        total += NAME(_from)(through, 31);
    }
    return total;
}

/* Returns the sum of all the warps' totals, and in `before` that of the earlier ones. */
ALWAYS_INLINE REAL NAME(_across_warps)(REAL total, LOCAL REAL *totals, REAL *before)
{
    if (LANE_ID == 0)
        totals[WARP_ID] = total;
    BARRIER();
    *before = total = 0;
    FOR_UNROLLED (warp, SCAN_WARPS) {
        *before = warp == WARP_ID ? total : *before;
        total += totals[warp];
    }
    return total;
}

ASSAY_KERNEL_MIN_BLOCKS(NAME(), SCAN_GROUP, SCAN_MIN_BLOCKS, TILE)
(GLOBAL REAL *out, GLOBAL const REAL *RESTRICT in, uint64_t length, REAL start,
 GLOBAL volatile uint64_t *statuses, uint32_t epoch)
{
    SHARED REAL totals[SCAN_WARPS], before_tile;
    uint64_t first = (uint64_t)GROUP_ID * TILE;
    NAME(_packet) mine[SCAN_LOADS];
    REAL total, before;

    NAME(_load)(mine, in + first, length - first);
    scan_prefetch((GLOBAL const char *)(in + first));
    total = NAME(_across_warps)(NAME(_along_warp)(mine), totals, &before);
    if (LOCAL_ID < WARP_SIZE) {
        if (LOCAL_ID == 0)
            NAME(_post)(statuses, 2 * epoch, total);
        start = NAME(_look_back)(statuses, epoch, start);
        if (LOCAL_ID == 0) {
            NAME(_post)(statuses, 2 * epoch + 1, start + total);
            before_tile = start;
        }
    }
    BARRIER();
    before += before_tile;
    FOR_UNROLLED (k, SCAN_LOADS) {
        FOR_UNROLLED (i, WIDTH)
            mine[k].each[i] += before;
    }
    NAME(_store)(out + first, mine, length - first);
}

/* Adds up each group's run of tiles, for ranks that cooperate. */
ASSAY_KERNEL(NAME(_sums), SCAN_GROUP, SCAN_MIN_BLOCKS, TILE)
(GLOBAL REAL *partials, GLOBAL const REAL *RESTRICT in, uint64_t length)
{
    SHARED REAL totals[SCAN_WARPS];
    uint64_t tiles = (length + TILE - 1) / TILE, last = tiles * (GROUP_ID + 1) / NUM_GROUPS * TILE;
    REAL sum = 0, before;

    for (uint64_t first = tiles * GROUP_ID / NUM_GROUPS * TILE; first < last; first += TILE) {
        NAME(_packet) mine[SCAN_LOADS];

        NAME(_load)(mine, in + first, length - first);
        FOR_UNROLLED (i, SCAN_LOADS * WIDTH)
            sum += mine[i / WIDTH].each[i % WIDTH];
    }
    sum = NAME(_across_warps)(NAME(_warp_sum)(sum), totals, &before);
    if (LOCAL_ID == 0)
        partials[GROUP_ID] = sum;
}

#undef REAL
#undef NAME
