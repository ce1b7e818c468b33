/* Empties the device's cache of a job's data, where that would otherwise fit in it. */
#pragma once

#include "bench/launcher.h"

/* A flush starts zeroed. */
typedef struct {
    uint64_t bytes; /* 0 where the job needs no flush */
    assay_buf *buffer, *sums;
    assay_loaded_kernel reader;
} assay_flush;

int assay_flush_create(assay_flush *flush, assay_job *job, assay_err *err);
int assay_flush_enqueue(const assay_flush *flush, const assay_job *job, assay_err *err);
void assay_flush_release(assay_flush *flush, const assay_job *job);
