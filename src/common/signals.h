/* The signals that stop a run: SIGINT, SIGTERM and SIGHUP. */
#pragma once

/* A worker has this long to die. A second more after a stop signal, the process ends regardless. */
#define ASSAY_STOP_GRACE_S 5.0

/* From now on a stop signal only ends a wait, and assay_stop_signal reports it. */
void assay_catch_signals(void);

/* Returns the number of the stop signal that has come, or 0. Any thread may call it. */
int assay_stop_signal(void);

/* Ends the process by its stop signal, so that a shell's loop around it stops too. */
void assay_die_of_stop_signal(void);
