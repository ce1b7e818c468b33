/* Detects mpirun or srun, starts MPI, and gives every rank the options of rank 0. */
#pragma once

#include "common/options/option.h"
#include "mpi/control.h"

/*
 * Joins the ranks, or makes this process one rank of one where there is no launcher or `alone` is
 * set. Returns 0, or an exit status once it has said why; then there is nothing to leave.
 * `threaded` is the communicator's.
 */
int assay_mpi_start(assay_ranks *ranks, assay_control *control, bool alone, bool threaded);

/* Whether the ranks were joined through MPI, however few they are. */
static inline bool assay_is_launched(const assay_ranks *ranks)
{
    return ranks->comm != &assay_comm_alone;
}

/* Leaves MPI and returns `status`. If a rank has fallen silent, it ends the whole job instead. */
int assay_mpi_finish(assay_ranks *ranks, assay_control *control, int status);

/*
 * Refuses a command line with one message for the whole job. The ranks that found no fault in
 * theirs must be at their first assay_control_first_error. Returns the exit status.
 */
int assay_refuse_together(int argc, char *const *argv, const assay_err *err);

/*
 * Gives every rank the names and options of rank 0, but for the options in `own`, a list that ends
 * with NULL. `settings` starts zeroed.
 */
void assay_follow_rank_0(assay_control *control, const assay_settings *given,
                         const char *const *own, assay_settings *settings);

/* Returns a path to free(), with %h as the host, %r as the launcher's rank and %% as a %. */
char *assay_expand_path(const char *pattern);
