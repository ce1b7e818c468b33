/*
 * A scan in one pass. A group keeps its tile in registers, posts the tile's sum, and waits for the
 * sum of all before it. The first group has no tile, and works those out. Groups start in order, so
 * none waits for one that cannot run.
 *
 * The memory bounds the kernel as long as the waits are short. Each status has one writer and one
 * reader, since the cache is slow with a line that many groups poll.
 *
 * It needs HAS_WARP_OPS. Include it once for each type REAL, with
 * NAME(suffix) for the kernels' names.
 */
#ifndef SCAN_GROUP
#define SCAN_GROUP 256
#define SCAN_MIN_BLOCKS 4 /* groups on an SM */
#define SCAN_LOADS 8      /* of 16 bytes, by each thread */
#define SCAN_AHEAD 1      /* tiles for each SM that are prefetched */
#define SCAN_WINDOWS 2    /* of 32 tiles, whose sums the first group reads at once */

/* The statuses are a sector for each tile's answer, and then the tiles' sums. */
#define SCAN_TILES (NUM_GROUPS - 1)
#define ANSWER_OF(tile) (statuses + 4 * (uint64_t)(tile))
#define SUM_OF(tile) (ANSWER_OF(SCAN_TILES) + WORDS * (uint64_t)(tile))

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
 * Publishes a sum. Each word has half of a double, or all of a float, beside the launch's epoch. A
 * word is written at one stroke, so no fence is needed.
 */
ALWAYS_INLINE void NAME(_post)(GLOBAL volatile uint64_t *status, uint32_t epoch, REAL sum)
{
    NAME(_bits) bits = { sum };

    FOR_UNROLLED (w, WORDS)
        status[w] = (uint64_t)epoch << 32 | bits.words[w];
}

/* Reads a sum, and returns whether this launch has posted all of it. */
ALWAYS_INLINE bool NAME(_read)(GLOBAL volatile uint64_t *status, uint32_t epoch, REAL *sum)
{
    NAME(_bits) bits;
    uint32_t stale = 0;

    FOR_UNROLLED (w, WORDS) {
        uint64_t word = status[w];

        bits.words[w] = (uint32_t)word;
        stale |= (uint32_t)(word >> 32) ^ epoch;
    }
    *sum = bits.value;
    return !stale;
}

/* Returns the sum of the values of this lane and the lower ones. */
ALWAYS_INLINE REAL NAME(_through_lane)(REAL value)
{
    FOR_UNROLLED (step, 5) {
        REAL other = SHUFFLE_UP(REAL, value, 1 << step);

        if (LANE_ID >> step)
            value += other;
    }
    return value;
}

/* One warp answers each tile but the first, as soon as all before it have posted their sums. */
ALWAYS_INLINE void NAME(_answer)(GLOBAL volatile uint64_t *statuses, uint32_t epoch, REAL total)
{
    for (uint32_t done = 0; done < SCAN_TILES - 1;) {
        REAL sums[SCAN_WINDOWS];
        bool posted[SCAN_WINDOWS], unbroken = true;

        FOR_UNROLLED (k, SCAN_WINDOWS) {
            uint32_t tile = done + WARP_SIZE * k + LOCAL_ID;

            posted[k] = NAME(_read)(SUM_OF(min(tile, SCAN_TILES - 1)), epoch, &sums[k]) &
                        (tile < SCAN_TILES - 1);
        }
        FOR_UNROLLED (k, SCAN_WINDOWS)
            sums[k] = NAME(_through_lane)(sums[k]);
        FOR_UNROLLED (k, SCAN_WINDOWS) {
            uint32_t lanes = BALLOT(posted[k]);
            uint32_t count = unbroken ? POPCOUNT(lanes & ~(lanes + 1)) : 0;
            REAL added = NAME(_from)(sums[k], count - 1);

            if (LOCAL_ID < count)
                NAME(_post)(ANSWER_OF(done + LOCAL_ID + 1), epoch, total + sums[k]);
            total += count ? added : 0;
            done += count;
            unbroken = count == WARP_SIZE;
        }
    }
}

/* Turns a warp's packets into running sums, from `before` on. */
ALWAYS_INLINE void NAME(_along_warp)(NAME(_packet) * mine, REAL before)
{
    FOR_UNROLLED (k, SCAN_LOADS) {
        REAL own, through;

        FOR_UNROLLED (i, WIDTH - 1)
            mine[k].each[i + 1] += mine[k].each[i];
        own = mine[k].each[WIDTH - 1];
        through = NAME(_through_lane)(own);
        FOR_UNROLLED (i, WIDTH)
            mine[k].each[i] += before + (through - own);
        before += NAME(_from)(through, 31);
    }
}

ALWAYS_INLINE REAL NAME(_own_sum)(const NAME(_packet) * mine)
{
    REAL sum = 0;

    FOR_UNROLLED (k, SCAN_LOADS) {
        REAL own = mine[k].each[0];

        FOR_UNROLLED (i, WIDTH - 1)
            own += mine[k].each[i + 1];
        sum += own;
    }
    return sum;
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
    uint32_t tile = GROUP_ID - 1;
    uint64_t first = (uint64_t)tile * TILE;
    NAME(_packet) mine[SCAN_LOADS];
    REAL total, before;

    if (GROUP_ID == 0) {
        if (LOCAL_ID < WARP_SIZE)
            NAME(_answer)(statuses, epoch, start);
        return;
    }
    NAME(_load)(mine, in + first, length - first);
    scan_prefetch((GLOBAL const char *)(in + first));
    total = NAME(_across_warps)(NAME(_warp_sum)(NAME(_own_sum)(mine)), totals, &before);
    if (LOCAL_ID == 0)
        NAME(_post)(SUM_OF(tile), epoch, total);
    NAME(_along_warp)(mine, before);
    if (LOCAL_ID == 0) {
        while (tile && !NAME(_read)(ANSWER_OF(tile), epoch, &start))
            continue;
        before_tile = start;
    }
    BARRIER();
    before = before_tile;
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
        sum += NAME(_own_sum)(mine);
    }
    sum = NAME(_across_warps)(NAME(_warp_sum)(sum), totals, &before);
    if (LOCAL_ID == 0)
        partials[GROUP_ID] = sum;
}

#undef REAL
#undef NAME
