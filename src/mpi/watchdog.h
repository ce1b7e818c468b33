/*
 * The watchdog over cases that run inside the supervisor. There a crash or a hang cannot be
 * survived, so it ends the job: the rank at fault reports to rank 0, which records that and ends
 * them all.
 */
#pragma once

#include "mpi/team.h"
#include "results/record.h"

/*
 * The watchdog's thread calls this on rank 0 just before it ends the job. `status` is ERROR or
 * TIMEOUT; it is INTERRUPTED, and `why` is NULL, if a stop signal ends the job. `silent` says of
 * each rank whether it failed to answer, and may be NULL. Returns the job's exit status.
 */
typedef int assay_abort_fn(void *context, assay_status status, const assay_err *why,
                           const bool *silent);

/*
 * Starts the watchdog and catches crashes, until assay_watchdog_stop. The team's communicator is
 * replaced by one whose waits the watchdog can interrupt, and in which rank 0 listens for alarms.
 */
int assay_watchdog_start(assay_team *team, assay_abort_fn *act, void *context, assay_err *err);
void assay_watchdog_stop(void);

/* While the watchdog is armed, a stop signal or either time ends the job. Ranks arm it together. */
void assay_watchdog_arm(double timeout_s, double deadline_s);
void assay_watchdog_disarm(void);

/*
 * Calls of `enter` and `leave` enclose any other use of MPI, and whatever the assay_abort_fn
 * touches. They nest. Once the job is ending, the outermost do not return.
 */
void assay_watchdog_enter(void);
void assay_watchdog_leave(void);

/*
 * Ends the job for an error of this rank's that leaves the others waiting for it. Unless it
 * `is_own`, the rank has only seen it, and is not blamed.
 */
_Noreturn void assay_watchdog_raise(const assay_err *err, bool is_own);
