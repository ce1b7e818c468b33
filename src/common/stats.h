/* The median, and how well the samples pin it down. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    double median;
    double low, high; /* enclose the true median with a probability of 95% or more */
    bool bounded;     /* false below six samples, where no interval reaches that */
} assay_median_interval;

/* Sorts the values, of which there must be at least one, and returns their median. */
double assay_median(double *values, size_t count);

/* Returns the largest k for which ranks k and count + 1 - k, from 1, make a 95% interval; or 0. */
size_t assay_interval_rank(size_t count);

assay_median_interval assay_summarize(const double *values, size_t count);
