/*
 * The vocabulary of device code that back ends share, in CUDA, OpenCL C and plain C. Each back
 * end's kernel header includes this file, so the other headers of kernels/ take it for granted.
 * All inline PTX of shared code is here. A "group" is a CUDA block or an OpenCL work-group.
 *
 * In all three languages:
 *   ASSAY_FUNCTION             declares a function that kernels call
 *   GLOBAL, LOCAL              qualify a pointer to device memory, and one to shared memory
 *   CONSTANT                   declares a constant table
 *   BARRIER()                  waits for the group, and orders its accesses to shared memory
 *   ATOMIC_ADD(address, word), ATOMIC_OR, ATOMIC_XOR, ATOMIC_EXCHANGE, ATOMIC_INC(address)
 *                              update a 32-bit word, and return its previous value
 *   LOCAL_ATOMIC_ADD           is ATOMIC_ADD for a word that only this group uses
 *   LOAD_RACING(address)       loads a word that others update atomically; it may be stale
 *   CLZ(word), MUL_HI(a, b)    count the leading zeros; return the upper half of a product
 *   POPCOUNT(word)             counts the bits that are set
 *   AS_FLOAT(word), AS_UINT(x) reinterpret 32 bits; AS_DOUBLE and AS_ULONG reinterpret 64
 *   UNROLL, NO_UNROLL          ask that the next loop be unrolled completely, or not at all
 *
 * In CUDA and OpenCL C:
 *   ASSAY_NVIDIA               is the compute capability (90) if the compiler takes PTX, else 0
 *   ALWAYS_INLINE              declares a function that must see its constant arguments as such
 *   SHARED                     declares a variable in shared memory
 *   LOCAL_ID, GROUP_ID, NUM_GROUPS   are threadIdx.x, blockIdx.x and gridDim.x
 *   WARP_SIZE, WARP_ID, LANE_ID      describe warps. Without HAS_WARP_OPS a warp is only a way to
 *                              count 32 threads, which need not run in step
 *   WARP_BARRIER()             waits for the warp; every warp of the group must call it
 *   ONE_WARP_BARRIER()         is BARRIER() for a group of at most one warp or wavefront
 *   SHUFFLE_UP(type, x, n)     returns x of the lane n below, or anything if there is none. The
 *                              type is uint32_t, float or double
 *   SHUFFLE_STORAGE(threads)   opens a kernel that uses SHUFFLE_UP even without HAS_WARP_OPS
 *   LOCAL_ATOMIC_INC, UNROLL_BY(count)
 *   PREFETCH(address)          asks for a line to be brought into the cache
 *   LOAD_STREAMING(address)    loads a uint4 that is used once, and is the first to be evicted
 *   STORE_STREAMING(address, words)   stores an array of four words as such a uint4
 *   LOAD_READ_ONLY(address)    loads from an array that the kernel does not write
 *
 * Only where HAS_WARP_OPS is 1:
 *   SHUFFLE(word, lane)        returns that lane's 32-bit word
 *   SHUFFLE_DOWN(type, x, n)   returns x of the lane n above, or anything if there is none
 *   BALLOT(predicate)          returns a bit for each lane whose predicate is not 0
 */
#ifndef ASSAY_KERNELS_PORTABLE_H
#define ASSAY_KERNELS_PORTABLE_H

#define PRAGMA(text) _Pragma(#text)

#if defined __CUDACC__

#include <stdint.h>

#define ASSAY_NVIDIA (__CUDA_ARCH__ / 10)
#define HAS_WARP_OPS 1
#define ASSAY_FUNCTION static __device__ __forceinline__
#define ALWAYS_INLINE ASSAY_FUNCTION
#define GLOBAL
#define LOCAL
#define SHARED __shared__
#define CONSTANT static __device__ const
#define RESTRICT __restrict__
#define LOCAL_ID threadIdx.x
#define GROUP_ID blockIdx.x
#define NUM_GROUPS gridDim.x
#define BARRIER() __syncthreads()
#define ONE_WARP_BARRIER() __syncwarp()
#define ATOMIC_ADD atomicAdd
#define ATOMIC_OR atomicOr
#define ATOMIC_XOR atomicXor
#define ATOMIC_EXCHANGE atomicExch
#define ATOMIC_INC(address) atomicAdd(address, 1u)
#define LOCAL_ATOMIC_ADD ATOMIC_ADD
#define LOCAL_ATOMIC_INC ATOMIC_INC
#define POPCOUNT __popc
#define CLZ __clz
#define MUL_HI __umulhi
#define AS_FLOAT __uint_as_float
#define AS_UINT __float_as_uint
#define AS_DOUBLE(word) __longlong_as_double((long long)(word))
#define AS_ULONG(x) ((uint64_t)__double_as_longlong(x))
#define SHUFFLE_STORAGE(threads)
#define SHUFFLE_UP(type, x, n) __shfl_up_sync(~0u, x, n)
#define SHUFFLE_DOWN(type, x, n) __shfl_down_sync(~0u, x, n)
#define LOAD_STREAMING __ldcs
#define STORE_STREAMING(address, w) __stcs(address, make_uint4(w[0], w[1], w[2], w[3]))
#define LOAD_READ_ONLY __ldg

#elif defined __OPENCL_VERSION__

#define HAS_WARP_OPS (ASSAY_NVIDIA >= 70)
#define uint32_t uint
#define uint64_t ulong
#define int64_t long
#define ASSAY_FUNCTION static inline
#define ALWAYS_INLINE ASSAY_FUNCTION __attribute__((always_inline))
#define GLOBAL __global
#define LOCAL __local
#define SHARED __local
#define CONSTANT __constant
#define RESTRICT restrict
#define LOCAL_ID ((uint)get_local_id(0))
#define GROUP_ID ((uint)get_group_id(0))
#define NUM_GROUPS ((uint)get_num_groups(0))
#define ONE_WARP_BARRIER() WARP_BARRIER()
#define ATOMIC_ADD atomic_add
#define ATOMIC_OR atomic_or
#define ATOMIC_XOR atomic_xor
#define ATOMIC_EXCHANGE atomic_xchg
#define ATOMIC_INC atomic_inc
#define POPCOUNT popcount
#define CLZ clz
#define MUL_HI mul_hi
#define AS_FLOAT(word) as_float(word)
#define AS_UINT(x) as_uint(x)
#define LOAD_READ_ONLY(address) (*(address))

#if ASSAY_CPU /* a group is one thread */
#define BARRIER()
#define LOCAL_ATOMIC_ADD assay_fetch_add
#define LOCAL_ATOMIC_INC(address) (*(address))++

ASSAY_FUNCTION uint assay_fetch_add(__local uint *sum, uint term)
{
    *sum += term;
    return *sum - term;
}
#else
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define LOCAL_ATOMIC_ADD ATOMIC_ADD
#define LOCAL_ATOMIC_INC ATOMIC_INC
#endif

/* A shuffle moves 32 bits, so a double takes two. The extra macro level lets `type` expand. */
#define SHUFFLE_UP(type, x, n) SHUFFLE_WORDS(type, SHUFFLE_WORD_UP, x, n)
#define SHUFFLE_WORDS(type, move, x, n) SHUFFLE_##type(move, x, n)
#define SHUFFLE_uint(move, x, n) move(x, n)
#define SHUFFLE_float(move, x, n) as_float(move(as_uint(x), n))
#define SHUFFLE_double(move, x, n)                                                                 \
    assay_join_words(move(assay_high_word(x), n), move(assay_low_word(x), n))

#if HAS_WARP_OPS
#define SHUFFLE_STORAGE(threads)
#define SHUFFLE_WORD_UP assay_shuffle_up
#define SHUFFLE_DOWN(type, x, n) SHUFFLE_WORDS(type, assay_shuffle_down, x, n)
#define LOAD_STREAMING assay_load_streaming
#define STORE_STREAMING(address, w)                                                                \
    asm volatile("st.global.cs.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(address), "r"(w[0]),          \
                 "r"(w[1]), "r"(w[2]), "r"(w[3])                                                   \
                 : "memory")

ALWAYS_INLINE uint assay_shuffle_up(uint x, uint n)
{
    asm volatile("shfl.sync.up.b32 %0, %0, %1, 0, 0xffffffff;" : "+r"(x) : "r"(n));
    return x;
}

ALWAYS_INLINE uint assay_shuffle_down(uint x, uint n)
{
    asm volatile("shfl.sync.down.b32 %0, %0, %1, 31, 0xffffffff;" : "+r"(x) : "r"(n));
    return x;
}

ALWAYS_INLINE uint4 assay_load_streaming(__global const uint4 *address)
{
    uint a, b, c, d;

    asm("ld.global.cs.v4.u32 {%0, %1, %2, %3}, [%4];"
        : "=r"(a), "=r"(b), "=r"(c), "=r"(d)
        : "l"(address));
    return (uint4)(a, b, c, d);
}
#else
/* OpenCL 1.2 can pass a word between lanes only through shared memory. */
#define SHUFFLE_STORAGE(threads) __local uint shuffle_storage[threads];
#define SHUFFLE_WORD_UP(x, n) assay_shuffle_up(x, n, shuffle_storage)
#define LOAD_STREAMING(address) (*(address))
#define STORE_STREAMING(address, w) (*(address) = (uint4)(w[0], w[1], w[2], w[3]))
#define WARP_BARRIER() BARRIER()
#define PREFETCH(address) prefetch(address, 1)

ALWAYS_INLINE uint assay_shuffle_up(uint x, uint n, __local uint *storage)
{
    BARRIER();
    storage[LOCAL_ID] = x;
    BARRIER();
    return storage[sub_sat(LOCAL_ID, n)];
}
#endif

#else /* C, where a group is one thread. A back end may define ASSAY_FUNCTION and UNROLL first. */

#include <stdint.h>

#ifndef ASSAY_FUNCTION
#define ASSAY_FUNCTION static inline
#endif
#ifndef UNROLL
#define UNROLL PRAGMA(GCC unroll 32)
#endif
#define NO_UNROLL
#define CONSTANT static const
#define GLOBAL
#define LOCAL
#define BARRIER() (void)0
#define ATOMIC_ADD(address, word) __atomic_fetch_add(address, word, __ATOMIC_RELAXED)
#define ATOMIC_OR(address, word) __atomic_fetch_or(address, word, __ATOMIC_RELAXED)
#define ATOMIC_XOR(address, word) __atomic_fetch_xor(address, word, __ATOMIC_RELAXED)
#define ATOMIC_EXCHANGE(address, word) __atomic_exchange_n(address, word, __ATOMIC_RELAXED)
#define ATOMIC_INC(address) ATOMIC_ADD(address, 1)
#define LOCAL_ATOMIC_ADD ATOMIC_ADD
#define POPCOUNT(word) ((uint32_t)__builtin_popcount(word))
#define CLZ(word) ((uint32_t)__builtin_clz(word))
#define MUL_HI(a, b) ((uint32_t)((uint64_t)(a) * (b) >> 32))

typedef union {
    uint32_t bits;
    float value;
} assay_float_bits;

typedef union {
    uint64_t bits;
    double value;
} assay_double_bits;

#define AS_FLOAT(word) ((assay_float_bits){ .bits = (uint32_t)(word) }.value)
#define AS_UINT(x) ((assay_float_bits){ .value = (x) }.bits)
#define AS_DOUBLE(word) ((assay_double_bits){ .bits = (word) }.value)
#define AS_ULONG(x) ((assay_double_bits){ .value = (x) }.bits)

#endif

#if defined __CUDACC__ || defined __OPENCL_VERSION__
#define UNROLL PRAGMA(unroll)
#define NO_UNROLL PRAGMA(unroll 1)
#define UNROLL_BY(count) PRAGMA(unroll count)
#define WARP_SIZE 32
#define WARP_ID (LOCAL_ID / WARP_SIZE)
#define LANE_ID (LOCAL_ID % WARP_SIZE)
#endif

/* A simulator reports any plain load that races, even where either value would do. */
#if ASSAY_SIMULATED
#define LOAD_RACING(address) ATOMIC_OR(address, 0)
#else
#define LOAD_RACING(address) (*(address))
#endif

#if HAS_WARP_OPS
#define WARP_BARRIER() asm volatile("bar.warp.sync -1;" ::: "memory")
#define PREFETCH(address) asm volatile("prefetch.global.L2 [%0];" ::"l"(address))
#define SHUFFLE assay_shuffle
#define BALLOT assay_ballot

ALWAYS_INLINE uint32_t assay_shuffle(uint32_t word, uint32_t lane)
{
    asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(word) : "r"(lane));
    return word;
}

ALWAYS_INLINE uint32_t assay_ballot(uint32_t predicate)
{
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0; vote.sync.ballot.b32 %0, p, -1; }"
                 : "+r"(predicate));
    return predicate;
}

/*
 * Keeps those bits of the mask `lanes` whose lanes agree with this one on whether `predicate` is 0.
 * BALLOT and plain C take three times the work.
 */
ALWAYS_INLINE uint32_t assay_matching_lanes(uint32_t lanes, uint32_t predicate)
{
    asm volatile("{ .reg .pred clear; .reg .b32 votes;"
                 "  setp.eq.u32 clear, %1, 0;"
                 "  vote.sync.ballot.b32 votes, !clear, -1;"
                 "  @clear xor.b32 votes, votes, -1;"
                 "  and.b32 %0, %0, votes; }"
                 : "+r"(lanes)
                 : "r"(predicate));
    return lanes;
}

/* Returns the number of SMs, or a little more where some are disabled. */
ALWAYS_INLINE uint32_t assay_sm_count(void)
{
    uint32_t count;

    asm("mov.u32 %0, %%nsmid;" : "=r"(count));
    return count;
}
#endif

#if ASSAY_NVIDIA >= 80
/* Starts to copy 16 aligned bytes to shared memory, past the registers and the L1 cache. */
ALWAYS_INLINE void assay_start_copy(LOCAL void *to, GLOBAL const void *from)
{
#ifdef __CUDACC__
    uint32_t address = (uint32_t)__cvta_generic_to_shared(to);
#else
    uint32_t address = (uint32_t)(size_t)to;
#endif

    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(address), "l"(from) : "memory");
}

/* Waits for the copies that this thread has started. */
ALWAYS_INLINE void assay_wait_for_copies(void)
{
    asm volatile("cp.async.wait_all;" ::: "memory");
}
#endif

/* Returns the 64-bit product. NVIDIA's compilers make several instructions of the plain C. */
ASSAY_FUNCTION uint64_t assay_multiply_wide(uint32_t a, uint32_t b)
{
#if ASSAY_NVIDIA
    uint64_t product;

    asm("mul.wide.u32 %0, %1, %2;" : "=l"(product) : "r"(a), "r"(b));
    return product;
#else
    return (uint64_t)a * b;
#endif
}

/* Returns the word, which NVIDIA's compilers then keep, and do not work out anew at each use. */
ASSAY_FUNCTION uint32_t assay_keep(uint32_t word)
{
#if ASSAY_NVIDIA
    asm volatile("" : "+r"(word));
#endif
    return word;
}

/* Returns a word's byte number `which` times `factor`, which is below 256, plus `term`. */
ASSAY_FUNCTION uint32_t assay_scale_byte(uint32_t word, int which, uint32_t factor, uint32_t term)
{
#if ASSAY_NVIDIA >= 61
    asm("dp4a.u32.u32 %0, %1, %2, %0;" : "+r"(term) : "r"(word), "r"(factor << 8 * which));
    return term;
#else
    return (word >> 8 * which & 0xFF) * factor + term;
#endif
}

/* Returns (x & mask) | bits, in one instruction on NVIDIA's cards. */
ASSAY_FUNCTION uint32_t assay_mask_or(uint32_t x, uint32_t mask, uint32_t bits)
{
#if ASSAY_NVIDIA >= 50
    asm("lop3.b32 %0, %0, %1, %2, 0xEA;" : "+r"(x) : "r"(mask), "r"(bits));
    return x;
#else
    return (x & mask) | bits;
#endif
}

/* Returns the bits of x that the mask has, and the others of y, likewise in one instruction. */
ASSAY_FUNCTION uint32_t assay_select_bits(uint32_t x, uint32_t y, uint32_t mask)
{
#if ASSAY_NVIDIA >= 50
    asm("lop3.b32 %0, %0, %1, %2, 0xE4;" : "+r"(x) : "r"(y), "r"(mask));
    return x;
#else
    return (x & mask) | (y & ~mask);
#endif
}

#if ASSAY_NVIDIA
/* Returns the SM that the thread is on now. The driver may move a block that it has preempted. */
ASSAY_FUNCTION uint32_t assay_sm_id(void)
{
    uint32_t number;

    asm volatile("mov.u32 %0, %%smid;" : "=r"(number));
    return number;
}

/* NVIDIA's estimates of 1 / x and log2(x) are one instruction each, with documented errors. */
ASSAY_FUNCTION float assay_rcp_estimate_float(float x)
{
    float y;

    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
    return y;
}

ASSAY_FUNCTION float assay_log2_estimate(float x)
{
    asm("lg2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}
#endif

#if !defined __OPENCL_VERSION__ || ASSAY_FP64
#ifdef __OPENCL_VERSION__
#define AS_DOUBLE(word) as_double(word)
#define AS_ULONG(x) as_ulong(x)
#endif

/* assay_high_word and assay_low_word split a double's bits, and assay_join_words undoes that. */
ASSAY_FUNCTION uint32_t assay_high_word(double x)
{
#ifdef __CUDACC__
    return (uint32_t)__double2hiint(x);
#else
    return (uint32_t)(AS_ULONG(x) >> 32);
#endif
}

ASSAY_FUNCTION uint32_t assay_low_word(double x)
{
#ifdef __CUDACC__
    return (uint32_t)__double2loint(x);
#else
    return (uint32_t)AS_ULONG(x);
#endif
}

ASSAY_FUNCTION double assay_join_words(uint32_t high, uint32_t low)
{
#ifdef __CUDACC__
    return __hiloint2double((int)high, (int)low);
#elif ASSAY_NVIDIA
    double x;

    asm("mov.b64 %0, {%1, %2};" : "=d"(x) : "r"(low), "r"(high));
    return x;
#else
    return AS_DOUBLE((uint64_t)high << 32 | low);
#endif
}

/*
 * assay_rsqrt_estimate returns 1 / sqrt(x) to 20 bits or better, for x inside the range of a float.
 * C cannot name such an instruction, so a kernel in C defines its own.
 */
#if ASSAY_NVIDIA
ASSAY_FUNCTION double assay_rsqrt_estimate(double x)
{
    double y;

    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(x));
    return y;
}

/* Returns x * y, rounded towards minus infinity. */
ASSAY_FUNCTION double assay_multiply_down(double x, double y)
{
    asm("mul.rm.f64 %0, %0, %1;" : "+d"(x) : "d"(y));
    return x;
}

/* Returns 1 / x to 20 bits. */
ASSAY_FUNCTION double assay_rcp_estimate_double(double x)
{
    double y;

    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(x));
    return y;
}
#elif defined __OPENCL_VERSION__
ASSAY_FUNCTION double assay_rsqrt_estimate(double x)
{
    return rsqrt((float)x);
}
#endif
#endif

#endif
