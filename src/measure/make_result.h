/* Result records. */
#ifndef ASSAY_MEASURE_MAKE_RESULT_H
#define ASSAY_MEASURE_MAKE_RESULT_H

#include "measure/sample.h"

/* A row that has no rate. It names its case and parameters; the supervisor adds run and device. */
json_t *assay_row_failed(const assay_plan *plan, const char *status, const assay_err *why);

/* The same, as `unsupported` or `error` according to the error's kind. */
const char *assay_row_status_of(const assay_err *err);
json_t *assay_row_from_error(const assay_plan *plan, const assay_err *err);

/* The row of a job that was sampled and checked; all ranks call it. It has a rate if all was well.
 */
json_t *assay_row_measured(const assay_sampler *sampler);

#endif
