/*
 * Moves parts of a device buffer to other ranks, and theirs into another. MPI gets the buffers
 * themselves if it can reach them; otherwise the bytes pass through pinned memory.
 */
#ifndef ASSAY_BENCH_HALO_EXCHANGE_H
#define ASSAY_BENCH_HALO_EXCHANGE_H

#include "bench/launcher.h"

typedef struct {
    int rank;
    uint64_t offset, bytes;
} assay_parcel;

/* At most one message for each rank. Those that are sent may overlap. */
typedef struct {
    assay_parcel *messages;
    size_t count;
    assay_buf *buf, *staging;
    char *address; /* of the one that MPI is given */
} assay_mailbox;

/* Starts zeroed. */
typedef struct {
    assay_mailbox out, in;
    assay_job *job;
    assay_pending *pending;
    bool untimed; /* the events hold a delay that the job has not been told of */
} assay_exchange;

/* An empty message is left out. */
void assay_mailbox_add(assay_mailbox *box, int rank, uint64_t offset, uint64_t bytes);

/* After the messages are added. Pinned memory becomes the job's scratch, and so is poisoned. */
int assay_exchange_set_up(assay_exchange *exchange, assay_job *job, assay_buf *from, assay_buf *to,
                          assay_err *err);

/*
 * What queue 0 has been given before `start` may use both buffers, and so may what it gets after
 * `finish`. What it gets in between overlaps the messages, and must leave them alone.
 */
int assay_exchange_start(assay_exchange *exchange, assay_err *err);
int assay_exchange_finish(assay_exchange *exchange, assay_err *err);

/*
 * Brings the job's `communication_s` up to date. It waits for the last exchange to reach the
 * device, so call it at the very end of an execution.
 */
int assay_exchange_account(assay_exchange *exchange, assay_err *err);

void assay_exchange_free(assay_exchange *exchange);

#endif
