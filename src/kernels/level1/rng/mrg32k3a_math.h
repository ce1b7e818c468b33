/* MRG32k3a, for kernels. The check does not use it. */
#ifndef ASSAY_KERNELS_RNG_MRG32K3A_MATH_H
#define ASSAY_KERNELS_RNG_MRG32K3A_MATH_H

#include "kernels/level1/rng/mrg32k3a_layout.h"
#include "kernels/level1/rng/vector_types.h"

/* Each modulus m is just short of 2^32, so a high word is worth the small number 2^32 - m. */
ASSAY_FUNCTION rng_wides mrg_fold(rng_wides p, uint32_t m)
{
    return rng_multiply(rng_high(p), 0u - m) + (p & 0xFFFFFFFFu);
}

/* Returns p mod m, for p below 2^54. */
ASSAY_FUNCTION rng_words mrg_reduce(rng_wides p, uint32_t m)
{
    rng_words sum, less_m;

    if (m == MRG_M2)
        p = mrg_fold(p, m);
    sum = rng_high(p) * (0u - m) + rng_narrow(p); /* below 2m, though it may have wrapped */
    less_m = sum - m;
    return less_m < rng_narrow(p) ? less_m : sum;
}

#if ASSAY_NVIDIA == 90
/*
 * Hopper multiplies doubles faster than it does wide integers, and subnormal ones at full speed. A
 * word with a high word of 0 is the subnormal double word * 2^-1074, so neither way needs a
 * conversion, sums below 2^53 are exact, and a product is rounded to a whole number.
 */
typedef double mrg_term;
#define mrg_term_of(word) assay_join_words(0, word)

/*
 * Returns p mod m. `inverse` is 1 / m rounded up, by so little that for the p of mrg_next the
 * quotient is right. Only a negative multiple of m differs, and gives m.
 */
ASSAY_FUNCTION double mrg_remainder(double p, double m, double inverse)
{
    return fma(assay_multiply_down(p, inverse), -m, p);
}

/*
 * Returns the next word. An x of m1 gives the same word as one of 0, but a y of m2 does not, so a
 * multiple of m2 keeps q from being negative.
 */
ASSAY_FUNCTION uint32_t mrg_next(double s[MRG_STATE])
{
    double p = fma(s[1], 1403580.0, s[0] * -810728.0);
    double q = fma(s[5], 527612.0, fma(s[3], -1370589.0, AS_DOUBLE((uint64_t)1370589 * MRG_M2)));
    uint32_t x, y;

    s[0] = s[1], s[1] = s[2], s[2] = mrg_remainder(p, MRG_M1, 0x1.000000d10000bp-32);
    s[3] = s[4], s[4] = s[5], s[5] = mrg_remainder(q, MRG_M2, 0x1.000059451f212p-32);
    x = assay_low_word(s[2]), y = assay_low_word(s[5]);
    return x > y ? x - y : x - y + MRG_M1;
}
#else
typedef rng_words mrg_term;
#define mrg_term_of(word) (word)

/* Returns the next word. The state is three terms of x and three of y, oldest first. */
ASSAY_FUNCTION rng_words mrg_next(rng_words s[MRG_STATE])
{
    rng_words x =
        mrg_reduce(rng_multiply(s[1], 1403580u) + rng_multiply(MRG_M1 - s[0], 810728u), MRG_M1);
    rng_words y =
        mrg_reduce(rng_multiply(s[5], 527612u) + rng_multiply(MRG_M2 - s[3], 1370589u), MRG_M2);

    s[0] = s[1], s[1] = s[2], s[2] = x;
    s[3] = s[4], s[4] = s[5], s[5] = y;
    return x > y ? x - y : x - y + MRG_M1;
}
#endif

/* Computes one sequence's state from a window of its terms and the weights of a jump. */
ASSAY_FUNCTION void mrg_jump(mrg_term state[3], const uint32_t window[MRG_WINDOW],
                             const rng_words weights[3], uint32_t m)
{
    UNROLL
    for (int i = 0; i < 3; i++)
        state[i] = mrg_term_of(mrg_reduce(mrg_fold(rng_multiply(weights[0], window[i]), m) +
                                              mrg_fold(rng_multiply(weights[1], window[i + 1]), m) +
                                              mrg_fold(rng_multiply(weights[2], window[i + 2]), m),
                                          m));
}

#endif
