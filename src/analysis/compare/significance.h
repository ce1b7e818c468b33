/* Decides whether a rate has changed, on one device or over many. doc/compare.md has the rules. */
#pragma once

#include "results/finding_records.h"

/* The standard deviations of a rate's logarithm from run to run, beyond what its samples show. */
#define ASSAY_NOISE_GPU 0.003
#define ASSAY_NOISE_HOST 0.02   /* a CPU, or whatever the host's clock times */
#define ASSAY_NOISE_CAPPED 0.02 /* gemm, while the GPU's clock hunts about its power cap */
#define ASSAY_NOISE_BUS 0.03
#define ASSAY_NOISE_COMMON 0.003 /* that all devices of a run share, so pooling leaves it */

/* An estimate of a speed: higher is faster. Its bounds are NaN if there were too few samples. */
typedef struct {
    double median, low, high;
} assay_estimate;

typedef struct {
    assay_change_verdict verdict; /* faster, slower, same or undecided */
    double change, low, high;     /* B over A, less 1, and its bounds at 95% */
} assay_significance;

/* Tests one change. `comparisons` is how many such tests share the allowance for false alarms. */
assay_significance assay_significance_of(assay_estimate a, assay_estimate b, double noise,
                                         double threshold, size_t comparisons);

/* The scatter of a rate over the runs of each side, about that side's mean. It starts zeroed. */
typedef struct {
    double squares;
    size_t degrees; /* of freedom */
} assay_run_spread;

/* Adds the logarithms of one side's speeds to the spread. */
void assay_run_spread_add(assay_run_spread *spread, const double *logs, size_t count);

/* Returns the noise between runs that the spread shows, which is `assumed` if it has no runs. */
double assay_noise_between_runs(assay_run_spread spread, double assumed);

/* One device's speeds in A and B. assay_test_pool sets the last three members. */
typedef struct {
    assay_estimate a, b;
    double noise;
    const char *host;
    assay_significance found;
    bool shares_loss; /* the pool is slower, and this device and its host are part of that */
    bool stands_out;  /* it is slower by itself, and the pool's loss does not explain that */
} assay_paired_rate;

/* The rates of one workload on all paired devices of one model. */
typedef struct {
    ASSAY_LIST(assay_paired_rate) rates; /* one at least */
    bool bound_by_host;                  /* so the devices of a host share their noise */
    assay_run_spread spread;             /* of the mean over the devices */
} assay_rate_pool;

/*
 * Raises the noise of the pools' rates where their devices scatter more than assumed in most of the
 * pools, which are of one model. A few devices say little of that in one case, and much in many.
 */
void assay_share_noise(assay_rate_pool *const *pools, size_t count);

/* What all the tests of one comparison have in common. */
typedef struct {
    double threshold;
    size_t rates, pools; /* how many are tested; a single rate is no pool */
} assay_test_plan;

/* Tests each rate of the pool, and returns the median change over all of them. */
assay_significance assay_test_pool(assay_rate_pool *pool, assay_test_plan plan);
