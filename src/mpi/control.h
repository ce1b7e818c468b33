/*
 * The control channel between the supervisors of a job: messages to rank 0, and collective
 * operations. Every wait here sleeps, and on rank 0 reads the messages meanwhile. One rank alone
 * needs no MPI for it.
 *
 * All ranks call a collective operation. It returns false, then and ever after, once a stop signal
 * has come or a rank has fallen silent. The channel is then broken, and nothing can be done
 * together.
 */
#pragma once

#include "common/abi/comm.h"
#include "results/record.h"

#define ASSAY_SILENCE_TEXT "stopped answering, which ends the job; check the host and its network"

typedef struct {
    char host[68];
    int node;  /* ranks with one host name are one node; nodes count up as they first appear */
    int place; /* among the ranks of its node */
} assay_rank_location;

typedef struct {
    const struct assay_comm *comm;
    int rank, count;
    int node_count;
    int neighbours;                 /* the ranks on this one's node, itself included */
    assay_rank_location *locations; /* by rank */
} assay_ranks;

/* Opens the communicator, as every rank must. `host` is this rank's. */
int assay_ranks_join(assay_ranks *ranks, const struct assay_comm *comm, const char *host,
                     bool threaded, assay_comm_lost *lost, assay_err *err);
void assay_ranks_leave(assay_ranks *ranks);

/* Gets a message on rank 0. The text is lent, may be changed, and has a 0 after `size` bytes. */
typedef void assay_control_handler(void *context, int from, int kind, char *text, size_t size);

typedef struct assay_control_msg assay_control_msg;

/* A control channel starts zeroed but for its first three members. */
typedef struct {
    const assay_ranks *ranks;
    double timeout_s;  /* how long a live rank may keep the others waiting */
    double deadline_s; /* that timeout ends here at the latest; on assay_now_s's clock */

    /* On rank 0, `read` gets each message, and `on_idle` is called when no more are waiting. */
    void *context;
    assay_control_handler *read;
    void (*on_idle)(void *context);

    bool broken;
    bool silence_reported;
    assay_err silence; /* which ranks broke the channel by not answering; empty if a signal did */
    int *silent_ranks; /* on rank 0: the first of those on each of their hosts */
    size_t silent_count;

    assay_control_msg *messages; /* under way */
    size_t message_count;
    uint64_t sent, received;
    bool *answered; /* by rank, during a roll call */
    char *lent;     /* the buffer of the latest collective operation */
} assay_control;

/*
 * Sends a message to rank 0, which reads a rank's messages in the order of their sending, and its
 * own at once. `kind` is the handler's own, from 1 to 127.
 */
void assay_control_send(assay_control *control, int kind, const char *text, size_t size);

/* Moves messages along without waiting. Returns whether any arrived. */
bool assay_control_poll(assay_control *control);

/* Completes operations that all ranks have started. If it fails, their buffers must stay. */
bool assay_control_wait(assay_control *control, assay_pending **pending);

bool assay_control_barrier(assay_control *control);

/* Replaces each value by its sum, minimum or maximum over the ranks. */
bool assay_control_reduce(assay_control *control, uint64_t *values, size_t count,
                          assay_reduction how);

/* Copies the data of rank 0 to all ranks. */
bool assay_control_broadcast(assay_control *control, void *data, size_t bytes);

/* Fills `all` with each rank's `bytes`, in the order of the ranks. */
bool assay_control_gather(assay_control *control, const void *mine, void *all, size_t bytes);

/*
 * Returns on rank 0 when it has read all that was sent so far. The other ranks do not wait for
 * that, and must pass a barrier before they send more. `any` becomes true if it is so on some rank.
 */
bool assay_control_drain(assay_control *control, bool *any);

/* Returns the exit status of a rank whose channel is broken. */
int assay_control_broken_status(void);

/*
 * Takes from every rank 0, or an exit status with its error. Returns that of the first rank that
 * failed, which alone logs why; or the status above if the channel is broken.
 */
int assay_control_first_error(assay_control *control, int status, const assay_err *err);

/*
 * Returns the exit status of rank 0, and not before that rank has called this: mpirun kills the job
 * at the first exit that is not 0. Returns the status above if the channel is broken.
 */
int assay_control_status(assay_control *control, int status);

void assay_control_free(assay_control *control);
