/*
 * Launcher functions for a benchmark whose work is one routine of a tuned library. They own
 * `job->state` and scratch slot 0.
 */
#pragma once

#include "bench/launcher.h"
#include "common/abi/mathlib.h"

typedef struct {
    const struct assay_library *module;
    assay_routine *routine;
    assay_lib_plan lib_plan;
    unsigned candidate;
    bool refused; /* in the latest call */
} assay_library_state;

/*
 * Loads the library, in a launcher's `load`. The names are those of the modules for the two back
 * ends. Without the library the result is UNSUPPORTED; with it, the plan gets its version.
 */
int assay_library_load(assay_job *job, const char *for_cuda, const char *for_opencl,
                       const assay_lib_problem *lib_problem, assay_err *err);

/* Enqueues the routine on queue 0. `second` may be NULL. */
int assay_library_call(assay_job *job, assay_buf *output, assay_buf *first, assay_buf *second,
                       assay_err *err);

/* Serves as `set_up`: times `enqueue` with each candidate, and keeps the fastest. */
int assay_library_tune(assay_job *job, assay_err *err);

void assay_library_release(assay_job *job);
