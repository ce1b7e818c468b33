/*
 * Moves parts of a device buffer to other ranks, and theirs into another. MPI gets the buffers
 * themselves if it can reach them; otherwise the bytes pass through pinned memory.
 */
#pragma once

#include "bench/launcher.h"
#include "kernels/copy2d.h"

typedef struct {
    int rank;
    uint64_t offset, bytes;
} assay_exchange_message;

/* A mailbox has at most one message for each rank. Those that are sent may overlap. */
typedef struct {
    ASSAY_LIST(assay_exchange_message) messages;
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
void assay_mailbox_add(assay_arena *arena, assay_mailbox *box, assay_exchange_message message);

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

/* Copies on the device, each made of a few rectangles of words that are known in advance. */

enum {
    ASSAY_MAX_RECTS = 20
};

/* A copier holds the rectangles of all its copies, and their kernel. It starts zeroed. */
typedef struct {
    assay_rect rects[ASSAY_MAX_RECTS];
    uint32_t count;
    assay_loaded_kernel loaded;
    assay_buf *table;
} assay_copier;

/* A copy is the rectangles from number `start` on that add up to `words`. It starts zeroed. */
typedef struct {
    uint32_t start;
    uint64_t words;
} assay_copy;

/* Adds a rectangle to a copy, unless it is empty. One copy's must be added one after another. */
void assay_copier_add(assay_copier *copier, assay_copy *copy, assay_rect rect);

/* Finds the kernel, and puts the rectangles on the device, in the job's scratch. */
int assay_copier_set_up(assay_copier *copier, assay_job *job, assay_err *err);

/* Enqueues one copy on queue 0. */
int assay_copier_run(const assay_copier *copier, const assay_job *job, assay_copy copy,
                     assay_buf *to, assay_buf *from, assay_err *err);
