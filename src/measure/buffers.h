/*
 * A job's arrays: allocating, filling, poisoning and checking them. All of it goes piece by piece
 * through one small buffer, so the host never holds a copy of the device's data.
 */
#pragma once

#include "bench/launcher.h"
#include "measure/npy_dump.h"
#include "measure/spans.h"

/* The struct starts zeroed but for `job`, `dump.directory` and `spans`. */
typedef struct {
    assay_job *job;
    assay_arena arena; /* owns the answer, the finds and the result */
    assay_dump dump;
    assay_span_log spans;
    assay_buf *staging;
    uint64_t staging_bytes;
    double transfer_s; /* spent so far copying inputs to the device and outputs from it */
    double totals[ASSAY_MAX_ARRAYS][ASSAY_MAX_SUMMED]; /* of summed arrays, with several ranks */

    /* assay_buffers_check sets the members from here on. */
    assay_check check;              /* of what this rank alone computed */
    const assay_array *wrong_array; /* the first that has a wrong element */
    const assay_array *overrun;     /* the first that was written past its end */
    bool answered;                  /* `answer` and `finds` have been taken */
    assay_values answer;
    assay_finds finds;
    assay_check total_check, term_check; /* of the totals and, if those are wrong, of its terms */
    const assay_array *wrong_total;
} assay_buffers;

/* Allocates and fills the arrays. It fails on all ranks or on none. */
int assay_buffers_create(assay_buffers *buffers, assay_err *err);

/* Enqueues the poisoning of outputs and scratch on queue 0. The device must be idle. */
int assay_buffers_poison(assay_buffers *buffers, assay_err *err);

/* Ends an execution: with several ranks, waits for the summed arrays and adds them up. */
int assay_buffers_add_up(assay_buffers *buffers, assay_err *err);

/* Checks the outputs. It fails only if a device does, and then on all ranks. */
int assay_buffers_check(assay_buffers *buffers, assay_err *err);

void assay_buffers_release(assay_buffers *buffers);
