/*
 * md5's search, for a group of any size, in C, CUDA and OpenCL C. A thread hashes one key at a
 * time, unless the including file first defines all of these:
 *   WORDS, WIDTH     a vector of words, and its length
 *   COUNTING         the vector 0, 1, 2, ...
 *   ANY(condition)   whether the condition holds for any element
 */
#ifndef ASSAY_KERNELS_MD5_H
#define ASSAY_KERNELS_MD5_H

#include "kernels/level1/md5_layout.h"

#ifndef WORDS
#define WORDS uint32_t
#define WIDTH 1
#define COUNTING 0
#define ANY(condition) (condition)
#endif

/* TWO_PIPES is 1 where integer multiply-adds run beside integer logic, and as fast. */
#ifndef TWO_PIPES
#define TWO_PIPES (ASSAY_NVIDIA >= 70)
#endif

ASSAY_FUNCTION WORDS rotate_left(WORDS x, uint32_t bits)
{
    return x << bits | x >> (32 - bits);
}

#define MD5_F(b, c, d) ((d) ^ ((b) & ((c) ^ (d))))
#define MD5_G(b, c, d) ((c) ^ ((d) & ((b) ^ (c))))
#define MD5_H(b, c, d) ((b) ^ (c) ^ (d))
#define MD5_I(b, c, d) ((c) ^ ((b) | ~(d)))

/*
 * On NVIDIA's cards from Volta on, a step is three instructions for one pipe: logic, a sum of
 * three, and a rotation with a sum. Multiplying by `one`, a 1 that the compiler cannot see, splits
 * the sum of three into two instructions that can go to another pipe, which is otherwise idle.
 */
#define MD5_STEP(mix, a, b, c, d, addend, bits)                                                    \
    ((a) = (b) + rotate_left(TWO_PIPES ? (mix(b, c, d) + (a)) * one + (addend)                     \
                                       : mix(b, c, d) + ((a) + (addend)),                          \
                             bits))

typedef union {
    WORDS all;
    uint32_t each[WIDTH];
} md5_words;

/*
 * Computes the digests of messages of `bits` bits, which with their end mark are the words `low`
 * and `high`.
 */
ASSAY_FUNCTION void md5_hash(WORDS low, WORDS high, uint32_t bits, uint32_t one,
                             md5_words digest[MD5_WORDS])
{
    const uint32_t start[MD5_WORDS] = { 0x67452301u, 0xEFCDAB89u, 0x98BADCFEu, 0x10325476u };
    WORDS a = start[0], b = start[1], c = start[2], d = start[3];

    MD5_STEP(MD5_F, a, b, c, d, 0xD76AA478u + low, 7);
    MD5_STEP(MD5_F, d, a, b, c, 0xE8C7B756u + high, 12);
    MD5_STEP(MD5_F, c, d, a, b, 0x242070DBu, 17);
    MD5_STEP(MD5_F, b, c, d, a, 0xC1BDCEEEu, 22);
    MD5_STEP(MD5_F, a, b, c, d, 0xF57C0FAFu, 7);
    MD5_STEP(MD5_F, d, a, b, c, 0x4787C62Au, 12);
    MD5_STEP(MD5_F, c, d, a, b, 0xA8304613u, 17);
    MD5_STEP(MD5_F, b, c, d, a, 0xFD469501u, 22);
    MD5_STEP(MD5_F, a, b, c, d, 0x698098D8u, 7);
    MD5_STEP(MD5_F, d, a, b, c, 0x8B44F7AFu, 12);
    MD5_STEP(MD5_F, c, d, a, b, 0xFFFF5BB1u, 17);
    MD5_STEP(MD5_F, b, c, d, a, 0x895CD7BEu, 22);
    MD5_STEP(MD5_F, a, b, c, d, 0x6B901122u, 7);
    MD5_STEP(MD5_F, d, a, b, c, 0xFD987193u, 12);
    MD5_STEP(MD5_F, c, d, a, b, 0xA679438Eu + bits, 17);
    MD5_STEP(MD5_F, b, c, d, a, 0x49B40821u, 22);

    MD5_STEP(MD5_G, a, b, c, d, 0xF61E2562u + high, 5);
    MD5_STEP(MD5_G, d, a, b, c, 0xC040B340u, 9);
    MD5_STEP(MD5_G, c, d, a, b, 0x265E5A51u, 14);
    MD5_STEP(MD5_G, b, c, d, a, 0xE9B6C7AAu + low, 20);
    MD5_STEP(MD5_G, a, b, c, d, 0xD62F105Du, 5);
    MD5_STEP(MD5_G, d, a, b, c, 0x02441453u, 9);
    MD5_STEP(MD5_G, c, d, a, b, 0xD8A1E681u, 14);
    MD5_STEP(MD5_G, b, c, d, a, 0xE7D3FBC8u, 20);
    MD5_STEP(MD5_G, a, b, c, d, 0x21E1CDE6u, 5);
    MD5_STEP(MD5_G, d, a, b, c, 0xC33707D6u + bits, 9);
    MD5_STEP(MD5_G, c, d, a, b, 0xF4D50D87u, 14);
    MD5_STEP(MD5_G, b, c, d, a, 0x455A14EDu, 20);
    MD5_STEP(MD5_G, a, b, c, d, 0xA9E3E905u, 5);
    MD5_STEP(MD5_G, d, a, b, c, 0xFCEFA3F8u, 9);
    MD5_STEP(MD5_G, c, d, a, b, 0x676F02D9u, 14);
    MD5_STEP(MD5_G, b, c, d, a, 0x8D2A4C8Au, 20);

    MD5_STEP(MD5_H, a, b, c, d, 0xFFFA3942u, 4);
    MD5_STEP(MD5_H, d, a, b, c, 0x8771F681u, 11);
    MD5_STEP(MD5_H, c, d, a, b, 0x6D9D6122u, 16);
    MD5_STEP(MD5_H, b, c, d, a, 0xFDE5380Cu + bits, 23);
    MD5_STEP(MD5_H, a, b, c, d, 0xA4BEEA44u + high, 4);
    MD5_STEP(MD5_H, d, a, b, c, 0x4BDECFA9u, 11);
    MD5_STEP(MD5_H, c, d, a, b, 0xF6BB4B60u, 16);
    MD5_STEP(MD5_H, b, c, d, a, 0xBEBFBC70u, 23);
    MD5_STEP(MD5_H, a, b, c, d, 0x289B7EC6u, 4);
    MD5_STEP(MD5_H, d, a, b, c, 0xEAA127FAu + low, 11);
    MD5_STEP(MD5_H, c, d, a, b, 0xD4EF3085u, 16);
    MD5_STEP(MD5_H, b, c, d, a, 0x04881D05u, 23);
    MD5_STEP(MD5_H, a, b, c, d, 0xD9D4D039u, 4);
    MD5_STEP(MD5_H, d, a, b, c, 0xE6DB99E5u, 11);
    MD5_STEP(MD5_H, c, d, a, b, 0x1FA27CF8u, 16);
    MD5_STEP(MD5_H, b, c, d, a, 0xC4AC5665u, 23);

    MD5_STEP(MD5_I, a, b, c, d, 0xF4292244u + low, 6);
    MD5_STEP(MD5_I, d, a, b, c, 0x432AFF97u, 10);
    MD5_STEP(MD5_I, c, d, a, b, 0xAB9423A7u + bits, 15);
    MD5_STEP(MD5_I, b, c, d, a, 0xFC93A039u, 21);
    MD5_STEP(MD5_I, a, b, c, d, 0x655B59C3u, 6);
    MD5_STEP(MD5_I, d, a, b, c, 0x8F0CCC92u, 10);
    MD5_STEP(MD5_I, c, d, a, b, 0xFFEFF47Du, 15);
    MD5_STEP(MD5_I, b, c, d, a, 0x85845DD1u + high, 21);
    MD5_STEP(MD5_I, a, b, c, d, 0x6FA87E4Fu, 6);
    MD5_STEP(MD5_I, d, a, b, c, 0xFE2CE6E0u, 10);
    MD5_STEP(MD5_I, c, d, a, b, 0xA3014314u, 15);
    MD5_STEP(MD5_I, b, c, d, a, 0x4E0811A1u, 21);
    MD5_STEP(MD5_I, a, b, c, d, 0xF7537E82u, 6);
    MD5_STEP(MD5_I, d, a, b, c, 0xBD3AF235u, 10);
    MD5_STEP(MD5_I, c, d, a, b, 0x2AD7D2BBu, 15);
    MD5_STEP(MD5_I, b, c, d, a, 0xEB86D391u, 21);

    digest[0].all = a + start[0];
    digest[1].all = b + start[1];
    digest[2].all = c + start[2];
    digest[3].all = d + start[3];
}

/* Makes the first key of each run, with its end mark. Dividing so is exact up to 2^32 keys. */
ASSAY_FUNCTION void md5_first_keys(WORDS run, uint32_t key_bytes, uint32_t base, WORDS *low,
                                   WORDS *high)
{
    const uint32_t reciprocal = ~0u / base + 1;

    *low = key_bytes < 4 ? 0x80u << 8 * key_bytes : 0;
    *high = key_bytes < 4 ? 0 : 0x80u << 8 * (key_bytes - 4);
    for (uint32_t j = 1; j < MD5_MAX_KEY_BYTES; j++) {
        WORDS rest = MUL_HI(run, (WORDS)reciprocal);

        *(j < 4 ? low : high) |= (run - rest * base) << 8 * (j % 4);
        run = rest;
    }
}

/* Hashes this thread's runs of a segment, notes a match in `found`, and returns its partial sum. */
ASSAY_FUNCTION uint32_t md5_search_part(GLOBAL uint32_t *found, GLOBAL const uint32_t *wanted,
                                        uint32_t runs, uint32_t key_bytes, uint32_t base,
                                        uint32_t one, uint32_t segment, uint32_t me, uint32_t group)
{
    const uint32_t start = segment * MD5_SEGMENT, telltale = wanted[MD5_SUMMED];
    const uint32_t end = runs - start < MD5_SEGMENT ? runs : start + MD5_SEGMENT;
    uint32_t total = 0;

    for (uint32_t run = start + me * WIDTH; run < end; run += group * WIDTH) {
        const uint32_t width = end - run < WIDTH ? end - run : WIDTH;
        md5_words sum, digest[MD5_WORDS];
        WORDS low, high;

        sum.all = 0;
        md5_first_keys(run + COUNTING, key_bytes, base, &low, &high);
        for (uint32_t byte = 0; byte < base; byte++) {
            md5_hash(low + byte, high, 8 * key_bytes, one, digest);
            sum.all += digest[MD5_SUMMED].all;
            if (!ANY(digest[MD5_SUMMED].all == telltale))
                continue;
            for (uint32_t i = 0; i < WIDTH; i++) {
                if (i < width && digest[0].each[i] == wanted[0] && digest[1].each[i] == wanted[1] &&
                    digest[2].each[i] == wanted[2] && digest[3].each[i] == wanted[3])
                    *found = (run + i) * base + byte;
            }
        }
        for (uint32_t i = 0; i < WIDTH; i++)
            total += i < width ? sum.each[i] : 0;
    }
    return total;
}

#endif
