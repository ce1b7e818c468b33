/*
 * The passes of a radix sort, for cards with a bulk copy engine and 160 KiB of shared memory for a
 * block. kernels/level1/sort_histogram.h describes a pass.
 *
 * The memory bounds these kernels: a tile leaves as a run for each digit, and short runs open many
 * pages. So an SM has one block, with as large a tile as its registers hold. The block counts the
 * tile's digits, plans the runs, and deals the keys to their slots in shared memory, from where the
 * copy engine stores each run. The values follow through the same slots.
 */
#ifndef ASSAY_CUDA_SORT_BULK_CUH
#define ASSAY_CUDA_SORT_BULK_CUH

#include "kernels/level1/sort_histogram.h"

namespace bulk
{

enum : uint32_t {
    THREADS = 512,
    WARPS = THREADS / WARP_SIZE,
    ROWS = 56, /* of 32 neighbouring keys, for each warp */
    TILE = ROWS * THREADS,
    PARTS = 4,  /* blocks that count a span */
    VECTOR = 4, /* words; a bulk copy moves whole ones */
    SECTOR_WORDS = 8,
    SLOTS = TILE + 2 * (SECTOR_WORDS - 1) * SORT_DIGITS
};

struct __align__(128) shared_memory
{
    uint32_t slots[SLOTS];
    uint32_t next[WARPS][SORT_DIGITS]; /* a warp's count of a digit, then its next slot's address */
    uint32_t totals[SORT_DIGITS / WARP_SIZE];
};

extern __shared__ shared_memory block[];

/*
 * A digit's run, which the thread of that number looks after. Places count words of the output.
 *
 * A store that fills only part of a sector makes the memory read the rest. So a run lies as far
 * into a sector of the slots as it will in the output, and a last sector that is not full is held
 * back, to go in front of the next tile's run.
 */
struct run {
    uint32_t begin, end; /* the places of this tile's keys */
    uint32_t from, to;   /* the places to store now */
    uint32_t move;       /* takes a slot to its place */
};

union sector {
    uint4 vectors[SECTOR_WORDS / VECTOR];
    uint32_t words[SECTOR_WORDS];
};

ASSAY_FUNCTION bool has_run()
{
    return LOCAL_ID < SORT_DIGITS;
}

ASSAY_FUNCTION uint32_t address_of(const uint32_t *shared)
{
    return (uint32_t)__cvta_generic_to_shared(shared);
}

/* Returns the digit that `selector` picks. */
ASSAY_FUNCTION uint32_t digit_of(uint32_t key, uint32_t selector)
{
    asm volatile("prmt.b32 %0, %0, 0, %1;" : "+r"(key) : "r"(selector));
    return key;
}

/* Loads a word if it is `wanted`, without a branch. It leaves the cache to the runs. */
ASSAY_FUNCTION void load_if(bool wanted, uint32_t &word, const uint32_t *from)
{
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p ld.global.cs.u32 %0, [%1]; }"
                 : "+r"(word)
                 : "l"(from), "r"((uint32_t)wanted));
}

ASSAY_FUNCTION uint32_t my_first()
{
    return WARP_ID * ROWS * WARP_SIZE + LANE_ID;
}

/* Loads the thread's words of a tile that may be short. What fills it up sorts to its end. */
ASSAY_FUNCTION void load_tile(uint32_t *mine, const uint32_t *from, uint32_t left)
{
    int count = (int)(min(left, TILE) - my_first());

    UNROLL
    for (int k = 0; k < (int)ROWS; k++) {
        mine[k] = ~0u;
        load_if(WARP_SIZE * k < count, mine[k], from + WARP_SIZE * k);
    }
}

ASSAY_FUNCTION void count_digits(const uint32_t *keys, uint32_t selector)
{
    uint32_t *counts = block->next[WARP_ID];

    UNROLL
    for (uint32_t i = 0; i < SORT_DIGITS / VECTOR; i += WARP_SIZE)
        ((uint4 *)counts)[i + LANE_ID] = uint4{};
    __syncwarp();
    UNROLL
    for (uint32_t k = 0; k < ROWS; k++)
        ATOMIC_INC(counts + digit_of(keys[k], selector));
}

/* Returns the sum of the values of the lower digits. All threads call it, with a run or not. */
ASSAY_FUNCTION uint32_t sum_of_lower(uint32_t value)
{
    uint32_t sum = value;

    UNROLL
    for (uint32_t distance = 1; distance < WARP_SIZE; distance *= 2) {
        uint32_t other = SHUFFLE_UP(uint32_t, sum, distance);

        sum += LANE_ID >= distance ? other : 0;
    }
    if (has_run() && LANE_ID == WARP_SIZE - 1)
        block->totals[WARP_ID] = sum;
    BARRIER();
    if (!has_run())
        return 0;
    UNROLL
    for (uint32_t warp = 0; warp < SORT_DIGITS / WARP_SIZE; warp++)
        sum += warp < WARP_ID ? block->totals[warp] : 0;
    return sum - value;
}

/* Waits until the copy engine has read all that this thread gave it. */
ASSAY_FUNCTION void wait_for_slots()
{
    asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
}

/* Moves the run on to this tile, and turns the warps' counts into the addresses of their slots. */
ASSAY_FUNCTION void plan_run(run &mine, uint32_t left)
{
    uint32_t counts[WARPS], length = 0, lead = mine.end % SECTOR_WORDS, start;

    UNROLL
    for (uint32_t warp = 0; warp < WARPS; warp++)
        length += counts[warp] = block->next[warp][LOCAL_ID % SORT_DIGITS];
    wait_for_slots();
    start = lead + sum_of_lower((lead + length + SECTOR_WORDS - 1) / SECTOR_WORDS * SECTOR_WORDS);
    if (!has_run())
        return;
    UNROLL
    for (uint32_t warp = 0, slot = start; warp < WARPS; slot += counts[warp++])
        block->next[warp][LOCAL_ID] = address_of(block->slots + slot);
    if (LOCAL_ID == SORT_DIGITS - 1 && left < TILE)
        length -= TILE - left;
    mine.begin = mine.end;
    mine.end += length;
    mine.move = mine.begin - start;
    mine.from = mine.to;
    mine.to = left > TILE ? max(mine.from, mine.end / SECTOR_WORDS * SECTOR_WORDS) : mine.end;
}

/*
 * Returns the lanes that agree with this one on whether `bit` is 0. The votes keep the integer
 * units busy, so a multiplier inverts them. For that `all_ones` must be unknown to the compiler.
 */
ASSAY_FUNCTION uint32_t agreeing_lanes(uint32_t bit, uint32_t all_ones)
{
    uint32_t lanes;

    asm volatile("{ .reg .pred set; setp.ne.u32 set, %1, 0;"
                 "  vote.sync.ballot.b32 %0, set, -1;"
                 "  @!set mad.lo.s32 %0, %0, %2, %2; }"
                 : "=&r"(lanes)
                 : "r"(bit), "r"(all_ones));
    return lanes;
}

ASSAY_FUNCTION uint32_t common_bits(uint32_t a, uint32_t b, uint32_t c)
{
    asm("lop3.b32 %0, %0, %1, %2, 0x80;" : "+r"(a) : "r"(b), "r"(c));
    return a;
}

/* Returns the address of the next slot for a digit. Lower lanes get earlier slots. */
ASSAY_FUNCTION uint32_t take_slot(uint32_t digit, uint32_t all_ones)
{
    volatile uint32_t *next = block->next[WARP_ID] + digit;
    uint32_t votes[SORT_BITS], most, address;

    UNROLL
    for (uint32_t bit = 0; bit < SORT_BITS; bit++)
        votes[bit] = agreeing_lanes(digit & 1 << bit, all_ones);
    most = votes[0];
    UNROLL
    for (uint32_t bit = 1; bit < SORT_BITS - 1; bit += 2)
        most = common_bits(most, votes[bit], votes[bit + 1]);
    address = *next + 4 * POPCOUNT(common_bits(most, votes[SORT_BITS - 1], ~(~0u << LANE_ID)));
    __syncwarp();
    if (!common_bits(most, votes[SORT_BITS - 1], ~1u << LANE_ID)) /* the last of them */
        *next = address + 4;
    __syncwarp();
    return address;
}

ASSAY_FUNCTION void put(uint32_t address, uint32_t word)
{
    asm volatile("st.shared.u32 [%0], %1;" ::"r"(address), "r"(word));
}

/* Returns the slots of the sector that a place lies in. */
ASSAY_FUNCTION sector *sector_at(const run &mine, uint32_t place)
{
    return (sector *)(block->slots + (place / SECTOR_WORDS * SECTOR_WORDS - mine.move));
}

/* Waits until the tile is dealt, then starts to store each run, and holds back its last sector. */
ASSAY_FUNCTION void store_runs(uint32_t *out, const run &mine, sector &held)
{
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    BARRIER();
    if (!has_run())
        return;

    uint32_t first = mine.from + min(mine.to - mine.from, -mine.from % VECTOR);
    uint32_t words = (mine.to - first) / VECTOR * VECTOR;
    uint64_t policy;

    asm("createpolicy.fractional.L2::evict_first.b64 %0, 1.0;" : "=l"(policy));
    if (words)
        asm volatile(
            "cp.async.bulk.global.shared::cta.bulk_group.L2::cache_hint [%0], [%1], %2, %3;"
            :
            : "l"(out + first), "r"(address_of(block->slots + (first - mine.move))), "r"(4 * words),
              "l"(policy)
            : "memory");
    asm volatile("cp.async.bulk.commit_group;" ::: "memory");
    /* Only the ends of a span leave single words. */
    NO_UNROLL
    for (uint32_t place = mine.from; place < first; place++)
        out[place] = block->slots[place - mine.move];
    NO_UNROLL
    for (uint32_t place = first + words; place < mine.to; place++)
        out[place] = block->slots[place - mine.move];
    if (mine.end % SECTOR_WORDS)
        held = *sector_at(mine, mine.end);
}

/* Puts what was held back in front of the run. The slots must be free, and not yet dealt to. */
ASSAY_FUNCTION void restore(const run &mine, const sector &held)
{
    if (mine.begin % SECTOR_WORDS)
        *sector_at(mine, mine.begin) = held;
}

/* Moves a block's span. As soon as a word is dealt, its register receives the next. */
template <bool WITH_VALUES> ASSAY_FUNCTION void move_span(SORT_PARAMETERS)
{
    const uint32_t all_ones = -(uint32_t)(length != 0), selector = 0x4440 + shift / SORT_BITS;
    uint32_t words[ROWS], left = SPAN_LENGTH;
    sector held_keys = {}, held_values = {};
    run mine = {};

    keys += SPAN_FIRST + my_first();
    values += SPAN_FIRST + my_first();
    mine.end = sum_of_lower(has_run() ? totals[LOCAL_ID] : 0);
    if (has_run())
        mine.to = mine.end += BEFORE_SPAN(LOCAL_ID);
    for (bool loaded = false; left; left -= min(left, TILE), values += TILE) {
        uint32_t slots[ROWS / 2]; /* two to a word */

        if (!loaded)
            load_tile(words, keys, left);
        loaded = left >= 2 * TILE;
        keys += TILE;
        count_digits(words, selector);
        BARRIER();
        plan_run(mine, left);
        if (has_run())
            restore(mine, held_keys);
        BARRIER();
        UNROLL
        for (uint32_t k = 0; k < ROWS; k++) {
            /* The digit is spelt anew, or the compiler spends a register on each that it counted.
             */
            uint32_t address = take_slot(digit_of(words[k], selector & all_ones), all_ones);

            put(address, words[k]);
            if (WITH_VALUES)
                load_if(left >= TILE, words[k], values + WARP_SIZE * k);
            else
                load_if(loaded, words[k], keys + WARP_SIZE * k);
            slots[k / 2] = k % 2 ? slots[k / 2] + (address << 14 & all_ones) : address / 4;
        }
        store_runs(to_keys, mine, held_keys);
        if (!WITH_VALUES)
            continue;

        if (left < TILE)
            load_tile(words, values, left);
        if (has_run()) {
            wait_for_slots();
            restore(mine, held_values);
        }
        BARRIER();
        UNROLL
        for (uint32_t k = 0; k < ROWS; k++) {
            put(4 * (k % 2 ? slots[k / 2] >> 16 : slots[k / 2] & 0xffff), words[k]);
            if (k % 8 == 0)
                __syncwarp(); /* keeps the compiler from putting the loads off */
            load_if(loaded, words[k], keys + WARP_SIZE * k);
        }
        store_runs(to_values, mine, held_values);
    }
    wait_for_slots();
}

/*
 * Counts a span's digits, with the span's other blocks. They take turns, from its end backwards, so
 * that the start of every span is still in the cache when it is moved.
 */
ASSAY_FUNCTION void count_span(uint32_t *counts, const uint32_t *__restrict__ keys, uint32_t length,
                               uint32_t shift, uint32_t part)
{
    const uint32_t loads = 2, turn = loads * VECTOR * THREADS, first = GROUP_ID / PARTS * PARTS;
    const uint32_t blocks = min(NUM_GROUPS - first, PARTS), me = GROUP_ID - first;
    const uint32_t count = min(length - first * part, PARTS * part);
    __shared__ uint32_t own[SORT_DIGITS];

    keys += first * part;
    if (has_run())
        own[LOCAL_ID] = 0;
    BARRIER();
    for (uint32_t i = me * THREADS + LOCAL_ID; i < count % turn; i += blocks * THREADS)
        ATOMIC_INC(own + DIGIT_OF(keys[count / turn * turn + i], shift));
    for (int i = (int)(count / turn - me) - 1; i >= 0; i -= (int)blocks) {
        uint4 loaded[loads];

        UNROLL
        for (uint32_t k = 0; k < loads; k++)
            loaded[k] = ((const uint4 *)(keys + i * turn))[k * THREADS + LOCAL_ID];
        UNROLL
        for (uint32_t k = 0; k < loads * VECTOR; k++)
            ATOMIC_INC(own + DIGIT_OF(((const uint32_t *)loaded)[k], shift));
    }
    BARRIER();
    if (has_run())
        counts[LOCAL_ID * NUM_GROUPS + GROUP_ID] = own[LOCAL_ID];
}

} // namespace bulk

ASSAY_KERNEL(sort_count_bulk, bulk::THREADS, 0, bulk::TILE / bulk::PARTS)
(uint32_t *counts, const uint32_t *keys, uint32_t length, uint32_t shift, uint32_t part)
{
    bulk::count_span(counts, keys, length, shift, part);
}

ASSAY_KERNEL_DYN_SHARED(sort_keys_bulk, bulk::THREADS, 1, bulk::TILE, sizeof *bulk::block)
(SORT_PARAMETERS)
{
    bulk::move_span<false>(SORT_ARGUMENTS);
}

ASSAY_KERNEL_DYN_SHARED(sort_pairs_bulk, bulk::THREADS, 1, bulk::TILE, sizeof *bulk::block)
(SORT_PARAMETERS)
{
    bulk::move_span<true>(SORT_ARGUMENTS);
}

#endif
