/* A query that sorts the results of some runs by their device's model, and then by workload. */
#pragma once

#include "output/report/document.h"

/* A result set holds the results of one workload on one model, and their statistics. */
typedef struct {
    const assay_workload *workload;
    ASSAY_LIST(const assay_result *) results;
    size_t passed, failed;
    size_t rated; /* results that have a median. Without any, the figures are NaN */
    double median, peak, min, max;
    const assay_result *worst; /* NULL if none is rated */
    double length;             /* the workload's `length` or `bytes`; 0 if it has neither */
    bool inside_sweep;         /* it is a point of a sweep, and not the longest */
} assay_result_set;

/* A sweep is the sets whose workloads differ in their length alone, from short to long. */
typedef ASSAY_LIST(assay_result_set *) assay_sweep;

/* A model here is one model of device, reached through one back end. */
typedef struct {
    const char *title;
    ASSAY_LIST(const assay_device_run *) device_runs; /* never empty */
    ASSAY_MAP(assay_result_set) sets;                 /* by their workload's key */
    ASSAY_LIST(const assay_sweep *) sweeps;
} assay_model_results;

typedef ASSAY_MAP(assay_model_results) assay_model_map;

/* Returns the models by their titles. They point into the runs' database. */
assay_model_map assay_results_by_model(assay_arena *arena, const assay_run_list *runs);

/* Returns the name of the parameter that a sweep of this workload would vary. */
const char *assay_length_param(const assay_workload *workload);
