#include "cuda/kernel.cuh"

#include "kernels/level1/ep_math.h"

enum {
    GROUP = 256,
    FINISH_GROUP = 128
};

/* Tallies a batch of pairs. `counts` has a column for each thread, so no two share a bank. */
template <int PAIRS>
ASSAY_FUNCTION void tally(double *state, const double2 *table, double *sums, uint32_t *counts)
{
#pragma unroll
    for (int k = 0; k < PAIRS; k++) {
        ep_pair pair = ep_draw(state, k, PAIRS);
        double2 row = table[ep_table_row(pair)];
        uint32_t bytes = ep_tally(pair, row.x, row.y, sums, 4 * GROUP, 4 * threadIdx.x);

        /* No other thread shares the count: an atomic is one instruction where += is three. */
        atomicAdd((uint32_t *)((char *)counts + bytes), 1u);
    }
}

/*
 * There are many more groups than run at once: short ones leave no SM idle at the end. The bound is
 * the issue of instructions, in which one on doubles takes two turns. Allowing for only four groups
 * on an SM leaves registers for the constants.
 */
ASSAY_SHAPED(ep_fp64, (GROUP, 4), GROUP, 60, 128 * GROUP)
(double *partials, const double2 *rows, uint64_t first, uint64_t pairs)
{
    __shared__ double2 table[EP_TABLE_ROWS];
    __shared__ uint32_t counts[EP_BINS][GROUP];
    uint64_t threads = gridDim.x * GROUP, me = blockIdx.x * GROUP + threadIdx.x;
    uint64_t start = pairs * me / threads;
    uint32_t mine = (uint32_t)(pairs * (me + 1) / threads - start);
    double state = ep_start(first + start), sums[EP_Q] = {};

    for (int i = threadIdx.x; i < EP_TABLE_ROWS; i += GROUP)
        table[i] = rows[i];
    for (int l = 0; l < EP_BINS; l++)
        counts[l][threadIdx.x] = 0;
    __syncthreads();

    UNROLL_BY(2)
    for (; mine >= EP_BATCH; mine -= EP_BATCH)
        tally<EP_BATCH>(&state, table, sums, counts[0]);
    NO_UNROLL
    for (; mine; mine--)
        tally<1>(&state, table, sums, counts[0]);

#pragma unroll
    for (int i = 0; i < EP_TOTALS; i++) {
        double sum = group_sum<GROUP>(i < EP_Q ? sums[i] : counts[i - EP_Q][threadIdx.x]);

        if (threadIdx.x == 0)
            partials[i * gridDim.x + blockIdx.x] = sum;
    }
}

/* A group for each total. */
ASSAY_KERNEL(ep_fp64_finish, FINISH_GROUP, 0, 1)
(double *totals, const double *partials, uint32_t groups, uint32_t onto_earlier)
{
    double sum = 0;

    for (uint32_t i = threadIdx.x; i < groups; i += FINISH_GROUP)
        sum += partials[blockIdx.x * groups + i];
    sum = group_sum<FINISH_GROUP>(sum);
    if (threadIdx.x == 0)
        totals[blockIdx.x] = onto_earlier ? totals[blockIdx.x] + sum : sum;
}
