/* Which devices of one model are slower than chance explains. doc/screen.md has the rules. */
#ifndef ASSAY_ANALYSIS_SCREEN_OUTLIERS_H
#define ASSAY_ANALYSIS_SCREEN_OUTLIERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ASSAY_MIN_PEERS 5       /* devices, the one that is judged included */
#define ASSAY_SEVERAL_SHARE 0.4 /* of the threshold, that counts in several cases at once */
#define ASSAY_MAX_SEVERAL 7     /* cases that make "several" */

/* One device in one cohort. A device's readings stand together. */
typedef struct {
    uint32_t device, cohort;
    double speed; /* above 0 */
    enum {
        ASSAY_USUAL,
        ASSAY_SLOW_AMONG_SEVERAL,
        ASSAY_SLOW_ALONE
    } found;
} assay_cohort_sample;

/* Of the devices that did the same work. */
typedef struct {
    size_t count;
    double median;
    double sigma;  /* of the speeds' logarithms, without the outliers */
    double cutoff; /* a speed below it is slow by itself; NaN with too few peers */
} assay_cohort_stats;

/* Fills each reading's `found`, and `norms`. `threshold` is the least shortfall, as a fraction. */
void assay_outliers_find(assay_cohort_sample *readings, size_t count, assay_cohort_stats *norms,
                         size_t cohorts, double threshold);

#endif
