/* Finds the devices of one model that are slower than chance explains; see doc/screen.md. */
#ifndef ASSAY_ANALYSIS_SCREEN_OUTLIERS_H
#define ASSAY_ANALYSIS_SCREEN_OUTLIERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ASSAY_MIN_COHORT 5      /* devices, the one that is judged included */
#define ASSAY_SEVERAL_SHARE 0.4 /* of the threshold, that counts in several cases at once */
#define ASSAY_MAX_SEVERAL 7     /* cases that make "several" */

/* The speed of one device in one cohort. A device's samples must be adjacent. */
typedef struct {
    uint32_t device, cohort;
    double speed; /* above 0 */
    enum {
        ASSAY_USUAL,
        ASSAY_SLOW_AMONG_SEVERAL,
        ASSAY_SLOW_ALONE
    } found;
    uint32_t result; /* for the caller: which of the device's results the speed is from */
} assay_cohort_sample;

/* The statistics of a cohort: the devices of one model that ran one workload. */
typedef struct {
    size_t count;
    double median;
    double sigma;  /* of the speeds' logarithms, without the outliers */
    double cutoff; /* a speed below it is slow by itself; NaN if the cohort is too small */
} assay_cohort_stats;

/* Fills each sample's `found`, and `stats`. `threshold` is the smallest shortfall that counts. */
void assay_outliers_find(assay_cohort_sample *samples, size_t count, assay_cohort_stats *stats,
                         size_t cohorts, double threshold);

#endif
