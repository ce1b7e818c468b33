/* Moving values between the lanes of vectors. A part is 16 bytes, inside which that is cheapest. */
#pragma once

#include "openmp/kernel.h"

/* With a check on every access, GCC takes minutes over these kernels once they are laid flat. */
#ifdef __SANITIZE_ADDRESS__
#undef ASSAY_FUNCTION
#undef UNROLL
#define ASSAY_FUNCTION static __attribute__((noinline, unused))
#define UNROLL
#endif

enum {
    PART_BYTES = 16,
    PARTS = VECTOR_BYTES / PART_BYTES,
    LINE_BYTES = 64, /* of a cache */
    LINE = LINE_BYTES / VECTOR_BYTES
};

ASSAY_FUNCTION vu32 lane_numbers(void)
{
    vu32 numbers = { 0 };

    UNROLL
    for (uint32_t i = 0; i < LANES_32; i++)
        numbers[i] = i;
    return numbers;
}

/*
 * `pick` selects among the lanes of `a` followed by `b`. Both compilers make few instructions of
 * places that are known.
 */
#if defined __GNUC__ && !defined __clang__ && !defined __NVCOMPILER
#define pick __builtin_shuffle
#else
#define pick(a, b, places) (__typeof__(a))pick_words((vu32)(a), (vu32)(b), places)
ASSAY_FUNCTION vu32 pick_words(vu32 a, vu32 b, vu32 places)
{
    vu32 picked = { 0 };

    UNROLL
    for (int i = 0; i < LANES_32; i++)
        picked[i] = (places[i] < LANES_32 ? a : b)[places[i] % LANES_32];
    return picked;
}
#endif

/* Returns the vector that starts at word `first` of `a` and runs on into `b`. */
ASSAY_FUNCTION vu32 slide(vu32 a, vu32 b, uint32_t first)
{
    return pick(a, b, lane_numbers() + first);
}

/* Picks the same words in every part: 0 to 3 are its words in `a`, and 4 to 7 those in `b`. */
ASSAY_FUNCTION vu32 pick_in_parts(vu32 a, vu32 b, uint32_t p, uint32_t q, uint32_t r, uint32_t s)
{
    const uint32_t choice[4] = { p, q, r, s };
    vu32 places = { 0 };

    UNROLL
    for (uint32_t i = 0; i < LANES_32; i++)
        places[i] = i / 4 * 4 + choice[i % 4] % 4 + choice[i % 4] / 4 * LANES_32;
    return (vu32)pick((vf32)a, (vf32)b, places); /* x86 has more such shuffles for floats */
}

/* Returns, in every part, the low words of its two numbers in `a` and then of its two in `b`. */
ASSAY_FUNCTION vu32 low_words(vu64 a, vu64 b)
{
    const uint32_t low = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;

    return pick_in_parts((vu32)a, (vu32)b, low, low + 2, low + 4, low + 6);
}

/* Transposes each square of words that one part of the four rows makes. */
ASSAY_FUNCTION void transpose_parts(vu32 rows[4])
{
    vu32 a = pick_in_parts(rows[0], rows[1], 0, 4, 1, 5);
    vu32 b = pick_in_parts(rows[2], rows[3], 0, 4, 1, 5);
    vu32 c = pick_in_parts(rows[0], rows[1], 2, 6, 3, 7);
    vu32 d = pick_in_parts(rows[2], rows[3], 2, 6, 3, 7);

    rows[0] = pick_in_parts(a, b, 0, 1, 4, 5);
    rows[1] = pick_in_parts(a, b, 2, 3, 6, 7);
    rows[2] = pick_in_parts(c, d, 0, 1, 4, 5);
    rows[3] = pick_in_parts(c, d, 2, 3, 6, 7);
}

/* Loads a vector from any address. */
ASSAY_FUNCTION vu32 load_words(const void *from)
{
    vu32 words;

    memcpy(&words, from, sizeof words);
    return words;
}

/* Loads each part from an address of its own, which is aligned to a part. */
ASSAY_FUNCTION vu32 load_parts(const void *const from[PARTS])
{
#if VECTOR_BYTES == 64
    __m512i all = _mm512_castsi128_si512(_mm_load_si128(from[0]));

    all = _mm512_inserti32x4(all, _mm_load_si128(from[1]), 1);
    all = _mm512_inserti32x4(all, _mm_load_si128(from[2]), 2);
    return (vu32)_mm512_inserti32x4(all, _mm_load_si128(from[3]), 3);
#elif VECTOR_BYTES == 32
    return (vu32)_mm256_set_m128i(_mm_load_si128(from[1]), _mm_load_si128(from[0]));
#else
    return load_words(from[0]);
#endif
}
