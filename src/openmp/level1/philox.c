/*
 * Each word of a block is the low half of a 64-bit lane. Multiplication ignores the high half, so
 * nothing has to clear it, and no word changes lanes until the last round is over.
 */
#include "openmp/level1/rng_distributions.h"

enum {
    TILE = 16384,
    ROUNDS = 10,
    SETS = BATCH_VECTORS / 2 /* of blocks, each with a vector for each of a block's four words */
};

ASSAY_FUNCTION vu64 multiply_low(vu64 x, uint64_t factor)
{
#ifdef X86
    return (vu64)X86(mul_epu32)((X86_INTEGERS)x, (X86_INTEGERS)SPLAT(vu64, factor));
#else
    return (x & UINT32_MAX) * factor;
#endif
}

/* The blocks of a set go to lanes in the order that lets each part be put together by itself. */
ASSAY_FUNCTION vu64 blocks_from(uint64_t first)
{
    vu64 places = { 0 };

    UNROLL
    for (uint32_t lane = 0; lane < 2 * PARTS; lane++)
        places[lane] = lane / 2 + lane % 2 * PARTS;
    return first + places;
}

/* cuRAND deals its blocks out to 65536 streams, 2^64 blocks apart. */
ASSAY_FUNCTION void scramble(vu32 words[BATCH_VECTORS], uint64_t first, vu64 keys[ROUNDS][2],
                             bool curand)
{
    vu64 c[SETS][4];

    UNROLL
    for (uint32_t set = 0; set < SETS; set++) {
        vu64 block = blocks_from(first) + set * 2 * PARTS;

        c[set][0] = curand ? block >> 16 : block;
        c[set][1] = c[set][0] >> 32;
        c[set][2] = block & (curand ? 0xFFFF : 0);
        c[set][3] = (vu64){ 0 };
    }
    UNROLL
    for (int round = 0; round < ROUNDS; round++) {
        UNROLL
        for (int set = 0; set < SETS; set++) {
            vu64 p = multiply_low(c[set][0], 0xD2511F53);
            vu64 q = multiply_low(c[set][2], 0xCD9E8D57);

            c[set][0] = q >> 32 ^ c[set][1] ^ keys[round][0];
            c[set][1] = q;
            c[set][2] = p >> 32 ^ c[set][3] ^ keys[round][1];
            c[set][3] = p;
        }
    }
    UNROLL
    for (int set = 0; set < SETS; set++) {
        vu32 a = low_words(c[set][0], c[set][1]), b = low_words(c[set][2], c[set][3]);

        words[2 * set] = pick_in_parts(a, b, 0, 2, 4, 6);
        words[2 * set + 1] = pick_in_parts(a, b, 1, 3, 5, 7);
    }
}

ASSAY_FUNCTION void fill(int kind, bool curand, uint64_t tile, uint32_t *out, uint64_t length,
                         uint64_t offset, uint64_t key)
{
    const uint64_t end = assay_min(tile + TILE, length + offset % 4);
    vu64 keys[ROUNDS][2];

    for (uint64_t round = 0; round < ROUNDS; round++) {
        keys[round][0] = SPLAT(vu64, key + round * 0x9E3779B9);
        keys[round][1] = SPLAT(vu64, (key >> 32) + round * 0xBB67AE85);
    }
    for (uint64_t word = tile; word < end; word += BATCH_WORDS) {
        vu32 words[BATCH_VECTORS];

        scramble(words, offset / 4 + word / 4, keys, curand);
        make_samples(kind, words);
        store_samples(out, length, word - offset % 4, words, BATCH_VECTORS);
    }
}

#define KERNEL(name, kind, curand)                                                                 \
    ASSAY_KERNEL(name, 1, 0, TILE, (uint32_t *, out), (uint64_t, length), (uint64_t, offset),      \
                 (uint64_t, key))                                                                  \
    {                                                                                              \
        fill(kind, curand, my.group *TILE, out, length, offset, key);                              \
    }
#define SEQUENTIAL(name, kind) KERNEL(name, kind, false)
#define AS_CURAND(name, kind) KERNEL(name, kind, true)

RNG_FOR_EACH_KIND(SEQUENTIAL, philox)
RNG_FOR_EACH_KIND(AS_CURAND, philox_curand)
