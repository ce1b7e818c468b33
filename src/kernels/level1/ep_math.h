/*
 * The arithmetic of NAS EP, for kernels. The check does not use it: it rests on NASA's published
 * answers. Everything is binary64, and each deviate is within 4e-15 of its true value (relative).
 */
#ifndef ASSAY_KERNELS_EP_MATH_H
#define ASSAY_KERNELS_EP_MATH_H

#include "kernels/level1/ep_layout.h"

/* Counts that a thread keeps. No deviate reaches 12, since t is at least 2^-89. */
#define EP_REJECTED 12
#define EP_BINS 13

#define EP_BATCH 4 /* pairs that are drawn from one state */

typedef struct {
    double u, v, t;
} ep_pair;

/*
 * Returns the generator's state before the given pair. The 46 bits sit at bits 6 to 51, where a
 * double keeps its fraction; the bits above them never reach the bits below, so they are left to
 * overflow.
 */
ASSAY_FUNCTION uint64_t ep_state_at(uint64_t pair)
{
    uint64_t state = (uint64_t)EP_SEED << 6, power = (uint64_t)EP_MULTIPLIER * EP_MULTIPLIER;

    for (; pair; pair >>= 1) {
        if (pair & 1)
            state *= power;
        power *= power;
    }
    return state;
}

/* Returns ep_draw's state before a pair: 4 more than the coordinate 2r - 1, so from 3 to 5. */
ASSAY_FUNCTION double ep_start(uint64_t pair)
{
    return AS_DOUBLE((ep_state_at(pair) & 0xFFFFFFFFFFFFFu) | AS_ULONG(2.0)) + 1.0;
}

/*
 * These multipliers take the generator 1 to 8 numbers on. The multiple of 2^46 in each changes no
 * remainder, but puts its product with any state between 2^53 and 2^54, where the doubles are the
 * even numbers. nvcc keeps a variable in uniform registers, but makes a literal anew at each use.
 */
#define EP_LEAP(power) (0x3p50 + (double)((power)&0x3FFFFFFFFFFFu))
#define EP_SQUARE ((uint64_t)EP_MULTIPLIER * EP_MULTIPLIER)
#define EP_LEAPS(power) EP_LEAP((power)*EP_MULTIPLIER), EP_LEAP((power)*EP_SQUARE)
#ifdef __CUDACC__
#define EP_STORAGE __constant__
#else
#define EP_STORAGE CONSTANT
#endif
EP_STORAGE double ep_leaps[2 * EP_BATCH] = { EP_LEAPS(1), EP_LEAPS(EP_SQUARE),
                                             EP_LEAPS(EP_SQUARE *EP_SQUARE),
                                             EP_LEAPS(EP_SQUARE *EP_SQUARE *EP_SQUARE) };

/*
 * Returns pair number `k` of a batch of `count`, up to EP_BATCH; the last moves the state on. A
 * coordinate is its multiplier times the state, modulo 2. That is the product's rounding error,
 * which a fused multiply-add gives exactly.
 */
ASSAY_FUNCTION ep_pair ep_draw(double *state, int k, int count)
{
    double x = *state, a = ep_leaps[2 * k], b = ep_leaps[2 * k + 1];
    ep_pair pair;

    pair.u = fma(a, x, -(a * x));
    if (k + 1 < count) {
        pair.v = fma(b, x, -(b * x));
    } else {
        *state = fma(b, x, -fma(b, x, -4.0));
        pair.v = *state - 4.0;
    }
    pair.t = fma(pair.u, pair.u, pair.v * pair.v);
    return pair;
}

ASSAY_FUNCTION uint32_t ep_table_row(ep_pair pair)
{
    return (assay_high_word(pair.t) >> (20 - EP_TABLE_BITS)) & (EP_TABLE_ROWS - 1);
}

/* Returns t < 1. The true t is never 1, as two odd squares do not add up to a power of four. */
ASSAY_FUNCTION bool ep_accepts(double t)
{
    return assay_high_word(t) < 0x3FF00000u;
}

/* Returns sqrt(-2 ln(t) / t), from the two numbers in t's row of the table; 0 if t is rejected. */
ASSAY_FUNCTION double ep_factor(double t, double inverse_c, double scaled_ln_c)
{
    /* t = 2^e c (1 + r), where |r| <= 2^-9 makes five terms of ln(1 + r) enough. */
    const double s = EP_LOG_SCALE;
    int e = (int)(assay_high_word(t) >> 20) - 1022;
    uint32_t high = assay_high_word(inverse_c) - (uint32_t)e * 0x100000u;
    double r = fma(t, assay_join_words(high, assay_low_word(inverse_c)), -1.0);
    double series = fma(r, fma(r, fma(r, fma(r, s / 5, -s / 4), s / 3), -s / 2), s);
    double l = fma(r, series, fma((double)e, s * 0.6931471805599453, scaled_ln_c));

    /*
     * The factor is 8/3 l / sqrt(l t). One cubic step triples the correct bits of the estimate y:
     * it multiplies y by 3/8 ((w y^2 - 5/3)^2 + 20/9).
     */
    double w = l * t, estimate = assay_rsqrt_estimate(w);
    double y = assay_join_words(ep_accepts(t) ? assay_high_word(estimate) : 0, 0);
    double d = fma(w * y, y, -5.0 / 3);

    return l * y * fma(d, d, 20.0 / 9);
}

/*
 * Adds the pair to the four sums, and returns its annulus or EP_REJECTED, times `scale`, plus
 * `offset`. The scale is a power of two up to 2^16, and above the offset. There is no branch, since
 * some thread of a GPU's warp would take each side nearly every time.
 */
ASSAY_FUNCTION uint32_t ep_tally(ep_pair pair, double inverse_c, double scaled_ln_c, double *sums,
                                 uint32_t scale, uint32_t offset)
{
    double f = ep_factor(pair.t, inverse_c, scaled_ln_c);
    uint32_t x, y;

    sums[EP_SX] = fma(pair.u, f, sums[EP_SX]);
    sums[EP_SY] = fma(pair.v, f, sums[EP_SY]);
    sums[EP_SX_ABS] = fma(fabs(pair.u), f, sums[EP_SX_ABS]);
    sums[EP_SY_ABS] = fma(fabs(pair.v), f, sums[EP_SY_ABS]);

    /* Adding 16 puts a deviate's whole part at a fixed place in the fraction. */
    x = assay_high_word(fma(fabs(pair.u), f, 16.0));
    y = assay_high_word(fma(fabs(pair.v), f, 16.0));
    x = ep_accepts(pair.t) ? (x > y ? x : y) : EP_REJECTED << 16;
    return assay_mask_or(x / (0x10000 / scale), 15 * scale, offset);
}

#endif
