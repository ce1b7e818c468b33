/* Makes a result record from samples and checks, or from an error. */
#pragma once

#include "measure/sample.h"
#include "results/field.h"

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

    /* The supervisor sets the first two. By the third, its callback asks for a second measurement.
     */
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
