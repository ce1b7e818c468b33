/* Finds the devices of one model that are slower than chance explains; see doc/screen.md. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ASSAY_MIN_COHORT 5      /* devices, the one that is judged included */
#define ASSAY_SEVERAL_SHARE 0.4 /* of the threshold, that counts in several cases at once */
#define ASSAY_MAX_SEVERAL 7     /* cases that make "several" */
#define ASSAY_GROSS_SHARE 0.75  /* of the usual speed: no noise explains less than this */

/* One device's speed in one cohort. It is small, as a fleet has millions. */
typedef struct {
    double speed; /* above 0 */
    uint32_t cohort;
    bool starts_device; /* it is the first of its device's samples, which must be adjacent */
    bool slow;          /* by itself, or as one of several */
} assay_cohort_sample;

/* The statistics of a cohort: the devices of one model that ran one workload. */
typedef struct {
    size_t count;
    double median;
    double sigma;  /* of the speeds' logarithms, without the outliers */
    double cutoff; /* a speed below it is slow by itself; NaN if the cohort is too small */
} assay_cohort_stats;

/* Fills each sample's `slow`, and `stats`. `threshold` is the smallest shortfall that counts. */
void assay_outliers_find(assay_cohort_sample *samples, size_t count, assay_cohort_stats *stats,
                         size_t cohorts, double threshold);
