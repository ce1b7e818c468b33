/* A result's samples as SHOC would give them: under its names, in its units. */
#ifndef ASSAY_OUTPUT_SHOC_METRICS_H
#define ASSAY_OUTPUT_SHOC_METRICS_H

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    char *name, *atts, *unit;
    double *trials;
    size_t count; /* 0 unless the result passed */
} assay_shoc_figure;

typedef void assay_shoc_taker(void *context, const json_t *result, const assay_shoc_figure *figure);

/* Gives each of the result's figures; and one under its own name, unless SHOC's say as much. */
void assay_shoc_figures(const json_t *result, const json_t *device, assay_shoc_taker *take,
                        void *context);

/* In the order of the table's columns. */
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

/* All NaN if there are no values. */
assay_shoc_summary assay_shoc_summarize(const double *values, size_t count);

#endif
