/* Starts worker processes, waits for them and kills them. */
#pragma once

#include <sys/types.h>

#include "common/ipc.h"

/* A worker gets this as its first argument. The back end's name and the supervisor's ID follow. */
#define ASSAY_WORKER_COMMAND "internal-worker"

/* A worker has its end of the channel as this file descriptor. */
#define ASSAY_WORKER_FD 3

typedef struct {
    pid_t pid; /* 0 while there is none */
    const char *backend;
    assay_channel channel;
    int log_fd; /* what it has printed */
} assay_process;

/* Starts a worker. Call it from the main thread: a worker dies with the thread that started it. */
int assay_process_start(assay_process *process, const char *backend, assay_err *err);

/* Waits until a worker has sent something, a stop signal comes, or the clock passes `until_s`. */
void assay_process_wait(assay_process *const *processes, size_t count, double until_s);

/*
 * Waits for a worker's next message. Returns 1 with one, -1 if the worker has gone, and 0 if the
 * time is up or a stop signal has come.
 */
int assay_process_recv(assay_process *process, double until_s, assay_message *message);

/* Reaps a worker that has closed its channel unasked, and reports how it died and by whose fault.
 */
void assay_process_explain(assay_process *process, assay_err *err);

/* Lets an idle worker leave by itself, and kills it if it does not. */
void assay_process_dismiss(assay_process *process);

/* Tells a worker to end, without waiting, so that several end at once. Dismiss it afterwards. */
void assay_process_let_go(const assay_process *process);

/* Kills a worker. Returns false, and abandons it, if it outlives SIGKILL, stuck in a driver. */
bool assay_process_kill(assay_process *process);
