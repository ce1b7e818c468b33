/*
 * What the supervisors of a job say to each other: letters to rank 0, and meetings of all. Every
 * wait here sleeps, and on rank 0 reads the letters meanwhile. One rank alone needs no MPI for it.
 *
 * A function that returns bool is for all ranks to call. It gives false, then and ever after, once
 * a stop signal has come or a rank has fallen silent; nothing more can then be done together.
 */
#ifndef ASSAY_MPI_CONTROL_H
#define ASSAY_MPI_CONTROL_H

#include "mpi/ranks.h"

/* The text is only lent, may be changed, and has a 0 after its `size` bytes. */
typedef void assay_control_handler(void *context, int from, int kind, char *text, size_t size);

typedef struct assay_control_msg assay_control_msg;

/* Starts zeroed but for the first group. */
typedef struct {
    const assay_ranks *ranks;
    double patience_s; /* how long a live rank may keep the others waiting */
    double deadline_s; /* patience ends here; on assay_now_s's clock */

    /* For rank 0; `lull` is told when no more letters are waiting. */
    void *context;
    assay_control_handler *read;
    void (*lull)(void *context);

    bool broken;
    bool silence_told;
    assay_err silence; /* who broke it, by not answering; empty if a signal did */

    assay_control_msg *letters; /* under way */
    size_t letter_count;
    uint64_t sent, received;
    bool *answered; /* by rank, during a roll call */
    char *lent;     /* to the latest shared operation */
} assay_control;

/*
 * `kind` is the reader's own, from 1 to 127. Rank 0 reads a rank's letters in the order of their
 * sending, and its own at once.
 */
void assay_control_send(assay_control *post, int kind, const char *text, size_t size);

/* Moves letters along without waiting. Returns whether any arrived. */
bool assay_control_poll(assay_control *post);

/* Completes operations that all ranks have started. If it fails, their buffers must stay. */
bool assay_control_wait(assay_control *post, assay_pending **pending);

/* A barrier. */
bool assay_control_barrier(assay_control *post);

/* Each becomes its sum, least or greatest over the ranks. */
bool assay_control_reduce(assay_control *post, uint64_t *values, size_t count, assay_reduction how);

/* From rank 0. */
bool assay_control_broadcast(assay_control *post, void *data, size_t bytes);

/* `all` gets each rank's `bytes`, in the order of the ranks. */
bool assay_control_gather(assay_control *post, const void *mine, void *all, size_t bytes);

/*
 * Rank 0 returns when it has read all that was sent so far; the others do not wait for that, and
 * must meet before they send more. `any` becomes true if it is so on some rank.
 */
bool assay_control_drain(assay_control *post, bool *any);

/*
 * Every rank gives 0, or an exit status with its error. All get that of the first rank that failed,
 * which alone says why. A post that is broken gives ASSAY_EXIT_FAULT.
 */
int assay_control_first_error(assay_control *post, int status, const assay_err *err);

/*
 * Gives all ranks the status of rank 0, and not before it has called this: a launcher kills the job
 * at the first exit that is not 0. A post that is broken gives ASSAY_EXIT_FAULT.
 */
int assay_control_status(assay_control *post, int status);

void assay_control_free(assay_control *post);

#endif
