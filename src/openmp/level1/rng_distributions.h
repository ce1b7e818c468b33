/* From vectors of an engine's words to samples in memory. */
#pragma once

#include "openmp/level1/vector_shuffle.h"

#include "kernels/level1/rng/distributions.h"

/* Vectors worked on together. One alone would leave the processor waiting on its long chains. */
enum {
    BATCH_VECTORS = 4,
    BATCH_WORDS = BATCH_VECTORS * LANES_32
};

#define FOR_EACH_VECTOR(i) UNROLL for (uint32_t i = 0; (i) < BATCH_VECTORS; (i)++)

ASSAY_FUNCTION vf32 to_floats(vu32 words)
{
    return __builtin_convertvector(words, vf32);
}

ASSAY_FUNCTION vf32 times_plus(vf32 x, vf32 y, float term)
{
    return mad_f32(x, y, SPLAT(vf32, term));
}

/*
 * With x = 2^e (1 + f), and 1 + f within a factor sqrt(2) of 1, this is e and a minimax polynomial
 * in f, good to 5e-8. It leaves the divider free for the quantile.
 */
ASSAY_FUNCTION void take_log2(vf32 x[BATCH_VECTORS])
{
    static const float terms[] = { -0.145743951f, 0.236890167f, -0.250069141f, 0.286707491f,
                                   -0.360087216f, 0.480939448f, -0.721357167f, 1.44269478f };
    const int32_t root_of_half = 0x3F3504F3;
    vf32 f[BATCH_VECTORS], sum[BATCH_VECTORS];

    FOR_EACH_VECTOR (i) {
        vi32 e = ((vi32)x[i] - root_of_half) >> 23;

        f[i] = (vf32)((vu32)x[i] - ((vu32)e << 23)) - 1;
        x[i] = __builtin_convertvector(e, vf32);
        sum[i] = SPLAT(vf32, terms[0]);
    }
    UNROLL
    for (size_t k = 1; k < ASSAY_COUNT_OF(terms); k++) {
        FOR_EACH_VECTOR (i)
            sum[i] = times_plus(sum[i], f[i], terms[k]);
    }
    FOR_EACH_VECTOR (i)
        x[i] = mad_f32(sum[i], f[i], x[i]);
}

ASSAY_FUNCTION vf32 magnitude(vf32 x)
{
    return (vf32)((vu32)x & ~RNG_SIGN_BIT);
}

/* Makes normal samples, by the formula of kernels/level1/rng/distributions.h. */
ASSAY_FUNCTION void make_normal(vu32 words[BATCH_VECTORS])
{
    vf32 logs[BATCH_VECTORS];

    FOR_EACH_VECTOR (i) {
        words[i] = RNG_CENTRED(words[i]);
        logs[i] = RNG_TWICE_TAIL(__builtin_convertvector((vi32)words[i], vf32), magnitude);
    }
    take_log2(logs);
    FOR_EACH_VECTOR (i) {
        vf32 w = -logs[i], n = SPLAT(vf32, RNG_FIT_N), d = w + RNG_FIT_D;

#define STEP(n_term, d_term) n = times_plus(n, w, n_term), d = times_plus(d, w, d_term)
        RNG_FIT_REST(STEP);
#undef STEP
        words[i] = (vu32)(logs[i] * (n / d + RNG_FIT_SLOPE)) ^ (words[i] & RNG_SIGN_BIT);
    }
}

/* Replaces words with the bits to store. */
ASSAY_FUNCTION void make_samples(int kind, vu32 words[BATCH_VECTORS])
{
    if (kind == RNG_NORMAL) {
        make_normal(words);
    } else if (kind == RNG_UNIFORM) {
        FOR_EACH_VECTOR (i)
            words[i] = (vu32)RNG_UNIFORM_OF(to_floats(words[i]));
    }
}

/* Stores samples at the ends of the output. `at` may have wrapped, to before the start. */
static __attribute__((noinline, unused)) void store_some(uint32_t *out, uint64_t length,
                                                         uint64_t at, vu32 samples)
{
    for (uint32_t i = 0; i < LANES_32; i++) {
        if (at + i < length)
            out[at + i] = samples[i];
    }
}

/* Stores those of `count` vectors' samples that fall inside the output. */
ASSAY_FUNCTION void store_samples(uint32_t *out, uint64_t length, uint64_t at, const vu32 *samples,
                                  uint32_t count)
{
    if (__builtin_expect(at >= length || length - at < count * LANES_32, 0)) {
        UNROLL
        for (uint32_t i = 0; i < count; i++)
            store_some(out, length, at + i * LANES_32, samples[i]);
    } else if (at % LANES_32 == 0) {
        UNROLL
        for (uint32_t i = 0; i < count; i++)
            store_streaming(out + at + i * LANES_32, samples[i]);
    } else {
        UNROLL
        for (uint32_t i = 0; i < count; i++)
            memcpy(out + at + i * LANES_32, &samples[i], sizeof *samples);
    }
}
