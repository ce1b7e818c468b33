/* One row on one device. Every benchmark is prepared, timed, checked and recorded by this code. */
#ifndef ASSAY_MEASURE_MEASUREMENT_H
#define ASSAY_MEASURE_MEASUREMENT_H

#include "measure/sample.h"

typedef struct {
    assay_job job;
    assay_data data;
    assay_flush flush;
    assay_sampler sampler;
    char name[96];
} assay_measurement;

typedef struct {
    uint64_t passes; /* 0: as many as it takes */
    double warm_up_s;
    const char *dump_folder; /* may be NULL */
    bool traced;             /* the row is to bring its phases */
} assay_measure_opts;

/* The trial must not move, and must be released. */
void assay_measurement_init(assay_measurement *trial, const struct assay_backend *backend,
                            assay_dev *dev, assay_plan *plan, const assay_measure_opts *terms);

/*
 * All that is slow and not to be timed: loading kernels, making inputs and references. It fails on
 * all ranks or on none.
 */
int assay_measurement_prepare(assay_measurement *trial, assay_err *err);

/* A rank that fails here leaves the others waiting for it. */
int assay_measurement_time(assay_measurement *trial, assay_err *err);

/* Checks the work that was timed, and gives its row, whatever the status. */
json_t *assay_measurement_validate(assay_measurement *trial);

/* Both, for a rank alone. */
json_t *assay_measurement_run(assay_measurement *trial);

/* Adds ASSAY_ROW_TIMES to the trial's row, and returns that. */
json_t *assay_measurement_add_spans(const assay_measurement *trial, json_t *row);

void assay_measurement_release(assay_measurement *trial);

#endif
