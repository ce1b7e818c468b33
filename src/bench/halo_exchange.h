/*
 * Moves parts of a device buffer to other ranks, and theirs into another. MPI gets the buffers
 * themselves if it can reach them; otherwise the bytes pass through pinned memory.
 */
#pragma once

#include "bench/launcher.h"

typedef struct {
    int rank;
    uint64_t offset, bytes;
} assay_exchange_message;

/* A mailbox has at most one message for each rank. Those that are sent may overlap. */
typedef struct {
    assay_exchange_message *messages;
    size_t count;
    assay_buf *buf, *staging;
    char *address; /* of whichever of those MPI is given */
} assay_mailbox;

/* The messages of one rank, in both directions. It starts zeroed. */
typedef struct {
    assay_mailbox out, in;
    assay_job *job;
    assay_pending *pending;
    bool untimed; /* the events hold a delay that is not yet in the job's time */
} assay_exchange;

/* Adds a message to a mailbox, unless it is empty. */
void assay_mailbox_add(assay_mailbox *box, int rank, uint64_t offset, uint64_t bytes);

/*
 * Prepares an exchange whose messages have been added. Its pinned memory becomes the job's scratch,
 * and so is poisoned.
 */
int assay_exchange_set_up(assay_exchange *exchange, assay_job *job, assay_buf *from, assay_buf *to,
                          assay_err *err);

/*
 * These start and finish an exchange. Work enqueued on queue 0 before the start may use both
 * buffers, and so may work after the finish. Work in between overlaps the messages, and must leave
 * them alone.
 */
int assay_exchange_start(assay_exchange *exchange, assay_err *err);
int assay_exchange_finish(assay_exchange *exchange, assay_err *err);

/*
 * Brings the job's `communication_s` up to date. It waits for the last exchange to reach the
 * device, so call it at the very end of an execution.
 */
int assay_exchange_account(assay_exchange *exchange, assay_err *err);

void assay_exchange_free(assay_exchange *exchange);
