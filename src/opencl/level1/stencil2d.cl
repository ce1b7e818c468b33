#include "opencl/stream.clh"

#if ASSAY_CPU

#define REAL float
#define VECTOR float16
#define PACK 16
#define WEST_OF(a, b) (VECTOR)((a).sf, (b).lo, (b).s89ab, (b).scde)
#define EAST_OF(a, b) (VECTOR)((a).s123, (a).s4567, (a).hi, (b).s0)
#define NAME(suffix) stencil2d_fp32##suffix
#include "opencl/level1/stencil2d_cpu.clh"

#if ASSAY_FP64
#define REAL double
#define VECTOR double8
#define PACK 8
#define WEST_OF(a, b) (VECTOR)((a).s7, (b).lo, (b).s456)
#define EAST_OF(a, b) (VECTOR)((a).s123, (a).hi, (b).s0)
#define NAME(suffix) stencil2d_fp64##suffix
#include "opencl/level1/stencil2d_cpu.clh"
#endif

#else

#define MAX_THREADS ASSAY_GROUP

#if ASSAY_NVIDIA >= 70
ASSAY_FUNCTION uint word_from_below(uint x)
{
    __asm__ volatile("shfl.sync.up.b32 %0, %0, 1, 0, 0xffffffff;" : "+r"(x));
    return x;
}

ASSAY_FUNCTION uint word_from_above(uint x)
{
    __asm__ volatile("shfl.sync.down.b32 %0, %0, 1, 31, 0xffffffff;" : "+r"(x));
    return x;
}

/* A shuffle moves 32 bits. */
#define MOVED(x, how)                                                                              \
    (sizeof(x) == 4 ? (REAL)as_float(how(as_uint((float)(x))))                                     \
                    : (REAL)assay_join_words(how(assay_high_word(x)), how(assay_low_word(x))))
#define SHUFFLE_UP(x) MOVED(x, word_from_below)
#define SHUFFLE_DOWN(x) MOVED(x, word_from_above)
#define PREFETCH(address) __asm__ volatile("prefetch.global.L2 [%0];" : : "l"(address))
#else
#define PREFETCH(address) prefetch(address, 1)
#endif

#define REAL float
#define VECTOR float4
#define PACK 4
#define NAME(suffix) stencil2d_fp32##suffix
#include "kernels/level1/stencil2d.h"

#if ASSAY_FP64
#define REAL double
#define VECTOR double2
#define PACK 2
#define NAME(suffix) stencil2d_fp64##suffix
#include "kernels/level1/stencil2d.h"
#endif

#endif
