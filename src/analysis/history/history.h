/* assay history: each device's results over time, and when they changed. */
#ifndef ASSAY_ANALYSIS_HISTORY_HISTORY_H
#define ASSAY_ANALYSIS_HISTORY_HISTORY_H

#include "analysis/findings.h"

typedef struct {
    char *const *paths; /* none for the saved runs */
    size_t path_count;
    char *const *devices; /* UUIDs or their starts, hosts, PCI addresses or names; none for all */
    size_t device_count;
    char *const *cases; /* globs of BENCHMARK or BENCHMARK/CASE; none for all */
    size_t case_count;
    double threshold;
} assay_history_query;

/* The error is ABSENT if there is no such run, device or row, or the build lacks SQLite. */
int assay_history(const assay_history_query *inquiry, assay_findings_list *list, assay_err *err);

#endif
