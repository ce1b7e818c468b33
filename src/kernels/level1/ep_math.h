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

/* Returns the next 2r - 1, exactly: the state is the fraction of 2 + 2r. */
ASSAY_FUNCTION double ep_coordinate(uint64_t *state)
{
    uint32_t high = (uint32_t)(*state >> 32);
    uint64_t next = assay_multiply_wide((uint32_t)*state, EP_MULTIPLIER);

    high = high * EP_MULTIPLIER + (uint32_t)(next >> 32);
    *state = (uint64_t)high << 32 | (uint32_t)next;
    return assay_join_words(assay_mask_or(high, 0xFFFFFu, 0x40000000u), (uint32_t)next) - 3.0;
}

ASSAY_FUNCTION ep_pair ep_draw(uint64_t *state)
{
    ep_pair pair;

    pair.u = ep_coordinate(state);
    pair.v = ep_coordinate(state);
    pair.t = fma(pair.u, pair.u, pair.v * pair.v);
    return pair;
}

ASSAY_FUNCTION uint32_t ep_table_row(ep_pair pair)
{
    return (assay_high_word(pair.t) >> (20 - EP_TABLE_BITS)) & (EP_TABLE_ROWS - 1);
}

/* Returns sqrt(-2 ln(t) / t), from the two numbers in t's row of the table. */
ASSAY_FUNCTION double ep_factor(double t, double inverse_c, double minus_2_ln_c)
{
    /* t = 2^e m and m = c (1 + r), where |r| <= 2^-9 makes five terms of ln(1 + r) enough. */
    uint32_t high = assay_high_word(t);
    double e = (double)((int)(high >> 20) - 1022);
    double m = assay_join_words(assay_mask_or(high, 0xFFFFFu, 0x3FE00000u), assay_low_word(t));
    double r = fma(m, inverse_c, -1.0);
    double series = fma(r, fma(r, fma(r, fma(r, -0.4, 0.5), -2.0 / 3.0), 1.0), -2.0);
    double l = fma(r, series, fma(e, -1.3862943611198906, minus_2_ln_c));

    /* The factor is l / sqrt(l t). One cubic step triples the estimate's correct bits. */
    double w = l * t, y = assay_rsqrt_estimate(w);
    double residue = fma(-w * y, y, 1.0), estimate = l * y;

    return fma(estimate * residue, fma(residue, 0.375, 0.5), estimate);
}

/*
 * Adds the pair to the four sums and returns its annulus, or EP_REJECTED. There is no branch, since
 * some thread of a GPU's warp would take each side nearly every time.
 */
ASSAY_FUNCTION uint32_t ep_tally(ep_pair pair, double inverse_c, double minus_2_ln_c, double *sums)
{
    /* The true t is never 1, as two odd squares do not add up to a power of four. */
    bool accepted = assay_high_word(pair.t) < 0x3FF00000u;
    double f = ep_factor(pair.t, inverse_c, minus_2_ln_c);
    uint32_t x, y;

    /* This high word makes f about 2^-511: nothing to any sum, yet not slow as subnormals are. */
    f = assay_join_words(accepted ? assay_high_word(f) : 0x20000000u, assay_low_word(f));
    sums[EP_SX] = fma(pair.u, f, sums[EP_SX]);
    sums[EP_SY] = fma(pair.v, f, sums[EP_SY]);
    sums[EP_SX_ABS] = fma(fabs(pair.u), f, sums[EP_SX_ABS]);
    sums[EP_SY_ABS] = fma(fabs(pair.v), f, sums[EP_SY_ABS]);

    /* Adding 16 puts a deviate's whole part at a fixed place in the fraction. */
    x = assay_high_word(fma(fabs(pair.u), f, 16.0));
    y = assay_high_word(fma(fabs(pair.v), f, 16.0));
    return accepted ? ((x > y ? x : y) >> 16) & 15 : EP_REJECTED;
}

#endif
