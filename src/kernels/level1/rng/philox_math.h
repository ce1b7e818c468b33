/* Philox4x32-10, for kernels. The check does not use it. */
#ifndef ASSAY_KERNELS_RNG_PHILOX_MATH_H
#define ASSAY_KERNELS_RNG_PHILOX_MATH_H

#include "kernels/level1/rng/vector_types.h"

/* Makes a block of four words. cuRAND deals its blocks out to 65536 streams, 2^64 blocks apart. */
ASSAY_FUNCTION void philox_block(rng_words c[4], rng_wides block, uint64_t key, bool curand)
{
    uint32_t k0 = (uint32_t)key, k1 = (uint32_t)(key >> 32);
    rng_wides step = curand ? block >> 16 : block;

    c[0] = rng_narrow(step);
    c[1] = rng_high(step);
    c[2] = rng_narrow(block) & (curand ? 0xFFFFu : 0u);
    c[3] = 0;
    UNROLL
    for (int round = 0; round < 10; round++) {
        rng_wides p = rng_multiply(c[0], 0xD2511F53u), q = rng_multiply(c[2], 0xCD9E8D57u);

        c[0] = rng_high(q) ^ c[1] ^ k0;
        c[1] = rng_narrow(q);
        c[2] = rng_high(p) ^ c[3] ^ k1;
        c[3] = rng_narrow(p);
        k0 += 0x9E3779B9u;
        k1 += 0xBB67AE85u;
    }
}

#endif
