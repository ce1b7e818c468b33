/* The supervisor's hold on worker processes, and on the signals that stop a run. */
#ifndef ASSAY_COMMON_SUBPROCESS_H
#define ASSAY_COMMON_SUBPROCESS_H

#include <sys/types.h>

#include "common/ipc.h"

typedef struct {
    pid_t pid; /* 0 while there is none */
    assay_channel channel;
    int log_fd; /* what it has printed */
} assay_process;

/* From now on SIGINT, SIGTERM and SIGHUP only end a wait, and are told by assay_stop_signal. */
void assay_catch_signals(void);
int assay_stop_signal(void);

/* Ends the process by that signal, so that a shell's loop around it stops too. */
void assay_die_of_stop_signal(void);

/* Call from the main thread: a worker dies with the thread that started it. */
int assay_process_start(assay_process *process, const char *backend, assay_err *err);

/* Waits until one of them has something to read, a stop signal comes, or the clock passes
 * `until_s`. */
void assay_process_wait(assay_process *const *processes, size_t count, double until_s);

/*
 * Waits so for its next message. Gives 1 with one, -1 if the worker has gone, and 0 if the time is
 * up or a stop signal has come.
 */
int assay_process_recv(assay_process *process, double until_s, assay_message *message);

/* For a worker that has closed its channel unasked: reaps it and says how it died. */
void assay_process_explain(assay_process *process, assay_err *err);

/* Lets an idle worker leave by itself, and kills it if it does not. */
void assay_process_dismiss(assay_process *process);

/* Returns false if it outlives SIGKILL, as one stuck in a driver can. It is then abandoned. */
bool assay_process_kill(assay_process *process);

#endif
