#include <stdatomic.h>

#include "openmp/kernel.h"

enum {
    RUN = 16384 / VECTOR_BYTES /* vectors in each of the runs that are read side by side */
};

/*
 * Each group leaves its sum as a double, and the last to take a ticket adds those up in order.
 * That saves a second parallel region.
 */
static bool finish(assay_group_index my, double mine, double *partials, atomic_uint *tickets,
                   double *sum)
{
    partials[my.group] = mine;
    if (atomic_fetch_add(tickets, 1) + 1 < my.groups)
        return false;
    *tickets = 0;
    *sum = 0;
    for (uint64_t group = 0; group < my.groups; group++)
        *sum += partials[group];
    return true;
}

#define LANES_OF(T) (VECTOR_BYTES / sizeof(T))

/* NOLINTBEGIN(bugprone-macro-parentheses): T and V are types */
#define REDUCTION_KERNEL(name, T, V)                                                               \
    ASSAY_FUNCTION double name##_of(const T *in, uint64_t count, uint64_t run)                     \
    {                                                                                              \
        const V *from = (const V *)in;                                                             \
        uint64_t vectors = count / LANES_OF(T), done = 0;                                          \
        V sums[READ_RUNS] = { 0 };                                                                 \
        double sum = 0;                                                                            \
                                                                                                   \
        for (; done + READ_RUNS * run <= vectors; done += READ_RUNS * run) {                       \
            for (uint64_t i = done; i < done + run; i += 2) {                                      \
                UNROLL                                                                             \
                for (size_t k = 0; k < READ_RUNS; k++)                                             \
                    sums[k] += from[k * run + i] + from[k * run + i + 1];                          \
            }                                                                                      \
        }                                                                                          \
        for (; done < vectors; done++)                                                             \
            sums[0] += from[done];                                                                 \
        UNROLL                                                                                     \
        for (int k = 1; k < READ_RUNS; k++)                                                        \
            sums[0] += sums[k];                                                                    \
        UNROLL                                                                                     \
        for (size_t lane = 0; lane < LANES_OF(T); lane++)                                          \
            sum += (double)sums[0][lane];                                                          \
        for (uint64_t i = vectors * LANES_OF(T); i < count; i++)                                   \
            sum += (double)in[i];                                                                  \
        return sum;                                                                                \
    }                                                                                              \
                                                                                                   \
    ASSAY_KERNEL(name, 1, 1, CHUNK_TILE, (T *, out), (double *, partials),                         \
                 (atomic_uint *, tickets), (const T *, in), (uint64_t, length))                    \
    {                                                                                              \
        double sum = 0;                                                                            \
                                                                                                   \
        FOR_EACH_CHUNK (chunk, my, length)                                                         \
            sum += needs_help_to_stream()                                                          \
                       ? name##_of(in + chunk.first, chunk.end - chunk.first, RUN)                 \
                       : name##_of(in + chunk.first, chunk.end - chunk.first, 2);                  \
        if (finish(my, sum, partials, tickets, &sum))                                              \
            *out = (T)sum;                                                                         \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

REDUCTION_KERNEL(reduction_fp32, float, vf32)
REDUCTION_KERNEL(reduction_fp64, double, vf64)
