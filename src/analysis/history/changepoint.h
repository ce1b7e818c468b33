/* Finds steps and drifts in the rates of successive runs. doc/history.md has the method. */
#pragma once

#include "results/finding_records.h"

enum {
    ASSAY_TREND_LEVEL_RUNS = 3, /* fewer in a row are odd runs, not a level */
    ASSAY_TREND_MIN_RUNS = 2 * ASSAY_TREND_LEVEL_RUNS,
    ASSAY_TREND_MAX_RUNS = 2000 /* the latest; the fit takes quadratic time */
};

typedef struct {
    assay_shift_kind kind; /* LATEST: the last run or two stand apart, which is not yet a step */
    size_t first, last;    /* the runs that brought it; the same for a step */
    size_t doubt;          /* how many runs `first` may be out by */
    double from, to;       /* the fitted values */
} assay_changepoint;

typedef struct {
    assay_changepoint *shifts; /* in order of time; to free() */
    size_t count;
    double noise; /* the relative standard deviation between runs */
} assay_trend;

/*
 * Finds the changepoints of `values`, which are positive and in order of time. `within` is the
 * relative noise within one run, and `threshold` the smallest relative change that counts.
 */
assay_trend assay_trend_of(const double *values, size_t count, double within, double threshold);
