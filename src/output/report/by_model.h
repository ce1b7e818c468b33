/* Results sorted by the model of their device, and within that by the work that was done. */
#ifndef ASSAY_OUTPUT_REPORT_BY_MODEL_H
#define ASSAY_OUTPUT_REPORT_BY_MODEL_H

#include "output/report/collect.h"

/*
 * A new object of { title, device, subjects, groups, sweeps }, where `device` is the first one.
 * `groups` is an object of arrays of results that did the same work. `sweeps` is an object of
 * arrays of groups that differ in their length alone, by rising length.
 */
json_t *assay_models_make(const assay_dossier *dossier);

/*
 * A new array of { device, head, runs, results }: the model's subjects, with those of one device
 * joined for as long as it is described alike and repeats no work. `head` is of the first of
 * `runs`.
 */
json_t *assay_model_sheets(const json_t *model);

/* The `length` or `bytes` among a result's parameters; 0 if it has neither. */
double assay_length_of(const json_t *result);

/* Whether the result is a point of one of its model's sweeps, and not the last. */
bool assay_is_inside_sweep(const json_t *model, const json_t *result);

/* Of the results in a group that have a rate. Without any, `count` is 0 and `median` NaN. */
typedef struct {
    size_t count, failed;
    double median, limit;
    double least, most;
    const json_t *worst;
} assay_group_stats;

assay_group_stats assay_group_stats_of(const json_t *group);

#endif
