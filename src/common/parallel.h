/*
 * Keeps making inputs and checking outputs cheap: loops are shared out over the host's cores, and
 * compiled for its widest vectors.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/*
 * Marks a function whose loops are worth compiling for AVX2 and AVX-512 too; the loader picks one.
 * All give the same bits. Only what is inlined into the function gains.
 */
#if !defined(__x86_64__) || !defined(__GLIBC__) || !defined(__OPTIMIZE__) || defined(__clang__) || \
    defined(__NVCOMPILER)
#define ASSAY_VECTORIZED
#elif __GNUC__ >= 12
#define ASSAY_VECTORIZED                                                                           \
    __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define ASSAY_VECTORIZED __attribute__((target_clones("avx512f", "avx2", "default")))
#endif

/* Goes before a loop in which no turn reads or writes what another one writes. */
#if defined(__GNUC__) && !defined(__clang__) && !defined(__NVCOMPILER)
#define ASSAY_INDEPENDENT_TURNS _Pragma("GCC ivdep")
#else
#define ASSAY_INDEPENDENT_TURNS
#endif

/* Starts a function that such loops call. */
#define ASSAY_IN_LOOP static inline __attribute__((always_inline))

typedef void assay_loop_body(void *context, uint64_t first, uint64_t count);

/*
 * Calls `body` on disjoint ranges that cover [0, count), and returns when all are done. A range
 * has at least `grain` items unless it is the only one.
 */
void assay_parallel_for(uint64_t count, uint64_t grain, assay_loop_body *body, void *context);

/* A loop that is under way. Its members are parallel.c's. */
typedef struct assay_loop {
    assay_loop_body *body;
    void *context;
    uint64_t count, ranges, taken;
    unsigned helpers, max_helpers;
    struct assay_loop *older;
} assay_loop;

/* These are assay_parallel_for in two halves. Other threads work on the loop between the calls. */
void assay_parallel_start(assay_loop *loop, uint64_t count, uint64_t grain, assay_loop_body *body,
                          void *context);
void assay_parallel_finish(assay_loop *loop);

/* Returns how many cores the process may use, by its affinity and its cgroup's quota. */
unsigned assay_parallel_cores(void);

/* Gives the calling thread's later loops at most so many threads, itself included. */
void assay_parallel_limit(unsigned threads);

/* Multiplies the calling thread's limit, for work that it does on behalf of several workers. */
void assay_parallel_widen(unsigned factor);

/* Sets all limits aside, also those of loops that are under way, or restores them. */
void assay_parallel_lift_limits(bool lifted);

/*
 * Keeps later loops on the cores that this thread may use now, even once it is bound to one of
 * them, as OpenMP binds it.
 */
void assay_parallel_keep_cores(void);
