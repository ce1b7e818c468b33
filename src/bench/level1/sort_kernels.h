/*
 * One pass of a radix sort, for CUDA and OpenCL C. The input is cut into tiles, and those into
 * spans of `span` tiles. A key of digit d in tile t of span s goes behind
 *   totals[e] for each e < d,        the keys of lower digits,
 *   spans[d * span_count + s],       those of its digit in earlier spans,
 *   tiles[t * SORT_DIGITS + d],      and in earlier tiles of its span.
 *
 * A kernel's file defines what group_scan.h asks for, and:
 *   ITEMS                keys of a thread in a tile: an even number from 10
 *   COUNT_UP(word)       adds 1 to a word of local memory, atomically
 *   WITH_PTX             1 if the compiler takes NVIDIA's assembly language, else 0
 *   SET_BITS(word, bits) without that, an atomic or in local memory
 */
#ifndef ASSAY_BENCH_SORT_KERNELS_H
#define ASSAY_BENCH_SORT_KERNELS_H

#include "bench/level1/group_scan.h"
#include "bench/level1/sort.h"

#define SORT_TILE (ITEMS * GROUP)
#define SORT_WARPS (GROUP / 32)
#define DIGIT_OF(key, shift) ((key) >> (shift) & (SORT_DIGITS - 1))
#define FOR_MY_DIGITS(digit) for (uint32_t digit = MY_THREAD; digit < SORT_DIGITS; digit += GROUP)

DEFINE_GROUP_SCAN(sort_scan, uint64_t)

ASSAY_FUNCTION uint32_t sort_tile_length(uint32_t tile, uint32_t length)
{
    return length - tile * SORT_TILE < SORT_TILE ? length - tile * SORT_TILE : SORT_TILE;
}

/* Fills `tiles` for the span number `own`, and leaves the span's own counts in `spans`. */
ASSAY_FUNCTION void sort_count_span(GLOBAL uint32_t *tiles, GLOBAL uint32_t *spans,
                                    GLOBAL const uint32_t *__restrict__ keys, uint32_t length,
                                    uint32_t shift, uint32_t span, uint32_t span_count,
                                    uint32_t own, LOCAL uint32_t *counts)
{
    const uint32_t batch = ITEMS < 32 ? ITEMS : 32, last = (length - 1) / SORT_TILE;

    FOR_MY_DIGITS (digit)
        counts[digit] = 0;
    for (uint32_t tile = own * span; tile < (own + 1) * span && tile <= last; tile++) {
        GLOBAL const uint32_t *from = keys + tile * SORT_TILE;
        uint32_t end = sort_tile_length(tile, length), i = MY_THREAD;

        FOR_MY_DIGITS (digit)
            tiles[(uint64_t)tile * SORT_DIGITS + digit] = counts[digit];
        MEET();
        for (; i + (batch - 1) * GROUP < end; i += batch * GROUP) {
            uint32_t loaded[ITEMS < 32 ? ITEMS : 32];

            WHOLE_LOOP
            for (uint32_t k = 0; k < batch; k++)
                loaded[k] = (from + i)[k * GROUP];
            WHOLE_LOOP
            for (uint32_t k = 0; k < batch; k++)
                COUNT_UP(counts + DIGIT_OF(loaded[k], shift));
        }
        for (; i < end; i += GROUP)
            COUNT_UP(counts + DIGIT_OF(from[i], shift));
        MEET();
    }
    FOR_MY_DIGITS (digit)
        spans[digit * span_count + own] = counts[digit];
}

/* Turns one digit's counts into the sums of those before, and gives their total. */
ASSAY_FUNCTION uint32_t sort_add_spans(GLOBAL uint32_t *counts, uint32_t span_count,
                                       LOCAL uint64_t *room)
{
    uint32_t first = span_count * MY_THREAD / GROUP, end = span_count * (MY_THREAD + 1) / GROUP,
             before = 0;
    uint64_t total;

    for (uint32_t i = first; i < end; i++)
        before += counts[i];
    before = (uint32_t)sort_scan(before, room, &total);
    for (uint32_t i = first; i < end; i++) {
        uint32_t count = counts[i];

        counts[i] = before;
        before += count;
    }
    return (uint32_t)total;
}

/* The rest wants a thread for each digit. */
#if GROUP == 256

#if WITH_PTX
#define MEET_WARP() asm volatile("bar.warp.sync -1;" ::: "memory")
#define EACH_ROW WHOLE_LOOP

/* A bit for each thread of the warp that has this digit. Plain C takes three times the work. */
ASSAY_FUNCTION uint32_t sort_find_alike(uint32_t digit, LOCAL uint32_t *masks)
{
    uint32_t alike = ~0u;

    WHOLE_LOOP
    for (uint32_t bit = 1; bit < SORT_DIGITS; bit *= 2)
        asm volatile("{ .reg .pred clear; .reg .b32 votes;"
                     "  setp.eq.u32 clear, %1, 0;"
                     "  vote.sync.ballot.b32 votes, !clear, -1;"
                     "  @clear xor.b32 votes, votes, -1;"
                     "  and.b32 %0, %0, votes; }"
                     : "+r"(alike)
                     : "r"(digit & bit));
    return alike;
}
#else
/* Any 32 threads stand for a warp. */
#define MEET_WARP() MEET()
#define EACH_ROW

ASSAY_FUNCTION uint32_t sort_find_alike(uint32_t digit, LOCAL uint32_t *masks)
{
    SET_BITS(masks + digit, 1u << MY_THREAD % 32);
    MEET();
    return masks[digit];
}
#endif

/*
 * Counts the key in its warp's `counts`, and gives how many of its digit came before it there.
 * `masks` is all zero, before and after.
 */
ASSAY_FUNCTION uint32_t sort_rank(uint32_t digit, LOCAL uint32_t *counts, LOCAL uint32_t *masks)
{
    uint32_t alike = sort_find_alike(digit, masks), before = counts[digit];
    uint32_t rank = before + COUNT_BITS(alike & ((1u << MY_THREAD % 32) - 1));

    MEET_WARP();
    if (alike >> MY_THREAD % 32 == 1) { /* the last of them */
        counts[digit] = rank + 1;
        if (!WITH_PTX)
            masks[digit] = 0;
    }
    MEET_WARP();
    return rank;
}

/*
 * The sorted tile is a run of keys for each digit. A store that fills part of a sector of memory
 * costs more than one that fills it all. So gaps put each run as far into a sector as it will be in
 * the output, and then no sector is split between two warps.
 */
#define SORT_SECTOR 8 /* words */
#define SORT_ROWS (ITEMS + SORT_SECTOR - 1)
#define SORT_GAP ~0u /* no place in the output */

typedef struct __attribute__((aligned(8))) {
    uint32_t move;   /* takes a slot of the tile to a place in the output */
    uint32_t extent; /* the first slot, and above it the length, in 16 bits each */
} sort_run;

/* The group's local memory. Until the keys are placed, `slots` holds warps' counts and masks. */
typedef struct {
    uint32_t slots[SORT_ROWS * GROUP];
    sort_run runs[SORT_DIGITS];
    uint64_t room[GROUP_SCAN_ROOM];
} sort_memory;

/*
 * Finds the run of this thread's digit, and turns the warps' counts into the slots where their keys
 * start. `in_all` and `earlier` count its keys: all, and those of earlier tiles.
 */
ASSAY_FUNCTION void sort_place_digit(LOCAL sort_memory *memory, uint32_t end, uint32_t in_all,
                                     uint32_t earlier)
{
    LOCAL uint32_t *counts = memory->slots + MY_THREAD;
    uint32_t length = 0, start, to;
    uint64_t lower, total;

    WHOLE_LOOP
    for (uint32_t warp = 0; warp < SORT_WARPS; warp++)
        length += counts[warp * SORT_DIGITS];
    lower = sort_scan((uint64_t)in_all << 32 | length, memory->room, &total);
    to = (uint32_t)(lower >> 32) + earlier;
    start = (uint32_t)lower + (SORT_SECTOR - 1) * MY_THREAD;
    start += (to - start) % SORT_SECTOR;
    if (MY_THREAD == SORT_DIGITS - 1)
        length -= SORT_TILE - end;
    memory->runs[MY_THREAD].move = to - start;
    memory->runs[MY_THREAD].extent = length << 16 | start;
    WHOLE_LOOP
    for (uint32_t warp = 0; warp < SORT_WARPS; warp++) {
        uint32_t count = counts[warp * SORT_DIGITS];

        counts[warp * SORT_DIGITS] = start;
        start += count;
    }
}

/* What lies in a gap may look like a key of any digit, but is outside that digit's run. */
ASSAY_FUNCTION uint32_t sort_destination(LOCAL const sort_memory *memory, uint32_t slot,
                                         uint32_t digit)
{
    sort_run run = memory->runs[digit];

    return slot - (run.extent & 0xffff) < run.extent >> 16 ? slot + run.move : SORT_GAP;
}

/*
 * A warp has ITEMS rows of 32 neighbours. What fills up a short tile sorts to its end. The branch
 * also keeps the compiler from putting each load off until it is needed.
 */
ASSAY_FUNCTION void sort_load(uint32_t *mine, GLOBAL const uint32_t *tile, uint32_t end)
{
    uint32_t at = MY_THREAD / 32 * 32 * ITEMS + MY_THREAD % 32;

    if (end == SORT_TILE) {
        WHOLE_LOOP
        for (uint32_t k = 0; k < ITEMS; k++)
            mine[k] = (tile + at)[32 * k];
    } else {
        WHOLE_LOOP
        for (uint32_t k = 0; k < ITEMS; k++)
            mine[k] = at + 32 * k < end ? (tile + at)[32 * k] : ~0u;
    }
}

/* To spare registers, a word holds the slots of two keys, or the digits in four slots. */
#define ADD_PLACE(k, x) (place[(k) / 2] += (x) << (k) % 2 * 16)
#define PLACE(k) ((k) % 2 ? place[(k) / 2] >> 16 : place[(k) / 2] & 0xffff)

/* Puts each of the thread's words in its slot, once the group is done with what was there. */
ASSAY_FUNCTION void sort_deal(LOCAL sort_memory *memory, const uint32_t *mine,
                              const uint32_t *place)
{
    MEET();
    WHOLE_LOOP
    for (uint32_t k = 0; k < ITEMS; k++)
        memory->slots[PLACE(k)] = mine[k];
}

/* Sorts a tile of `end` keys in local memory and writes it out; then the same for their values. */
ASSAY_FUNCTION void sort_move_tile(bool with_values, GLOBAL uint32_t *to_keys,
                                   GLOBAL uint32_t *to_values, GLOBAL const uint32_t *keys,
                                   GLOBAL const uint32_t *values, uint32_t end, uint32_t shift,
                                   uint32_t in_all, uint32_t earlier, LOCAL sort_memory *memory)
{
    uint32_t mine[ITEMS], place[ITEMS / 2] = { 0 }, digits[(SORT_ROWS + 3) / 4] = { 0 };
    LOCAL uint32_t *counts = memory->slots + MY_THREAD / 32 * SORT_DIGITS;
    LOCAL uint32_t *masks = counts + SORT_WARPS * SORT_DIGITS;

    sort_load(mine, keys, end);
    for (uint32_t digit = MY_THREAD % 32; digit < SORT_DIGITS; digit += 32) {
        counts[digit] = 0;
        if (!WITH_PTX)
            masks[digit] = 0;
    }
    MEET_WARP();
    EACH_ROW
    for (uint32_t k = 0; k < ITEMS; k++)
        ADD_PLACE(k, sort_rank(DIGIT_OF(mine[k], shift), counts, masks));
    MEET();
    sort_place_digit(memory, end, in_all, earlier);
    MEET();
    /* The digit is spelt anew, or the compiler spends a register on each address of the ranking. */
    WHOLE_LOOP
    for (uint32_t k = 0; k < ITEMS; k++)
        ADD_PLACE(k, counts[mine[k] << (32 - SORT_BITS - shift) >> (32 - SORT_BITS)]);
    sort_deal(memory, mine, place);
    if (with_values)
        sort_load(mine, values, end);
    MEET();
    WHOLE_LOOP
    for (uint32_t k = 0; k < SORT_ROWS; k++) {
        uint32_t slot = MY_THREAD + k * GROUP, key = memory->slots[slot];
        uint32_t to = sort_destination(memory, slot, DIGIT_OF(key, shift));

        if (to != SORT_GAP)
            to_keys[to] = key;
        digits[k / 4] += DIGIT_OF(key, shift) << k % 4 * SORT_BITS;
    }
    if (!with_values)
        return;
    sort_deal(memory, mine, place);
    MEET();
    WHOLE_LOOP
    for (uint32_t k = 0; k < SORT_ROWS; k++) {
        uint32_t slot = MY_THREAD + k * GROUP;
        uint32_t to = sort_destination(memory, slot, DIGIT_OF(digits[k / 4], k % 4 * SORT_BITS));

        if (to != SORT_GAP)
            to_values[to] = memory->slots[slot];
    }
}
#endif

/* The parameters of the kernels sort_keys and sort_pairs, and the body of either. */
#define SORT_PARAMETERS                                                                            \
    GLOBAL uint32_t *to_keys, GLOBAL uint32_t *to_values, GLOBAL const uint32_t *keys,             \
        GLOBAL const uint32_t *values, uint32_t length, uint32_t shift, uint32_t span,             \
        uint32_t span_count, GLOBAL const uint32_t *tiles, GLOBAL const uint32_t *spans,           \
        GLOBAL const uint32_t *totals
#define SORT_EARLIER(tile, digit)                                                                  \
    (spans[(digit)*span_count + (tile) / span] + tiles[(uint64_t)(tile)*SORT_DIGITS + (digit)])
#define SORT_MOVE(with_values, tile, memory)                                                       \
    sort_move_tile(with_values, to_keys, to_values, keys + (tile)*SORT_TILE,                       \
                   values + (tile)*SORT_TILE, sort_tile_length(tile, length), shift,               \
                   totals[MY_THREAD], SORT_EARLIER(tile, MY_THREAD), &(memory))

#endif
