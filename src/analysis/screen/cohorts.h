/* Sorts results into cohorts, one for each workload, and finds each cohort's outliers. */
#pragma once

#include "analysis/screen/outliers.h"
#include "analysis/screen/private.h"

/* The cohorts of one model and back end. Start with the first two, and free the arena. */
typedef struct {
    assay_screening *screening;
    const assay_device *example;
    assay_arena arena;
    size_t *numbers; /* of the cohorts, from 1, by the workload's ID */
    ASSAY_LIST(assay_cohort *) records;
    ASSAY_LIST(assay_cohort_sample) samples;
    ASSAY_LIST(const assay_result *) results; /* that the samples were taken from */
    assay_cohort_stats *stats;                /* of each cohort */
} assay_cohorts;

/* Returns the index of the workload's cohort, which is made if it is new. */
size_t assay_cohorts_enter(assay_cohorts *cohorts, const assay_workload *workload);

/* Adds a result that passed. `speed` is its own, or that corrected for what is by design. */
void assay_cohorts_add(assay_cohorts *cohorts, const assay_result *result, double speed,
                       bool starts_device);

/*
 * Fills `stats` and each sample's `slow`, and gives the screening the cohorts' records. A notice
 * says if some have too few `members`, such as "devices".
 */
void assay_cohorts_solve(assay_cohorts *cohorts, const char *members);
