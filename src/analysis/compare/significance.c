#include "analysis/compare/significance.h"

#include <math.h>
#include <stdbool.h>

#define Z_95 1.96
#define FALSE_ALARMS 0.01 /* of comparisons in which nothing changed */
#define FEW_SAMPLES 0.02  /* the deviation of a median that has no interval */
#define RESTLESS 1.5      /* runs differ by this many times what their samples would suggest */

/* The number of deviations that a normal variable passes with this chance. */
static double quantile(double chance)
{
    double low = 0, high = 10;

    while (high - low > 1e-3)
        *(erfc((low + high) / 2 / sqrt(2)) / 2 > chance ? &low : &high) = (low + high) / 2;
    return high;
}

static double deviation(assay_estimate estimate)
{
    double width = fabs(log(estimate.high / estimate.low));

    return isfinite(width) ? width / (2 * Z_95) : FEW_SAMPLES;
}

assay_significance assay_significance_of(assay_estimate a, assay_estimate b, double noise,
                                         double threshold, size_t comparisons)
{
    double step = log(b.median / a.median), within = hypot(deviation(a), deviation(b));
    double sigma = hypot(RESTLESS * within, sqrt(2) * noise);
    assay_significance found = { ASSAY_CHANGE_UNDECIDED, expm1(step), expm1(step - Z_95 * sigma),
                                 expm1(step + Z_95 * sigma) };
    bool counts = fabs(found.change) >= threshold * (1 - 1e-9);

    if (counts && fabs(step) > sigma * quantile(FALSE_ALARMS / 2 / (double)comparisons))
        found.verdict = step > 0 ? ASSAY_CHANGE_FASTER : ASSAY_CHANGE_SLOWER;
    else if (step == 0 || fabs(found.change) + Z_95 * within < threshold)
        found.verdict = ASSAY_CHANGE_SAME;
    return found;
}
