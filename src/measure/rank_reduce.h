/* Reduces values over the ranks of one result: a pair, or the whole team. All ranks take part. */
#pragma once

#include "bench/bench.h"

/* Replaces each value by its ASSAY_MAX_F64 or ASSAY_SUM_F64 over the ranks. */
void assay_ranks_reduce(const assay_plan *plan, double *values, size_t count, assay_reduction how);

/* Returns the lowest of the ranks with the highest score, and puts its bytes in place of ours. */
int assay_ranks_worst(const assay_plan *plan, unsigned score, void *bytes, size_t size);

/* Whether this rank writes a result of the plan. */
bool assay_rank_leads(const assay_plan *plan);
