/* Charts, as SVG for a page styled by to_html.css. Undrawable values are left out. */
#pragma once

#include <stddef.h>
#include <stdio.h>

/* A chart has as many series as colours and shapes tell apart, and four guide lines. */
#define ASSAY_MAX_SERIES 44

typedef enum {
    ASSAY_SCALE_FROM_ZERO,
    ASSAY_SCALE_LINEAR,
    ASSAY_SCALE_LOG,
    ASSAY_SCALE_COUNT, /* logarithmic, marked as 4Ki and 64Mi */
    ASSAY_SCALE_TIME   /* seconds since 1970 */
} assay_scale;

typedef enum {
    ASSAY_STROKE_CURVE, /* coloured points, joined */
    ASSAY_STROKE_DOTS,  /* coloured points */
    ASSAY_STROKE_SOLID, /* a grey line, named at its end */
    ASSAY_STROKE_DASHED,
    ASSAY_STROKE_MARK /* an upright line through the first point */
} assay_stroke;

typedef struct {
    double x, y;
} assay_chart_point;

typedef struct {
    const char *name;
    assay_stroke stroke;
    assay_chart_point *points;
    size_t count;
} assay_chart_line;

typedef struct {
    const char *title, *x_title, *y_title;
    assay_scale x_scale, y_scale;
    assay_chart_line series[ASSAY_MAX_SERIES];
    size_t count;
} assay_chart;

/* Starts a series. Returns NULL, which assay_series_add takes too, if the chart is full. */
assay_chart_line *assay_chart_series(assay_chart *chart, const char *name, assay_stroke stroke);
void assay_series_add(assay_chart_line *series, double x, double y);
void assay_chart_write(const assay_chart *chart, FILE *out);
void assay_chart_free(assay_chart *chart);
