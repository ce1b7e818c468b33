#include "opencl/kernel.clh"

/*
 * A thread keeps CHAINS registers busy. On a GPU, 1024 multiply-adds a turn make the loop's own
 * instructions 0.3% of all. On a CPU a register is a vector, and the loop costs nothing.
 */
#if ASSAY_CPU
#define CHAINS 12
#define STEPS_PER_TURN 2
#else
#define CHAINS 8
#define STEPS_PER_TURN 128
#endif

#define EACH_CHAIN UNROLL for (int k = 0; k < CHAINS; k++)

/* T is a chain's type; R that of a register, which may hold several; C that of the constant. */
#define PARTS(T, R) (CHAINS * sizeof(R) / sizeof(T))
/* clang-format off */
#define FLOPS_KERNEL(name, T, R, C, ADVANCE)                                                       \
    ASSAY_KERNEL(name, ASSAY_GROUP, 0, PARTS(T, R) * ASSAY_GROUP)                                  \
    (__global T *out, __global const T *in, ulong chains, uint iterations, C c, uint multiplier)   \
    {                                                                                              \
        ulong first = (ulong)get_group_id(0) * ASSAY_GROUP * PARTS(T, R) + get_local_id(0);        \
        union {                                                                                    \
            T parts[PARTS(T, R)];                                                                  \
            R whole[CHAINS];                                                                       \
        } mine;                                                                                    \
        R x[CHAINS];                                                                               \
                                                                                                   \
        UNROLL for (uint k = 0; k < PARTS(T, R); k++)                                            \
            mine.parts[k] = in[min(first + k * ASSAY_GROUP, chains - 1)];                          \
        EACH_CHAIN x[k] = mine.whole[k];                                                           \
        NO_UNROLL for (uint left = iterations / STEPS_PER_TURN; left; left--)                       \
            UNROLL for (int i = 0; i < STEPS_PER_TURN; i++)                                              \
                EACH_CHAIN x[k] = ADVANCE(R, x[k], c);                                             \
        NO_UNROLL for (uint left = iterations % STEPS_PER_TURN; left; left--)                       \
            EACH_CHAIN x[k] = ADVANCE(R, x[k], c);                                                 \
        EACH_CHAIN mine.whole[k] = x[k];                                                           \
        UNROLL for (uint k = 0; k < PARTS(T, R); k++)                                            \
            if (first + k * ASSAY_GROUP < chains)                                                  \
                out[first + k * ASSAY_GROUP] = mine.parts[k];                                      \
    }
/* clang-format on */

#define SQUARE_AND_ADD(R, x, c) fma(x, x, (R)(c))
#define SCALE_AND_ADD(R, x, c) ((x)*multiplier + (c))

/* A CPU's widest register, as a vector of 4-byte and of 8-byte numbers. */
#if !ASSAY_CPU
#define OF_4_BYTES(type) type
#define OF_8_BYTES(type) type
#elif defined(__AVX512F__)
#define OF_4_BYTES(type) type##16
#define OF_8_BYTES(type) type##8
#elif defined(__AVX__) || !defined(__clang__)
#define OF_4_BYTES(type) type##8
#define OF_8_BYTES(type) type##4
#else
#define OF_4_BYTES(type) type##4
#define OF_8_BYTES(type) type##2
#endif

FLOPS_KERNEL(flops_fp32, float, OF_4_BYTES(float), float, SQUARE_AND_ADD)
FLOPS_KERNEL(flops_int32, uint, OF_4_BYTES(uint), uint, SCALE_AND_ADD)
#if ASSAY_FP64
FLOPS_KERNEL(flops_fp64, double, OF_8_BYTES(double), double, SQUARE_AND_ADD)
#endif

#if ASSAY_NVIDIA >= 53
/* NVIDIA's OpenCL has no half type, but its cards have the instruction. */
ASSAY_FUNCTION uint square_and_add_halves(uint x, uint c)
{
    asm("fma.rn.f16x2 %0, %0, %0, %1;" : "+r"(x) : "r"(c));
    return x;
}

#define ON_HALVES(R, x, c) square_and_add_halves(x, c)
FLOPS_KERNEL(flops_fp16, ushort, uint, uint, ON_HALVES)
#elif ASSAY_FP16
#define ON_HALVES(R, x, c) SQUARE_AND_ADD(R, x, as_half2(c).s0)
#if ASSAY_CPU
FLOPS_KERNEL(flops_fp16, half, half16, uint, ON_HALVES)
#else
FLOPS_KERNEL(flops_fp16, half, half2, uint, ON_HALVES)
#endif
#endif
