#include "common/stats.h"

#include "common/util.h"

double assay_median(double *values, size_t count)
{
    assay_sort_reals(values, count);
    return values[(count - 1) / 2] / 2 + values[count / 2] / 2;
}

/* The interval misses when fewer than k samples lie on one side: a binomial tail, twice. */
size_t assay_interval_rank(size_t count)
{
    double log_term = -(double)count * M_LN2, tail = exp(log_term);
    size_t k = 0;

    while (tail <= 0.025) {
        k++;
        log_term += log((double)(count - k + 1) / (double)k);
        tail += exp(log_term);
    }
    return k;
}

assay_median_interval assay_summarize(const double *values, size_t count)
{
    double *sorted = memcpy(assay_new(count, sizeof *sorted), values, count * sizeof *sorted);
    size_t rank = assay_interval_rank(count);
    assay_median_interval summary = { .bounded = rank > 0 };

    summary.median = assay_median(sorted, count);
    if (summary.bounded) {
        summary.low = sorted[rank - 1];
        summary.high = sorted[count - rank];
    }
    free(sorted);
    return summary;
}
