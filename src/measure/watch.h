/*
 * The watchdog over rows that run inside the supervisor. There a crash or a hang cannot be
 * survived, so it ends the job: the rank at fault tells rank 0, which puts that on record and ends
 * them all.
 */
#ifndef ASSAY_MEASURE_WATCH_H
#define ASSAY_MEASURE_WATCH_H

#include "bench/team.h"

/*
 * Rank 0's last act, on the watchdog's thread. `status` is a row's, "error" or "timeout"; it is
 * NULL if a stop signal ends the job.
 */
typedef void assay_last_act(void *context, const char *status, const assay_err *why);

/*
 * Starts the watchdog and catches crashes, until `stop`. The team's communicator is replaced by one
 * whose waits the watchdog can interrupt, and in which rank 0 listens for the others' alarms.
 */
int assay_watch_start(assay_team *team, assay_last_act *act, void *context, assay_err *err);
void assay_watch_stop(void);

/* Until `disarm`, a stop signal or either time ends the job. All ranks must arm together. */
void assay_watch_arm(double timeout_s, double deadline_s);
void assay_watch_disarm(void);

/*
 * These enclose any other use of MPI, and whatever the last act touches. They nest. Once the job is
 * ending, the outermost do not return.
 */
void assay_watch_enter(void);
void assay_watch_leave(void);

/* For an error of this rank's that leaves the others waiting for it. */
_Noreturn void assay_watch_raise(const assay_err *err);

#endif
