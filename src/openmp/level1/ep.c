/*
 * Lane j takes every pair whose number is j more than a multiple of the lanes. The logarithm is a
 * series, as looking up the GPUs' table lane by lane would take longer. A block of pairs goes
 * through three short loops, whose turns a core can overlap where those of one long loop stall it.
 */
#include "kernels/level1/ep_layout.h"
#include "openmp/kernel.h"

enum {
    STEPS = 15,  /* vectors in a block: as many as 4 bits can count */
    BLOCKS = 17, /* in a round: as many as 8 bits can */
    BLOCK = STEPS * LANES_64
};

#define MODULUS (UINT64_C(1) << 46)
#define NIBBLES UINT64_C(0x0F0F0F0F0F0F0F0F)
#define ALL(x) SPLAT(vf64, x)

static uint64_t multiplier_to_the(uint64_t exponent)
{
    uint64_t result = 1;

    for (uint64_t power = EP_MULTIPLIER; exponent; exponent >>= 1, power *= power) {
        if (exponent & 1)
            result *= power;
    }
    return result % MODULUS;
}

/* The generator's state is the coordinate 2r - 1 itself. This multiplies r by `a`, modulo 1. */
ASSAY_FUNCTION vf64 advance(vf64 u, uint64_t a)
{
#if ASSAY_VARIANT >= ASSAY_AVX2 || defined(FP_FAST_FMA)
    /* As a is odd, that is a u less the nearest even number, and doubles near `big` are those. */
    const vf64 big = ALL(0x1.8p53), factor = ALL((double)(int64_t)a);

    return fma_f64(factor, u, big - fma_f64(factor, u, big));
#else
    /* r is the fraction of 2 + 2r. */
    return (vf64)((((vu64)(u + 3.0) * a) & ((UINT64_C(1) << 52) - 1)) | (vu64)ALL(2.0)) - 3.0;
#endif
}

/* Of a negative number, anything. */
ASSAY_FUNCTION vf64 square_root(vf64 x)
{
#if ASSAY_VARIANT >= ASSAY_AVX512
    /* The divider is busy enough. A step of fourth order takes 14 correct bits to all 53. */
    vf64 y = _mm512_rsqrt14_pd(x), root = x * y, e = fma_f64(-root, y, ALL(1.0));

    return fma_f64(root * e, fma_f64(e, fma_f64(e, ALL(0.3125), ALL(0.375)), ALL(0.5)), root);
#elif defined(X86)
    return X86(sqrt_pd)(x);
#else
    return (vf64){ sqrt(fabs(x[0])), sqrt(fabs(x[1])) };
#endif
}

ASSAY_FUNCTION vf64 larger(vf64 a, vf64 b)
{
#ifdef X86
    return X86(max_pd)(a, b);
#else
    return (vf64){ fmax(a[0], b[0]), fmax(a[1], b[1]) };
#endif
}

ASSAY_FUNCTION vf64 magnitude(vf64 x)
{
    return (vf64)((vi64)x & INT64_MAX);
}

/* With t = u u + v v = 2^e m, where m is within a factor sqrt(2) of 1, and s = (m-1) / (m+1). */
typedef struct {
    vf64 u[STEPS], v[STEPS], t[STEPS], e[STEPS], s[STEPS], inverse_t[STEPS];
    vf64 square[STEPS]; /* -2 ln(t) / t */
} block;

/* Returns the u that follows the block. */
ASSAY_FUNCTION vf64 draw(block *b, vf64 u, uint64_t leap)
{
    const vu64 root_half = (vu64)ALL(0.70710678118654752), one = (vu64)ALL(1.0);

    for (int i = 0; i < STEPS; i++, u = advance(u, leap)) {
        vf64 v = advance(u, EP_MULTIPLIER), t = mad_f64(u, u, v * v);
        vu64 exponent = ((vu64)t + (one - root_half)) >> 52; /* e + 1023 */
        vf64 m = (vf64)((vu64)t + one - (exponent << 52));
        vf64 shared = 1.0 / ((m + 1.0) * t); /* one division serves for two */

        b->u[i] = u;
        b->v[i] = v;
        b->t[i] = t;
        b->e[i] = (vf64)(exponent | (vu64)ALL(0x1p52)) - (0x1p52 + 1023);
        b->s[i] = (m - 1.0) * t * shared;
        b->inverse_t[i] = (m + 1.0) * shared;
    }
    return u;
}

/* ln m = 2 (s + s^3/3 + s^5/5 + ...). With |s| < 0.172, nine terms are within 1e-15 of it. */
ASSAY_FUNCTION void take_logarithms(block *b)
{
    for (int i = 0; i < STEPS; i++) {
        vf64 s = b->s[i], s2 = s * s, s4 = s2 * s2;
        vf64 even = ALL(-4.0 / 17), odd = ALL(-4.0 / 15);

        UNROLL
        for (int n = 13; n > 0; n -= 4)
            even = mad_f64(even, s4, ALL(-4.0 / n));
        UNROLL
        for (int n = 11; n > 0; n -= 4)
            odd = mad_f64(odd, s4, ALL(-4.0 / n));
        b->square[i] =
            mad_f64(s, mad_f64(odd, s2, even), b->e[i] * -1.3862943611198906) * b->inverse_t[i];
    }
}

/* Adds to the four sums, and returns the block's count of each annulus in 4 bits. */
ASSAY_FUNCTION vu64 tally(const block *b, vf64 *sums)
{
    vu64 counts = { 0 };

    for (int i = 0; i < STEPS; i++) {
        /* The true t is never 1, as two odd squares do not add up to a power of four. */
        vu64 accepted = (vu64)(b->t[i] < 1.0);
        vf64 f = (vf64)((vu64)square_root(b->square[i]) & accepted);
        vf64 x = b->u[i] * f, y = b->v[i] * f;

        sums[EP_SX] += x;
        sums[EP_SY] += y;
        sums[EP_SX_ABS] += magnitude(x);
        sums[EP_SY_ABS] += magnitude(y);
        /* Adding 16 puts a deviate's whole part, which is below 12, at bit 48. */
        counts += (accepted & 1) << ((vu64)(larger(magnitude(x), magnitude(y)) + 16.0) >> 46 & 60);
    }
    return counts;
}

/* Many groups, so that fast threads can take over from slow ones. */
ASSAY_KERNEL(ep_fp64, 1, 32, BLOCK, (double *, partials), (const double *, table),
             (uint64_t, first), (uint64_t, pairs))
{
    const uint64_t leap = multiplier_to_the(2 * LANES_64);
    share mine = share_of(my, pairs, BLOCK);
    vu64 counts[EP_ANNULI] = { 0 };
    vf64 u, sums[EP_Q] = { 0 };
    block b;

    (void)table;
    for (unsigned lane = 0; lane < LANES_64; lane++) {
        uint64_t x = EP_SEED * multiplier_to_the(2 * (first + mine.first + lane) + 1) % MODULUS;

        u[lane] = (double)x * 0x1p-45 - 1;
    }
    for (uint64_t at = mine.first; at < mine.end;) {
        vu64 bytes[2] = { 0 }; /* the even annuli, and the odd */

        for (int i = 0; i < BLOCKS && at < mine.end; i++, at += BLOCK) {
            vu64 nibbles;

            u = draw(&b, u, leap);
            take_logarithms(&b);
            for (uint64_t k = mine.end - at; k < BLOCK; k++) /* reject what lies past the end */
                b.t[k / LANES_64][k % LANES_64] = 2;
            nibbles = tally(&b, sums);
            bytes[0] += nibbles & NIBBLES;
            bytes[1] += nibbles >> 4 & NIBBLES;
        }
        UNROLL
        for (int l = 0; l < EP_ANNULI; l++)
            counts[l] += bytes[l % 2] >> (l / 2 * 8) & 0xFF;
    }
    UNROLL
    for (int i = 0; i < EP_TOTALS; i++) {
        vf64 lanes = i < EP_Q ? sums[i] : __builtin_convertvector(counts[i - EP_Q], vf64);
        double total = 0;

        for (int lane = 0; lane < LANES_64; lane++)
            total += lanes[lane];
        partials[my.group * EP_TOTALS + (unsigned)i] = total;
    }
}

ASSAY_KERNEL(ep_fp64_finish, 1, 0, EP_TOTALS, (double *, totals), (const double *, partials),
             (uint32_t, groups), (uint32_t, onto_earlier))
{
    for (size_t i = 0; i < EP_TOTALS; i++) {
        double sum = 0;

        for (size_t group = 0; group < groups; group++)
            sum += partials[group * EP_TOTALS + i];
        totals[i] = onto_earlier ? totals[i] + sum : sum;
    }
}
