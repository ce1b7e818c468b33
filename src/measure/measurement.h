/* Measures one result on one device. This code prepares, times and checks every benchmark. */
#pragma once

#include "measure/sample.h"
#include "results/field.h"

/* Makes a result record from samples and checks, or from an error. */

/*
 * A result as it comes from a worker, with what the supervisor needs of its measurement and does
 * not store in it. The result has no `run`, `rank`, `time` or `device` yet.
 */
typedef struct {
    assay_result result;
    double busy_s;          /* when the warm-up began */
    double from_s, until_s; /* the sensors' readings between these times belong to its samples */
    assay_spans spans;      /* only for --trace */
    assay_finds finds;      /* only of a burn */

    /* The supervisor sets the first two. Its callback sets the third to have it measured again. */
    bool may_repeat, is_repeat, wants_repeat;
} assay_result_msg;
extern const assay_fields assay_result_msg_fields;

/* Returns UNSUPPORTED or ERROR, according to the error's kind. */
assay_status assay_status_of_error(const assay_err *err);

/* Makes a result that has no rate, with the error's text, culprit and remedy. */
assay_result_msg *assay_make_failed_result(assay_arena *arena, const assay_plan *plan,
                                           assay_status status, const assay_err *why);

/* Makes a failed result whose status is that of assay_status_of_error. */
assay_result_msg *assay_make_error_result(assay_arena *arena, const assay_plan *plan,
                                          const assay_err *err);

/*
 * Makes the result of a job that was sampled and checked, in the arena of its data. It has a rate
 * if all was well. All ranks call this.
 */
assay_result_msg *assay_make_result(const assay_sampler *sampler);

/*
 * The struct points into itself: do not copy it. assay_measurement_release frees it, and with it
 * the results that it has returned.
 */
typedef struct {
    assay_job job;
    assay_buffers buffers;
    assay_staging own_staging;
    assay_flush flush;
    assay_sampler sampler;
} assay_measurement;

typedef struct {
    uint64_t passes; /* 0: as many as it takes */
    double warm_up_s;
    const char *dump_directory; /* may be NULL */
    bool traced;                /* the result is to come with its spans */
    assay_sharers sharers;
    assay_staging *staging; /* that the caller keeps for the device; NULL for none */
} assay_measure_opts;

void assay_measurement_init(assay_measurement *measurement, const struct assay_backend *backend,
                            assay_dev *dev, assay_plan *plan, const assay_measure_opts *opts);

/*
 * Does all that is slow and not to be timed: loading kernels, making inputs and references. It
 * fails on all ranks or on none.
 */
int assay_measurement_prepare(assay_measurement *measurement, assay_err *err);

/* Warms up and takes the samples. A rank that fails here leaves the others waiting for it. */
int assay_measurement_time(assay_measurement *measurement, assay_err *err);

/* Checks the work that was timed, and returns its result, whatever the status. */
assay_result_msg *assay_measurement_validate(assay_measurement *measurement);

/* Adds the spans and the times of the samples to the measurement's result, and returns that. */
assay_result_msg *assay_measurement_add_spans(const assay_measurement *measurement,
                                              assay_result_msg *msg);

void assay_measurement_release(assay_measurement *measurement);
