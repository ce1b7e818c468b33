#include "bench/level1/rng/engine.h"

enum {
    ROUNDS = 10,
    CURAND_STREAM_BITS = 16,
    BLOCKS = 128 /* of four words, that are made at a time */
};

ASSAY_IN_LOOP void scramble(uint32_t counter[4], uint64_t key, int rounds)
{
    uint32_t c0 = counter[0], c1 = counter[1], c2 = counter[2], c3 = counter[3];
    uint32_t k0 = (uint32_t)key, k1 = (uint32_t)(key >> 32);

#pragma GCC unroll 10
    for (int round = 0; round < rounds; round++) {
        uint64_t p = UINT64_C(0xD2511F53) * c0, q = UINT64_C(0xCD9E8D57) * c2;

        c0 = (uint32_t)(q >> 32) ^ c1 ^ k0;
        c1 = (uint32_t)q;
        c2 = (uint32_t)(p >> 32) ^ c3 ^ k1;
        c3 = (uint32_t)p;
        k0 += 0x9E3779B9;
        k1 += 0xBB67AE85;
    }
    counter[0] = c0, counter[1] = c1, counter[2] = c2, counter[3] = c3;
}

void assay_philox_scramble(uint32_t counter[4], uint64_t key, int rounds)
{
    scramble(counter, key, rounds);
}

/* Blocks are dealt out to 2^`stream_bits` streams. */
ASSAY_VECTORIZED static void make_blocks(uint64_t first, uint64_t key, unsigned stream_bits,
                                         uint32_t *restrict out)
{
    for (size_t i = 0; i < BLOCKS; i++) {
        uint64_t step = (first + i) >> stream_bits;
        uint32_t four[4] = { (uint32_t)step, (uint32_t)(step >> 32),
                             (uint32_t)(first + i) & ((1u << stream_bits) - 1) };

        scramble(four, key, ROUNDS);
        out[4 * i] = four[0], out[4 * i + 1] = four[1];
        out[4 * i + 2] = four[2], out[4 * i + 3] = four[3];
    }
}

static void words(const assay_plan *plan, uint64_t first, size_t count, void *out)
{
    const assay_rng *rng = assay_rng_of(plan);
    uint32_t made[4 * BLOCKS];

    for (size_t done = 0, length; done < count; done += length) {
        uint64_t at = rng->offset + first + done;

        length = assay_min(ASSAY_COUNT_OF(made) - at % 4, count - done);
        make_blocks(at / 4, rng->seed, rng->curand ? CURAND_STREAM_BITS : 0, made);
        memcpy((uint32_t *)out + done, made + at % 4, length * sizeof *made);
    }
}

/* An item is a word, from the start of the block of four that holds the first. */
static int make_plan(assay_plan *plan, assay_rng *rng, assay_err *err)
{
    (void)plan, (void)err;
    rng->items = rng->offset % 4 + rng->length;
    assay_rng_pass(rng, rng->offset);
    assay_rng_pass(rng, rng->seed);
    return 0;
}

const assay_rng_engine assay_philox_engine = { .name = "philox",
                                               .kernels = "philox",
                                               .in_curand = true,
                                               .curand_skips = true,
                                               .plan = make_plan,
                                               .words = words };
