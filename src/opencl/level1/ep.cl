#include "opencl/kernel.clh"

#if ASSAY_FP64
#include "kernels/level1/ep_math.h"

DEFINE_GROUP_SUM(group_sum, double, ASSAY_GROUP)

/* Tallies a batch of `pairs`. `counts` has a column for each thread, so no two share a bank. */
ALWAYS_INLINE void tally(double *state, int pairs, __local const double2 *table, double *sums,
                         __local uint *counts)
{
#pragma unroll
    for (int k = 0; k < pairs; k++) {
        ep_pair pair = ep_draw(state, k, pairs);
        double2 row = table[ep_table_row(pair)];
        uint bytes = ep_tally(pair, row.x, row.y, sums, 4 * ASSAY_GROUP, 4 * LOCAL_ID);
        __local uint *count = (__local uint *)((__local char *)counts + bytes);

        /* No other thread shares the count: on a GPU an atomic is one instruction, ++ three. */
        if (ASSAY_CPU)
            ++*count;
        else
            atomic_add(count, 1u);
    }
}

/* Many more groups than run at once: short ones leave no unit idle at the end. */
ASSAY_KERNEL(ep_fp64, ASSAY_GROUP, ASSAY_CPU ? 16 : 60, 128 * ASSAY_GROUP)
(__global double *partials, __global const double2 *rows, ulong first, ulong pairs)
{
    __local double2 table[EP_TABLE_ROWS];
    __local uint counts[EP_BINS * ASSAY_GROUP];
    __local double scratch[ASSAY_GROUP];
    __local uint *column = counts + get_local_id(0);
    ulong start = pairs * get_global_id(0) / get_global_size(0);
    uint mine = (uint)(pairs * (get_global_id(0) + 1) / get_global_size(0) - start);
    double state = ep_start(first + start), sums[EP_Q] = { 0 };

    for (uint i = get_local_id(0); i < EP_TABLE_ROWS; i += ASSAY_GROUP)
        table[i] = rows[i];
    for (int l = 0; l < EP_BINS; l++)
        column[l * ASSAY_GROUP] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll 2
    for (uint i = 0; i < mine / EP_BATCH; i++)
        tally(&state, EP_BATCH, table, sums, counts);
#pragma unroll 1
    for (uint i = 0; i < mine % EP_BATCH; i++)
        tally(&state, 1, table, sums, counts);

#pragma unroll
    for (int i = 0; i < EP_TOTALS; i++) {
        double sum = group_sum(i < EP_Q ? sums[i] : column[(i - EP_Q) * ASSAY_GROUP], scratch);

        if (get_local_id(0) == 0)
            partials[i * get_num_groups(0) + get_group_id(0)] = sum;
    }
}

/* A group for each total. */
ASSAY_KERNEL(ep_fp64_finish, ASSAY_GROUP, 0, 1)
(__global double *totals, __global const double *partials, uint groups, uint onto_earlier)
{
    __local double scratch[ASSAY_GROUP];
    __global double *total = totals + get_group_id(0);
    double sum = 0;

    for (uint i = get_local_id(0); i < groups; i += ASSAY_GROUP)
        sum += partials[get_group_id(0) * groups + i];
    sum = group_sum(sum, scratch);
    if (get_local_id(0) == 0)
        *total = onto_earlier ? *total + sum : sum;
}
#endif
