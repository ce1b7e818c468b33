/* Decides whether a rate has changed between two runs. doc/compare.md has the rules. */
#pragma once

#include "results/finding_records.h"

/* The standard deviations of a rate's logarithm from run to run, beyond what its samples show. */
#define ASSAY_NOISE_GPU 0.003
#define ASSAY_NOISE_HOST 0.02   /* a CPU, or whatever the host's clock times */
#define ASSAY_NOISE_CAPPED 0.02 /* gemm, while the GPU's clock hunts about its power cap */
#define ASSAY_NOISE_BUS 0.03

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
