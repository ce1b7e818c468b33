#include "opencl/kernel.clh"

#define FETCH(address) (*(address))
#define JOIN_GROUP (ASSAY_GROUP < 128 ? ASSAY_GROUP : 128)
#define ONE_THREAD ASSAY_CPU

/* OpenCL 1.2 has no way to pass a word between lanes but local memory. NVIDIA's PTX has. */
#if ASSAY_NVIDIA >= 70
#define LANE_STORAGE
#define WORD_FROM_BELOW(x, distance) shuffle_up(x, distance)
#define STREAM stream

INLINED uint shuffle_up(uint x, uint distance)
{
    __asm__ volatile("shfl.sync.up.b32 %0, %0, %1, 0, 0xffffffff;" : "+r"(x) : "r"(distance));
    return x;
}

/* The first to be evicted, which leaves the caches to x. */
INLINED uint4 stream(__global const uint4 *address)
{
    uint a, b, c, d;

    __asm__("ld.global.cs.v4.u32 {%0, %1, %2, %3}, [%4];"
            : "=r"(a), "=r"(b), "=r"(c), "=r"(d)
            : "l"(address));
    return (uint4)(a, b, c, d);
}
#else
#define LANE_STORAGE __local uint words[SPMV_WARPS * SPMV_LANES];
#define WORD_FROM_BELOW(x, distance) pass_up(x, distance, words)
#define STREAM(address) (*(address))

INLINED uint pass_up(uint x, uint distance, __local uint *words)
{
    MEET();
    words[MY_THREAD] = x;
    MEET();
    return words[sub_sat(MY_THREAD, distance)];
}
#endif

#define REAL float
#define NAME(suffix) spmv_fp32##suffix
#define REAL_FROM_BELOW(x, distance) as_float(WORD_FROM_BELOW(as_uint(x), distance))
#include "kernels/level1/spmv.h"

#if ASSAY_FP64
#define REAL double
#define NAME(suffix) spmv_fp64##suffix
#undef REAL_FROM_BELOW
#define REAL_FROM_BELOW(x, distance)                                                               \
    assay_join_words(WORD_FROM_BELOW(assay_high_word(x), distance),                                \
                     WORD_FROM_BELOW(assay_low_word(x), distance))
#include "kernels/level1/spmv.h"
#endif
