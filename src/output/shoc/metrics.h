/* A result's samples as SHOC would report them: under its names, and in its units. */
#pragma once

#include "results/record.h"

typedef struct {
    const char *name, *atts, *unit; /* interned, or literals */
    assay_reals trials;             /* empty unless the result passed */
} assay_shoc_metric;

typedef ASSAY_LIST(assay_shoc_metric) assay_shoc_metrics;

/* Returns SHOC's metrics of a result, and one under its own name unless those say as much. */
assay_shoc_metrics assay_shoc_metrics_of(assay_arena *arena, const assay_result *result,
                                         const assay_device *device);

/* SHOC's statistics, in the order of its table's columns. */
enum {
    ASSAY_SHOC_MEDIAN,
    ASSAY_SHOC_MEAN,
    ASSAY_SHOC_STDDEV, /* of the population */
    ASSAY_SHOC_MIN,
    ASSAY_SHOC_MAX,
    ASSAY_SHOC_STATISTICS
};

typedef struct {
    double of[ASSAY_SHOC_STATISTICS];
    double quartiles[2]; /* the first and the third */
} assay_shoc_summary;

/* Returns SHOC's statistics of the values, which are all NaN if there are none. */
assay_shoc_summary assay_shoc_summarize(const double *values, size_t count);
