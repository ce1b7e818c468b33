/*
 * What every kernel file starts from: the directives of OpenACC or of OpenMP, under common names.
 *
 * A kernel is a loop over groups, with a loop over lanes inside it. On a GPU a group is a warp.
 * LAUNCH(arguments, statement) runs the statement for each `group` below `arguments.groups`.
 *
 * The arguments are a variable that is RESIDENT on the device, and a kernel names no other of the
 * host's. For a region that maps anything, even a number, GCC's runtime allocates device memory at
 * every launch, and under OpenMP it then frees and allocates the stacks of all the warps too.
 */
#pragma once

#include <math.h>
#include <stdbool.h>

#include "common/backend/c_kernel.h"
#include "common/util.h"

#if defined __GNUC__ && !defined __clang__ && !defined __NVCOMPILER
#define BY_GCC 1
#else
#define BY_GCC 0
#endif

#define LANES 32
#define WORKERS 4 /* groups in a gang */

#define DIRECTIVE(...) EXPANDED_DIRECTIVE(__VA_ARGS__)
#define EXPANDED_DIRECTIVE(...) _Pragma(#__VA_ARGS__)

#define GROUP_LOOP(arguments) for (uint64_t group = 0; group < (arguments).groups; group++)

#ifdef _OPENACC

#include <openacc.h>

#define ROUTINE(level) DIRECTIVE(acc routine level)
#define RESIDENT(variable) DIRECTIVE(acc declare create(variable))
#define ACROSS_LANES(...) DIRECTIVE(acc loop vector __VA_ARGS__)

/* With fewer gangs each would take a run of groups, and memory would not be swept in order. */
#define GANGS(groups) ((int)assay_min(assay_divide_up(groups, WORKERS), 1u << 30))

/* GCC drops a RESIDENT variable from an `update` directive, without a word. */
#define LAUNCH(arguments, ...)                                                                     \
    do {                                                                                           \
        acc_update_device(&(arguments), sizeof(arguments));                                        \
        DIRECTIVE(acc parallel loop gang worker num_gangs(GANGS((arguments).groups))               \
                      num_workers(WORKERS) vector_length(LANES))                                   \
        GROUP_LOOP(arguments)                                                                      \
        {                                                                                          \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
    } while (0)

#else

#include <omp.h>

#include "directives/private.h"

#define ROUTINE(level) /* OpenMP finds the functions that a region calls */
#define RESIDENT(variable) DIRECTIVE(omp declare target(variable))

/*
 * GCC makes a warp of each thread, and only `simd` reaches its lanes. Every team calls the GPU's
 * malloc, in turn, if it meets `parallel` or if `thread_limit` is on `teams` and not on `target`.
 * Other compilers make a lane of each thread.
 */
#if !ASSAY_OFFLOADS
#define TARGET DIRECTIVE(omp target)
#define TEAM_SIZE
#ifdef __clang__
#define ACROSS_LANES(...) /* it warns of each `simd` loop that it cannot vectorise */
#else
#define ACROSS_LANES(...) DIRECTIVE(omp simd __VA_ARGS__)
#endif
#elif BY_GCC
#define TARGET DIRECTIVE(omp target thread_limit(1))
#define TEAM_SIZE num_teams(1 : assay_runtime_max_teams)
#define ACROSS_LANES(...) DIRECTIVE(omp simd __VA_ARGS__)
#else
#define TARGET DIRECTIVE(omp target)
#define TEAM_SIZE thread_limit(LANES)
#define ACROSS_LANES(...) DIRECTIVE(omp parallel for __VA_ARGS__)
#endif

/* On the host, teams would run one after another. */
#define LAUNCH(arguments, ...)                                                                     \
    do {                                                                                           \
        if (omp_get_default_device() == omp_get_initial_device() && omp_get_max_threads() > 1) {   \
            DIRECTIVE(omp parallel for schedule(static, 16))                                       \
            GROUP_LOOP(arguments)                                                                  \
            {                                                                                      \
                __VA_ARGS__;                                                                       \
            }                                                                                      \
        } else {                                                                                   \
            DIRECTIVE(omp target update to(arguments))                                             \
            TARGET                                                                                 \
            DIRECTIVE(omp teams distribute TEAM_SIZE dist_schedule(static, 1))                     \
            GROUP_LOOP(arguments)                                                                  \
            {                                                                                      \
                __VA_ARGS__;                                                                       \
            }                                                                                      \
        }                                                                                          \
    } while (0)

#endif

#define ASSAY_FUNCTION ROUTINE(seq) static inline __attribute__((always_inline))
#define GROUP_FUNCTION ROUTINE(vector) static inline __attribute__((always_inline))

/* A lane needs many loads in flight. GCC does not unroll unasked, nor move a load above a store. */
#if !BY_GCC
#define UNROLL
#endif
#include "kernels/portable.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): `index` is being declared, and clauses follow `count` */
#define FOR_LANES(index, count, ...)                                                               \
    ACROSS_LANES(__VA_ARGS__) for (uint32_t index = 0; index < (count); index++)
#define FOR_UNROLLED(index, count) UNROLL for (uint64_t index = 0; index < (count); index++)
/* NOLINTEND(bugprone-macro-parentheses) */

/*
 * Calls function(group, lane) for every lane. In the loop of a GROUP_FUNCTION, GCC 12 crashes on
 * inlining a function that has arrays or structures.
 */
#define LAUNCH_LANES(arguments, function)                                                          \
    LAUNCH(arguments, FOR_LANES (lane, LANES, ) function(group, lane))

/*
 * `wide` is the widest load or store. Only `volatile` stops GCC from splitting it; to other
 * compilers that means uncached.
 */
typedef uint64_t wide __attribute__((vector_size(16), may_alias));

ASSAY_FUNCTION wide load_wide(const void *array, uint64_t index)
{
#if BY_GCC
    return ((const volatile wide *)array)[index];
#else
    return ((const wide *)array)[index];
#endif
}

ASSAY_FUNCTION void store_wide(void *address, wide value)
{
#if BY_GCC
    *(volatile wide *)address = value;
#else
    *(wide *)address = value;
#endif
}
