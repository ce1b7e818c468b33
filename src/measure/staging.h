/*
 * Moves a job's arrays between the host and the device, piece by piece through two pinned buffers.
 * The host makes or checks one piece while its neighbour is copied.
 */
#pragma once

#include "measure/buffers.h"

/* Sets `piece_bytes` to suit the job's arrays, and makes the staging buffers that large. */
int assay_staging_fit(assay_buffers *buffers, assay_err *err);

/*
 * Whether the device, rather than the host, poisons and digests an output between the samples.
 * CUDA's kernels reach pinned memory, in about the time that all of the host's cores would take.
 */
static inline bool assay_device_tends(const assay_job *job, const assay_array *array)
{
    return array->space == ASSAY_DEVICE ||
           (array->space == ASSAY_PINNED && job->backend->cuda_stream &&
            job->plan->team->count == 1 && !array->varies && !array->on_peer &&
            assay_array_bytes(array) >= 64 * ASSAY_MI);
}

/* Returns where the host sees an array's bytes from `offset` on: in place, or in staging. */
char *assay_staging_view(const assay_buffers *buffers, const assay_array *array, uint64_t offset);

/* Brings bytes of an array into that view, and waits. The copy does not count in `transfer_s`. */
int assay_staging_fetch(const assay_buffers *buffers, const assay_array *array, uint64_t offset,
                        uint64_t bytes, assay_err *err);

/* Makes an input, uploads it unless it is only for dumps, and dumps it. */
int assay_staging_upload(assay_buffers *buffers, const assay_array *array, assay_err *err);

/* Checks an output. The `last` one is also dumped, gives the answer, and counts in `transfer_s`. */
int assay_staging_check(assay_buffers *buffers, const assay_array *array, bool last,
                        assay_check *check, assay_err *err);

/* Takes the result's answer and finds from the first piece of the first output. */
void assay_staging_take_answer(assay_buffers *buffers, const void *output);
