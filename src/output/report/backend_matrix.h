/* The matrices that set back ends side by side, at the end of a table and in a report. */
#ifndef ASSAY_OUTPUT_REPORT_BACKEND_MATRIX_H
#define ASSAY_OUTPUT_REPORT_BACKEND_MATRIX_H

#include <jansson.h>
#include <stdio.h>

/*
 * A grid is { title, columns: { key: heading }, rows: { key: { column's key: result } } }. A row's
 * key is its case, revision and parameters, so that rates share a row only if the work was the
 * same. A matrix starts zeroed.
 */
typedef struct {
    json_t *grids; /* one for each piece of hardware, however many back ends reach it */
} assay_matrix;

/* A device comes before its results. Of two results for one cell, the later stays. */
void assay_matrix_device(assay_matrix *matrix, const json_t *device);
void assay_matrix_result(assay_matrix *matrix, const json_t *result, const json_t *device);

/* A cell's share of the best in its row; NaN if it has no rate. */
double assay_matrix_percent(json_t *row, const json_t *cell);

/* Writes nothing unless some hardware was reached in more than one way. */
void assay_matrix_write(const assay_matrix *matrix, FILE *out);

void assay_matrix_free(assay_matrix *matrix);

#endif
