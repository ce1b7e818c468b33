/*
 * One step of each twister, for kernels. The check does not use it. These are macros
 * so that they serve for words and for vectors of them.
 */
#ifndef ASSAY_KERNELS_RNG_TWISTER_MATH_H
#define ASSAY_KERNELS_RNG_TWISTER_MATH_H

#include "kernels/level1/rng/distributions.h"
#include "kernels/level1/rng/twister_layout.h"

/* A twister's constants, in Matsumoto and Nishimura's letters; `upper` has the top 32 - r bits. */
typedef struct {
    uint32_t n, m, upper, u, a, b, c;
} twister_mt;

ASSAY_FUNCTION twister_mt twister_mt19937(void)
{
    twister_mt mt = { MT19937_N, 397, 0x80000000, 11, 0x9908B0DF, 0x9D2C5680, 0xEFC60000 };

    return mt;
}

ASSAY_FUNCTION twister_mt twister_mt2203(GLOBAL const uint32_t *record)
{
    twister_mt mt = { MT2203_N, 34, 0xFFFFFFE0, 12, record[MT_A], record[MT_B], record[MT_C] };

    return mt;
}

/* MT_NEXT makes x[k + n] from x[k], x[k + 1] and x[k + m]. MT_TWIST takes the first two joined. */
#define MT_TWIST(mt, joined, x1, xm) ((xm) ^ (joined) >> 1 ^ ((x1)&1) * (mt).a)
#define MT_NEXT(mt, x0, x1, xm) MT_TWIST(mt, ((x0) & (mt).upper) | ((x1) & ~(mt).upper), x1, xm)

/* Turns x[k + n] into output k. */
#define MT_TEMPER(mt, y)                                                                           \
    ((y) ^= (y) >> (mt).u, (y) ^= (y) << 7 & (mt).b, (y) ^= (y) << 15 & (mt).c, (y) ^= (y) >> 18)

/*
 * MTGP32_MIX takes x[k], x[k + 1] and x[k + pos]. With the entry of R that it picks, the result is
 * x[k + n].
 */
#define MTGP32_JOIN(x0, x1) (((x0)&0xFFF80000) ^ (x1))
#define MTGP32_MIX(x0, x1, xpos, sh1, sh2)                                                         \
    (MTGP32_JOIN(x0, x1) ^ MTGP32_JOIN(x0, x1) << (sh1) ^ (xpos) >> (sh2))

/* Turns x[k + pos - 1] into what picks the entry of T that output k adds to x[k + n]. */
#define MTGP32_FOLD(e) ((e) ^= (e) >> 16, (e) ^= (e) >> 8)

/* A group's part of the output: `count` words from element `first`. */
typedef struct {
    uint64_t first, count;
} twister_part;

ASSAY_FUNCTION uint64_t twister_min(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/*
 * Each member's run is cut into segments, which groups take in order. Where members take turns,
 * as in cuRAND, `count` leaves out the other members' words between this one's.
 */
ASSAY_FUNCTION twister_part twister_part_of(uint32_t group, uint64_t length, uint64_t run,
                                            uint64_t segment, bool in_turns)
{
    const uint64_t cycle = CURAND_MTGP32_MEMBERS * CURAND_MTGP32_TURN;
    uint32_t per_run = (uint32_t)((run + segment - 1) / segment), member = group / per_run;
    uint64_t start = group % per_run * segment, left;
    twister_part part;

    part.first = in_turns ? start * CURAND_MTGP32_MEMBERS + member * CURAND_MTGP32_TURN
                          : member * run + start;
    left = length - twister_min(part.first, length);
    if (in_turns)
        left = left / cycle * CURAND_MTGP32_TURN + twister_min(left % cycle, CURAND_MTGP32_TURN);
    part.count = twister_min(twister_min(segment, run - start), left);
    return part;
}

/* Returns how far behind a part's first word its word i is stored. */
ASSAY_FUNCTION uint64_t twister_place(uint64_t i, bool in_turns)
{
    uint64_t within = i % CURAND_MTGP32_TURN;

    return in_turns ? (i - within) * CURAND_MTGP32_MEMBERS + within : i;
}

CONSTANT uint32_t curand_first_turn[] = { 0, 113, 170, 283, 340, 397, 510, 567 };
CONSTANT uint32_t curand_starts[] = { 1, 57, 114, 171, 227, 284, 341, 398, 454, 511, 568 };

/* Returns which of a stream's 624 words cuRAND stores at this place of this turn. */
ASSAY_FUNCTION uint32_t curand_shuffled(uint32_t turn, uint32_t place)
{
    if (turn == 0)
        return curand_first_turn[place];
    return curand_starts[(turn - 1) / 7] + (turn - 1) % 7 + 7 * place;
}

#endif
