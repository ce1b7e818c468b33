/*
 * The watchdog over rows that run inside the supervisor. There a crash or a hang cannot be
 * survived, so it ends the job: the rank at fault tells rank 0, which puts that on record and ends
 * them all.
 */
#ifndef ASSAY_MPI_WATCHDOG_H
#define ASSAY_MPI_WATCHDOG_H

#include "mpi/team.h"

/*
 * Rank 0's last act, on the watchdog's thread. `status` is a row's, "error" or "timeout"; it is
 * NULL if a stop signal ends the job.
 */
typedef void assay_abort_fn(void *context, const char *status, const assay_err *why);

/*
 * Starts the watchdog and catches crashes, until `stop`. The team's communicator is replaced by one
 * whose waits the watchdog can interrupt, and in which rank 0 listens for the others' alarms.
 */
int assay_watchdog_start(assay_team *team, assay_abort_fn *act, void *context, assay_err *err);
void assay_watchdog_stop(void);

/* Until `disarm`, a stop signal or either time ends the job. All ranks must arm together. */
void assay_watchdog_arm(double timeout_s, double deadline_s);
void assay_watchdog_disarm(void);

/*
 * These enclose any other use of MPI, and whatever the last act touches. They nest. Once the job is
 * ending, the outermost do not return.
 */
void assay_watchdog_enter(void);
void assay_watchdog_leave(void);

/* For an error of this rank's that leaves the others waiting for it. */
_Noreturn void assay_watchdog_raise(const assay_err *err);

#endif
