/* What the parts of assay screen share. */
#pragma once

#include "analysis/screen/screen.h"

/* A device through one back end, and what is wrong with it. */
typedef struct {
    const assay_fleet_device *state; /* its results are the current ones, sorted by workload */
    const assay_device *record;      /* of its latest run */
    assay_issues issues;
    double shortfall;
    bool judged; /* its speed was held against its model's, or against a requirement */
} assay_screened_device;

/* The state of one screening. */
typedef struct {
    const assay_fleet *fleet;
    double threshold;
    assay_findings *findings;
    assay_arena scratch;
    ASSAY_LIST(assay_screened_device) devices; /* without those that were replaced */
    ASSAY_LIST(assay_cohort *) cohorts;        /* in the findings' arena */
} assay_screening;

/* Adds an issue, about a workload unless that is NULL. The pointer holds until the next one. */
assay_issue *assay_add_issue(assay_screening *screening, assay_screened_device *device,
                             assay_issue_kind kind, const assay_workload *workload,
                             const char *text);

/* Adds the issue of a result slower than `expected`, which `what` names. `hint` may be empty. */
void assay_add_slow_issue(assay_screening *screening, assay_screened_device *device,
                          assay_issue_kind kind, const assay_device_result *result, double expected,
                          const char *what, const char *hint);

/*
 * A device's results of one workload: those that passed, the unsupported, and then the failed. It
 * has several if they are links, or if ranks share it.
 */
typedef struct {
    const assay_device_result *items;
    size_t count;
    /* The median of those that passed, or NULL. So a slow node does not take its partners along. */
    const assay_device_result *median;
} assay_result_group;

/* Moves a group, which starts zeroed, on to the device's next workload. Returns false at the end.
 */
bool assay_next_result_group(const assay_screened_device *device, assay_result_group *group);

/* Holds each device against the others of its model and back end, and lists the cohorts. */
void assay_screen_cohorts(assay_screening *screening);

void assay_screen_requirements(assay_screening *screening, const assay_requirements *requirements);
