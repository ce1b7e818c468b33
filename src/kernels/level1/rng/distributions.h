/*
 * From an engine's words to samples, for kernels. The check does not use it.
 *
 * rng_sample(kind, word) gives the bits to store, from that word alone. rng_sample4 does so for a
 * uint4, and in OpenCL rng_sample8 and rng_sample16 for wider vectors. `kind` must be a constant.
 * Kernels in C get only the formulas.
 *
 * An engine whose words run from 1 to some largest defines RNG_LARGEST before it includes this.
 */
#ifndef ASSAY_KERNELS_RNG_DISTRIBUTIONS_H
#define ASSAY_KERNELS_RNG_DISTRIBUTIONS_H

#include "kernels/level1/rng/sample_types.h"

/*
 * A word stands for the probability p = (word + 1/2) / 2^32, or word / (RNG_LARGEST + 1). Read as a
 * signed number, RNG_CENTRED(word) is small in both tails, and negative in the upper one. From that
 * number as a float, RNG_TWICE_TAIL gives 2 min(p, 1 - p), as accurately in one tail as the other.
 */
#ifdef RNG_LARGEST
#define RNG_GAP ((0xFFFFFFFFu - RNG_LARGEST) >> 1)
#define RNG_CENTRED(word) ((word) + RNG_GAP)
/* The scale is short by 5e-8, less than a rounding. */
#define RNG_TWICE_TAIL(x, magnitude) (magnitude(x) * 0x1p-31f - RNG_GAP * 0x1p-31f)
#else
#define RNG_CENTRED(word) (word)
#define RNG_TWICE_TAIL(x, magnitude) magnitude((x)*0x1p-31f + 0x1p-32f)
#endif

/*
 * A uniform sample is in (0, 1]: 2^-33 for the word 0, and 1 from 0xFFFFFF80 up. The product is
 * exact, so it does not matter whether the compiler fuses it with the sum.
 */
#define RNG_UNIFORM_OF(x) ((x)*0x1p-32f + 0x1p-33f)

/*
 * A normal sample is the quantile of p. With w = -log2(2 min(p, 1 - p)), which runs from 0 to 32,
 * its magnitude is w (RNG_FIT_SLOPE + N(w) / D(w)). This is a minimax fit, good to 6e-8, and covers
 * the tails too, so there is no branch. No term is negative, so nothing cancels.
 *
 * N starts from RNG_FIT_N and D from w + RNG_FIT_D. Each STEP multiplies both by w, and adds a
 * term.
 */
#define RNG_FIT_SLOPE 0.0357594043f
#define RNG_FIT_N 12.6294479f
#define RNG_FIT_D 129.329391f
#define RNG_FIT_REST(STEP)                                                                         \
    STEP(741.957214f, 3112.49194f);                                                                \
    STEP(9044.74414f, 21404.959f);                                                                 \
    STEP(30613.4902f, 48548.7617f);                                                                \
    STEP(27188.4277f, 32640.3691f)
#define RNG_SIGN_BIT 0x80000000u

#if defined(__CUDACC__) || defined(__OPENCL_VERSION__)

/* The errors of NVIDIA's estimates are small enough for the fit. */
#if ASSAY_NVIDIA
#define rng_log2 assay_log2_estimate
#define rng_divide(x, y) ((x)*assay_rcp_estimate_float(y))
#else
#define rng_log2 log2
#define rng_divide(x, y) ((x) / (y))

/*
 * For CPUs, whose log2 spends most of its time on cases that cannot occur here. With x = 2^e m and
 * m within a factor sqrt(2) of 1, this is e and five terms of the series in (m - 1) / (m + 1).
 */
ASSAY_FUNCTION float16 rng_log2_wide(float16 x)
{
    int16 e = (as_int16(x) - as_int(M_SQRT1_2_F)) >> 23;
    float16 m = as_float16(as_int16(x) - e * (1 << 23)), s = (m - 1) / (m + 1), q = s * s;
    float16 sum = 1 + q * (1.0f / 3 + q * (1.0f / 5 + q * (1.0f / 7 + q * (1.0f / 9))));

    return 2 * M_LOG2E_F * s * sum + convert_float16(e);
}
#endif

#ifdef __CUDACC__
#define RNG_TO_FLOATS(lanes, word) __uint2float_rn(word)
#define RNG_SIGNED_TO_FLOATS(lanes, word) __int2float_rn((int)(word))
#define RNG_AS_WORDS(lanes, x) __float_as_uint(x)
#else
#define RNG_TO_FLOATS(lanes, word) convert_float##lanes(word)
#define RNG_SIGNED_TO_FLOATS(lanes, word) convert_float##lanes(as_int##lanes(word))
#define RNG_AS_WORDS(lanes, x) as_uint##lanes(x)
#endif

/* `lanes` is the length of the vectors, or empty for single words. */
#define RNG_FIT_STEP(n_term, d_term) n = n * w + (n_term), d = d * w + (d_term)
#define RNG_DEFINE_SAMPLE(words, lanes, logarithm)                                                 \
    ASSAY_FUNCTION words rng_sample##lanes(int kind, words word)                                   \
    {                                                                                              \
        if (kind == RNG_U32)                                                                       \
            return word;                                                                           \
        if (kind == RNG_UNIFORM)                                                                   \
            return RNG_AS_WORDS(lanes, RNG_UNIFORM_OF(RNG_TO_FLOATS(lanes, word)));                \
                                                                                                   \
        words centred = RNG_CENTRED(word);                                                         \
        float##lanes w = -logarithm(RNG_TWICE_TAIL(RNG_SIGNED_TO_FLOATS(lanes, centred), fabs));   \
        float##lanes n = RNG_FIT_N, d = w + RNG_FIT_D;                                             \
                                                                                                   \
        RNG_FIT_REST(RNG_FIT_STEP);                                                                \
        return RNG_AS_WORDS(lanes, w * (rng_divide(n, d) + RNG_FIT_SLOPE)) ^                       \
               (~centred & RNG_SIGN_BIT);                                                          \
    }

RNG_DEFINE_SAMPLE(uint32_t, , rng_log2)

#ifdef __CUDACC__
ASSAY_FUNCTION uint4 rng_sample4(int kind, uint4 word)
{
    return make_uint4(rng_sample(kind, word.x), rng_sample(kind, word.y), rng_sample(kind, word.z),
                      rng_sample(kind, word.w));
}
#elif ASSAY_NVIDIA
ASSAY_FUNCTION uint4 rng_sample4(int kind, uint4 word)
{
    return (uint4)(rng_sample(kind, word.x), rng_sample(kind, word.y), rng_sample(kind, word.z),
                   rng_sample(kind, word.w));
}
#else
RNG_DEFINE_SAMPLE(uint4, 4, rng_log2)
RNG_DEFINE_SAMPLE(uint8, 8, rng_log2)
RNG_DEFINE_SAMPLE(uint16, 16, rng_log2_wide)
#endif

/* What cuRAND makes of a word of MT19937: (word + 1/2) / 2^32, rounded only once. */
ASSAY_FUNCTION float rng_uniform_rounded_once(uint32_t word)
{
    return (float)(2 * (uint64_t)word + 1) * 0x1p-33f;
}

#endif
#endif
