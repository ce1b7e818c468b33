#include <cuda_fp16.h>

#include "cuda/kernel.cuh"

/* 1024 multiply-adds a turn make the loop's own instructions 0.3% of all, and fit the cache. */
enum {
    GROUP = 256,
    CHAINS = 8,
    STEPS_PER_TURN = 128
};

ASSAY_FUNCTION float advance(float x, float c, uint32_t)
{
    return fmaf(x, x, c);
}

ASSAY_FUNCTION double advance(double x, double c, uint32_t)
{
    return fma(x, x, c);
}

/* In plain C, nvcc analyses the unrolled chain for minutes on each architecture from 10.0 on. */
ASSAY_FUNCTION uint32_t advance(uint32_t x, uint32_t c, uint32_t multiplier)
{
    asm("mad.lo.u32 %0, %0, %1, %2;" : "+r"(x) : "r"(multiplier), "r"(c));
    return x;
}

#if __CUDA_ARCH__ >= 530
ASSAY_FUNCTION __half2 advance(__half2 x, __half2 c, uint32_t)
{
    return __hfma2(x, x, c);
}
#endif

/* T is a chain's type, and R that of a register, which may hold more than one. */
template <class T, class R>
ASSAY_FUNCTION void follow(T *out, const T *in, uint64_t chains, uint32_t iterations, R c,
                           uint32_t multiplier)
{
    constexpr int COUNT = CHAINS * sizeof(R) / sizeof(T);
    uint64_t first = (uint64_t)blockIdx.x * GROUP * COUNT + threadIdx.x;
    T parts[COUNT];
    R x[CHAINS];

#pragma unroll
    for (int k = 0; k < COUNT; k++)
        parts[k] = in[min(first + k * GROUP, chains - 1)];
    memcpy(x, parts, sizeof x);

    auto step = [&] {
#pragma unroll
        for (int k = 0; k < CHAINS; k++)
            x[k] = advance(x[k], c, multiplier);
    };
#pragma unroll 1
    for (uint32_t left = iterations / STEPS_PER_TURN; left; left--) {
#pragma unroll
        for (int i = 0; i < STEPS_PER_TURN; i++)
            step();
    }
#pragma unroll 1
    for (uint32_t left = iterations % STEPS_PER_TURN; left; left--)
        step();

    memcpy(parts, x, sizeof x);
#pragma unroll
    for (int k = 0; k < COUNT; k++) {
        if (first + k * GROUP < chains)
            out[first + k * GROUP] = parts[k];
    }
}

#define FLOPS_KERNEL(name, T, R)                                                                   \
    ASSAY_KERNEL(name, GROUP, 0, GROUP *CHAINS * sizeof(R) / sizeof(T))                            \
    (T * out, const T *in, uint64_t chains, uint32_t iterations, R c, uint32_t multiplier)         \
    {                                                                                              \
        follow<T, R>(out, in, chains, iterations, c, multiplier);                                  \
    }

FLOPS_KERNEL(flops_fp32, float, float)
FLOPS_KERNEL(flops_fp64, double, double)
FLOPS_KERNEL(flops_int32, uint32_t, uint32_t)
#if __CUDA_ARCH__ >= 530
FLOPS_KERNEL(flops_fp16, uint16_t, __half2)
#endif
