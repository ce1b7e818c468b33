/*
 * Defines the twisters' kernels, in CUDA and OpenCL C. It needs GROUP, and DEFINE_MT and
 * DEFINE_MTGP from twister_block.h or from a version for CPUs.
 */
#ifndef ASSAY_KERNELS_RNG_TWISTER_KERNELS_H
#define ASSAY_KERNELS_RNG_TWISTER_KERNELS_H

#include "kernels/level1/rng/twister_math.h"

#define TWISTER_ARGUMENTS                                                                          \
    GLOBAL uint32_t *out, GLOBAL const uint32_t *records, uint64_t length, uint64_t run,           \
        uint64_t segment
#define MY_RECORD(words) (records + (uint64_t)GROUP_ID * (words))
#define MY_PART(in_turns) twister_part_of(GROUP_ID, length, run, segment, in_turns)

/* Makes the next state behind the one at x, in thirds, whose words depend only on earlier ones. */
ASSAY_FUNCTION void curand_mt19937_twist(LOCAL uint32_t *x)
{
    const twister_mt mt = twister_mt19937();

    for (uint32_t third = 0; third < MT19937_N; third += MT19937_N / 3) {
        ONE_WARP_BARRIER();
        for (uint32_t k = third + LOCAL_ID; k < third + MT19937_N / 3; k += GROUP)
            x[k + MT19937_N] = MT_NEXT(mt, x[k], x[k + 1], x[k + mt.m]);
    }
    ONE_WARP_BARRIER();
}

ASSAY_FUNCTION void curand_mt19937_fill(int kind, GLOBAL uint32_t *out, uint64_t length,
                                        GLOBAL const uint32_t *state, LOCAL uint32_t *x)
{
    const twister_mt mt = twister_mt19937();
    const uint64_t cycle = CURAND_MT19937_STREAMS * CURAND_MT19937_TURN;

    for (uint32_t k = LOCAL_ID; k < MT19937_N; k += GROUP)
        x[k] = state[k];
    for (uint64_t first = GROUP_ID * CURAND_MT19937_TURN; first < length;
         first += CURAND_MT19937_STREAMS * MT19937_N) {
        curand_mt19937_twist(x);
        for (uint32_t k = LOCAL_ID; k < MT19937_N; k += GROUP) {
            uint32_t turn = k / CURAND_MT19937_TURN, place = k % CURAND_MT19937_TURN;
            uint32_t word = x[MT19937_N + curand_shuffled(turn, place)];
            uint64_t at = first + turn * cycle + place;

            MT_TEMPER(mt, word);
            if (at < length)
                out[at] = kind == RNG_UNIFORM ? AS_UINT(rng_uniform_rounded_once(word))
                                              : rng_sample(kind, word);
            x[k] = x[MT19937_N + k];
        }
    }
}

#define DEFINE_CURAND_MT19937(name, kind)                                                          \
    ASSAY_KERNEL(name, GROUP, 0, 1)                                                                \
    (GLOBAL uint32_t * out, GLOBAL const uint32_t *records, uint64_t length)                       \
    {                                                                                              \
        SHARED uint32_t x[2 * MT19937_N];                                                          \
                                                                                                   \
        curand_mt19937_fill(kind, out, length, MY_RECORD(MT_CONSTANTS + MT19937_N) + MT_CONSTANTS, \
                            x);                                                                    \
    }

#define DEFINE_MT19937(name, kind) DEFINE_MT(name, kind, MT19937, twister_mt19937())
#define DEFINE_MT2203(name, kind) DEFINE_MT(name, kind, MT2203, twister_mt2203(record))
#define DEFINE_MTGP32(name, kind) DEFINE_MTGP(name, kind, false)
#define DEFINE_CURAND_MTGP32(name, kind) DEFINE_MTGP(name, kind, true)

RNG_FOR_EACH_KIND(DEFINE_MT19937, twister_mt19937)
RNG_FOR_EACH_KIND(DEFINE_MT2203, twister_mt2203)
RNG_FOR_EACH_KIND(DEFINE_MTGP32, twister_mtgp32)
RNG_FOR_EACH_KIND(DEFINE_CURAND_MT19937, twister_mt19937_curand)
RNG_FOR_EACH_KIND(DEFINE_CURAND_MTGP32, twister_mtgp32_curand)

#endif
