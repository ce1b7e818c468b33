/*
 * For kernels: the types that let one text of a generator's arithmetic work on one word in a GPU's
 * thread, and on a vector of words in a CPU's.
 */
#ifndef ASSAY_KERNELS_RNG_VECTOR_TYPES_H
#define ASSAY_KERNELS_RNG_VECTOR_TYPES_H

#if ASSAY_CPU
#define RNG_LANES 16
typedef uint16 rng_words;
typedef ulong16 rng_wides;

/* Wide values hold the even lanes and then the odd ones, which takes no shuffle either way. */
ASSAY_FUNCTION ulong16 rng_widen(uint16 x)
{
    return (ulong16)(as_ulong8(x) & 0xFFFFFFFFu, as_ulong8(x) >> 32);
}

ASSAY_FUNCTION uint16 rng_narrow(ulong16 x)
{
    return as_uint16((x.lo & 0xFFFFFFFFu) | x.hi << 32);
}

#define rng_multiply(a, b) (rng_widen(a) * (ulong)(b))
#else
#define RNG_LANES 1
typedef uint32_t rng_words;
typedef uint64_t rng_wides;
#define rng_narrow (uint32_t)
#define rng_widen (uint64_t)
#define rng_multiply assay_multiply_wide
#endif

#define rng_high(x) rng_narrow((x) >> 32)

#endif
