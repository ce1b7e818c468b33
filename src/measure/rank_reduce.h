/* Joins what the ranks of one row found: the whole team, or a pair. All of the team call these. */
#ifndef ASSAY_MEASURE_RANK_REDUCE_H
#define ASSAY_MEASURE_RANK_REDUCE_H

#include "bench/bench.h"

/* Each value becomes the largest of the ranks', or their sum. */
void assay_ranks_max(const assay_plan *plan, double *values, size_t count);
void assay_ranks_sum(const assay_plan *plan, double *values, size_t count);

/* Gives the lowest of the ranks with the highest score, and puts its bytes in place of ours. */
int assay_ranks_worst(const assay_plan *plan, unsigned score, void *bytes, size_t size);

/* Whether this rank writes a row of the plan. */
bool assay_rank_leads(const assay_plan *plan);

#endif
