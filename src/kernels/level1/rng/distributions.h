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
 * A word stands for the probability p = (word + 1/2) / 2^32, or word / (RNG_LARGEST + 1). These
 * give 2p from the word as a float, and the word that stands for 1 - p.
 */
#ifdef RNG_LARGEST
#define RNG_TWICE_P(x) ((x)*0x1p-31f) /* the scale is short by 5e-8, less than a rounding */
#define RNG_MIRROR(word) (RNG_LARGEST + 1 - (word))
#else
#define RNG_TWICE_P(x) ((x)*0x1p-31f + 0x1p-32f)
#define RNG_MIRROR(word) (~(word))
#endif

/*
 * A uniform sample is in (0, 1]: 2^-33 for the word 0, and 1 from 0xFFFFFF80 up. The product is
 * exact, so it does not matter whether the compiler fuses it with the sum.
 *
 * A normal sample is the quantile of p. With w = -log2(4p(1 - p)), which runs from 0 to 31, the
 * quantile is (4p - 2) times a smooth function of w. The polynomial is a minimax fit to that in
 * (w - 3) / (w + 24), good to 1e-7, and covers the tails too, so there is no branch. Taking 1 - p
 * from the mirrored word keeps the upper tail as accurate as the lower.
 */
#define RNG_UNIFORM_OF(x) ((x)*0x1p-32f + 0x1p-33f)
#define RNG_FIT_FIRST (-2604.67773f)
#define RNG_FIT_REST(STEP)                                                                         \
    STEP(6507.80811f);                                                                             \
    STEP(-6234.19971f);                                                                            \
    STEP(2475.27051f);                                                                             \
    STEP(26.7159367f);                                                                             \
    STEP(-295.461212f);                                                                            \
    STEP(15.7027884f);                                                                             \
    STEP(40.7565155f);                                                                             \
    STEP(-2.09237289f);                                                                            \
    STEP(-5.39555359f);                                                                            \
    STEP(2.71555233f);                                                                             \
    STEP(3.30074978f);                                                                             \
    STEP(0.98785919f)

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

#define RNG_FIT_STEP(term) sum = sum * t + (term)
#define RNG_DEFINE_SAMPLE(name, words, floats, to_floats, bits_of, logarithm)                      \
    ASSAY_FUNCTION words name(int kind, words word)                                                \
    {                                                                                              \
        if (kind == RNG_U32)                                                                       \
            return word;                                                                           \
        if (kind == RNG_UNIFORM)                                                                   \
            return bits_of(RNG_UNIFORM_OF(to_floats(word)));                                       \
                                                                                                   \
        floats below = RNG_TWICE_P(to_floats(word));                                               \
        floats above = RNG_TWICE_P(to_floats(RNG_MIRROR(word)));                                   \
        floats w = -logarithm(below * above), t = rng_divide(w - 3.0f, w + 24.0f);                 \
        floats sum = RNG_FIT_FIRST;                                                                \
                                                                                                   \
        RNG_FIT_REST(RNG_FIT_STEP);                                                                \
        return bits_of((below - above) * sum);                                                     \
    }

#ifdef __CUDACC__
RNG_DEFINE_SAMPLE(rng_sample, uint32_t, float, __uint2float_rn, __float_as_uint, rng_log2)
#else
RNG_DEFINE_SAMPLE(rng_sample, uint, float, convert_float, as_uint, rng_log2)
#endif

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
RNG_DEFINE_SAMPLE(rng_sample4, uint4, float4, convert_float4, as_uint4, rng_log2)
RNG_DEFINE_SAMPLE(rng_sample8, uint8, float8, convert_float8, as_uint8, rng_log2)
RNG_DEFINE_SAMPLE(rng_sample16, uint16, float16, convert_float16, as_uint16, rng_log2_wide)
#endif

/* What cuRAND makes of a word of MT19937: (word + 1/2) / 2^32, rounded only once. */
ASSAY_FUNCTION float rng_uniform_rounded_once(uint32_t word)
{
    return (float)(2 * (uint64_t)word + 1) * 0x1p-33f;
}

#endif
#endif
