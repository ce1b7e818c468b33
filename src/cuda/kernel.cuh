/* What every CUDA kernel file starts from. */
#ifndef ASSAY_CUDA_KERNEL_CUH
#define ASSAY_CUDA_KERNEL_CUH

#include <stdint.h>

/*
 * Opens a kernel's definition and declares its shape (see assay_shape), which the device layer
 * reads from the variable NAME_shape. `per_unit` is 0 for a group per tile. Otherwise it is the
 * number of groups wanted on each multiprocessor.
 */
#define ASSAY_KERNEL(name, group, per_unit, tile) ASSAY_SHAPED(name, (group), group, per_unit, tile)

/* With a group per tile, and just the registers that let `at_once` share a multiprocessor. */
#define ASSAY_LEAN_KERNEL(name, group, at_once, tile)                                              \
    ASSAY_SHAPED(name, (group, at_once), group, 0, tile)

/* For a kernel that sweeps a grid. It is held to the registers that `per_unit` allows. */
#define ASSAY_GRID_KERNEL(name, group, per_unit, columns, rows, steps)                             \
    ASSAY_SHAPED(name, (group, per_unit), group, per_unit, columns, rows, steps)

/* The same limit, for a kernel whose `extern __shared__` array has `bytes`: even above 48 KiB. */
#define ASSAY_ROOMY_KERNEL(name, group, per_unit, tile, bytes)                                     \
    ASSAY_SHAPED(name, (group, per_unit), group, per_unit, tile, 0, 0, bytes)

#define ASSAY_SHAPED(name, bounds, ...)                                                            \
    extern "C" {                                                                                   \
    __device__ uint32_t name##_shape[6] = { __VA_ARGS__ };                                         \
    }                                                                                              \
    extern "C" __global__ void __launch_bounds__ bounds name

/* The vocabulary of the kernels that back ends share, in src/bench. */
#define ASSAY_FUNCTION static __device__ __forceinline__
#define INLINED ASSAY_FUNCTION /* for a function that must see its constant arguments as such */
#define GLOBAL                 /* these two are the address spaces of pointers */
#define LOCAL
#define SHARED __shared__ /* declares local memory */
#define RESTRICT __restrict__
#define MY_THREAD threadIdx.x
#define MY_GROUP blockIdx.x
#define GROUPS gridDim.x
#define MEET() __syncthreads() /* a barrier for the group, and its local memory */
#define COUNT_BITS __popc
#define WHOLE_LOOP _Pragma("unroll") /* these two ask for the next loop to be unrolled, or not */
#define PLAIN_LOOP _Pragma("unroll 1")

ASSAY_FUNCTION uint32_t assay_high_word(double x)
{
    return (uint32_t)__double2hiint(x);
}

ASSAY_FUNCTION uint32_t assay_low_word(double x)
{
    return (uint32_t)__double2loint(x);
}

ASSAY_FUNCTION double assay_join_words(uint32_t high, uint32_t low)
{
    return __hiloint2double((int)high, (int)low);
}

/* These two are one instruction each, where the compiler would make more of the plain C. */
ASSAY_FUNCTION uint64_t assay_multiply_wide(uint32_t a, uint32_t b)
{
    uint64_t product;

    asm("mul.wide.u32 %0, %1, %2;" : "=l"(product) : "r"(a), "r"(b));
    return product;
}

/* (x & mask) | bits */
ASSAY_FUNCTION uint32_t assay_mask_or(uint32_t x, uint32_t mask, uint32_t bits)
{
    asm("lop3.b32 %0, %0, %1, %2, 0xEA;" : "+r"(x) : "r"(mask), "r"(bits));
    return x;
}

/* 1 / sqrt(x), to 20 bits or better. */
ASSAY_FUNCTION double assay_rsqrt_estimate(double x)
{
    double y;

    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(x));
    return y;
}

template <class T> ASSAY_FUNCTION T warp_sum(T value)
{
#pragma unroll
    for (int distance = 16; distance; distance /= 2)
        value += __shfl_xor_sync(~0u, value, distance);
    return value;
}

/* The sum over a group of whole warps, valid in thread 0. Every thread must call it. */
template <int GROUP, class T> ASSAY_FUNCTION T group_sum(T value)
{
    __shared__ T sums[GROUP / 32];

    value = warp_sum(value);
    __syncthreads(); /* an earlier call may still be reading */
    if (threadIdx.x % 32 == 0)
        sums[threadIdx.x / 32] = value;
    __syncthreads();
    return threadIdx.x < 32 ? warp_sum(threadIdx.x < GROUP / 32 ? sums[threadIdx.x] : T(0)) : T(0);
}

#endif
