#include "build-info.h"
#include "openmp/kernel.h"

/* Registers kept busy: enough to hide an instruction's latency, with some left for constants. */
#if defined(__x86_64__) && ASSAY_VARIANT < ASSAY_AVX512
#define CHAINS 12
#else
#define CHAINS 16
#endif

#define EACH_CHAIN UNROLL for (int k = 0; k < CHAINS; k++)
#define TILE_OF(T) (CHAINS * (VECTOR_BYTES / sizeof(T)))

/* T is a chain's type, V a register's, and C that of the argument that carries the constant. */
#define FLOPS_KERNEL(name, T, V, C, BITS, ADVANCE)                                                 \
    ASSAY_KERNEL(name, 1, 0, TILE_OF(T), (char *, out), (const char *, in), (uint64_t, chains),    \
                 (uint32_t, iterations), (C, constant), (uint32_t, multiplier))                    \
    {                                                                                              \
        uint64_t first = my.group * TILE_OF(T);                                                    \
        size_t bytes = assay_min(TILE_OF(T), chains - first) * sizeof(T);                          \
        V c = (V)SPLAT(BITS, constant), tile[CHAINS] = { 0 }, x[CHAINS];                           \
                                                                                                   \
        (void)multiplier;                                                                          \
        memcpy(tile, in + first * sizeof(T), bytes);                                               \
        EACH_CHAIN x[k] = tile[k];                                                                 \
        for (uint32_t left = iterations; left; left--)                                             \
            EACH_CHAIN x[k] = ADVANCE(x[k], x[k], c);                                              \
        EACH_CHAIN tile[k] = x[k];                                                                 \
        memcpy(out + first * sizeof(T), tile, bytes);                                              \
    }

#define SCALE_AND_ADD(x, same, c) (multiplier * (x) + (c))

FLOPS_KERNEL(flops_fp32, float, vf32, uint32_t, vu32, fma_f32)
FLOPS_KERNEL(flops_fp64, double, vf64, double, vf64, fma_f64)
FLOPS_KERNEL(flops_int32, uint32_t, vu32, uint32_t, vu32, SCALE_AND_ADD)

/* Older tools lack the instruction, and some that have it hide its intrinsic behind a flag. */
#if ASSAY_VARIANT == ASSAY_AVX512 && ASSAY_HAVE_FP16 && (__GNUC__ >= 12 || __clang_major__ >= 14)
ASSAY_FUNCTION vu32 square_and_add_halves(vu32 x, vu32 c)
{
    __asm__("vfmadd213ph %1, %0, %0" : "+v"(x) : "v"(c));
    return x;
}

#define ON_HALVES(x, same, c) square_and_add_halves(x, c)

#undef ASSAY_VARIANT
#define ASSAY_VARIANT ASSAY_AVX512_FP16
FLOPS_KERNEL(flops_fp16, uint16_t, vu32, uint32_t, vu32, ON_HALVES)
#endif
