/* Steps as records. */
#ifndef ASSAY_DOCTOR_CHECK_RECORD_H
#define ASSAY_DOCTOR_CHECK_RECORD_H

#include "common/abi/diagnostic.h"
#include "device/inventory.h"

typedef struct {
    json_t *steps;                     /* an array that gets `step` records, without `run` */
    const char *part;                  /* a back end, or nvidia, mpi, nvml or gl */
    const assay_listed_device *device; /* NULL for steps that are about no one device */
} assay_diag_log;

/* The notes must outlive the chart. */
assay_diag_sink assay_diag_log_sink(assay_diag_log *notes);

/* The first record of a step of that name, or NULL. */
const json_t *assay_step_find(const json_t *steps, const char *name);

/* How a record's line is headed, to free(): "cuda library", "cuda:0 vecadd". */
char *assay_step_label(const json_t *step);

#endif
