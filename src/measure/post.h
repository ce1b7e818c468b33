/*
 * What the supervisors of a job say to each other: letters to rank 0, and meetings of all. Every
 * wait here sleeps, and on rank 0 reads the letters meanwhile. One rank alone needs no MPI for it.
 *
 * A function that returns bool is for all ranks to call. It gives false, then and ever after, once
 * a stop signal has come or a rank has fallen silent; nothing more can then be done together.
 */
#ifndef ASSAY_MEASURE_POST_H
#define ASSAY_MEASURE_POST_H

#include "common/ranks.h"

/* The text is only lent, may be changed, and has a 0 after its `size` bytes. */
typedef void assay_letter_reader(void *context, int from, int kind, char *text, size_t size);

typedef struct assay_letter assay_letter;

/* Starts zeroed but for the first group. */
typedef struct {
    const assay_ranks *ranks;
    double patience_s; /* how long a live rank may keep the others waiting */
    double deadline_s; /* patience ends here; on assay_now_s's clock */

    /* For rank 0; `lull` is told when no more letters are waiting. */
    void *context;
    assay_letter_reader *read;
    void (*lull)(void *context);

    bool broken;
    bool silence_told;
    assay_err silence; /* who broke it, by not answering; empty if a signal did */

    assay_letter *letters; /* under way */
    size_t letter_count;
    uint64_t sent, received;
    bool *answered; /* by rank, during a roll call */
    char *lent;     /* to the latest shared operation */
} assay_post;

/*
 * `kind` is the reader's own, from 1 to 127. Rank 0 reads a rank's letters in the order of their
 * sending, and its own at once.
 */
void assay_post_send(assay_post *post, int kind, const char *text, size_t size);

/* Moves letters along without waiting. Returns whether any arrived. */
bool assay_post_poll(assay_post *post);

/* Completes operations that all ranks have started. If it fails, their buffers must stay. */
bool assay_post_wait(assay_post *post, assay_pending **pending);

/* A barrier. */
bool assay_post_meet(assay_post *post);

/* Each becomes its sum, least or greatest over the ranks. */
bool assay_post_reduce(assay_post *post, uint64_t *values, size_t count, assay_reduction how);

/* From rank 0. */
bool assay_post_broadcast(assay_post *post, void *data, size_t bytes);

/* `all` gets each rank's `bytes`, in the order of the ranks. */
bool assay_post_gather(assay_post *post, const void *mine, void *all, size_t bytes);

/*
 * Rank 0 returns when it has read all that was sent so far; the others do not wait for that, and
 * must meet before they send more. `any` becomes true if it is so on some rank.
 */
bool assay_post_collect(assay_post *post, bool *any);

/*
 * Every rank gives 0, or an exit status with its error. All get that of the first rank that failed,
 * which alone says why. A post that is broken gives ASSAY_EXIT_FAULT.
 */
int assay_post_agree(assay_post *post, int status, const assay_err *err);

/*
 * Gives all ranks the status of rank 0, and not before it has called this: a launcher kills the job
 * at the first exit that is not 0. A post that is broken gives ASSAY_EXIT_FAULT.
 */
int assay_post_status(assay_post *post, int status);

void assay_post_free(assay_post *post);

#endif
