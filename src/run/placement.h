/* Gives each rank of a job one device and its own cores. doc/cluster.md has the rules. */
#pragma once

#include <sched.h>

#include "device/select.h"
#include "mpi/control.h"

typedef struct {
    uint64_t device;    /* a hash of its ID; 0 for none */
    unsigned shared_by; /* the ranks that have this one's device; 0 if it has none */
    bool moved;         /* its cores are not those that it started with */
    bool far;           /* none of them is near its card */
    size_t taken;       /* devices of the node that have a rank, as --expect-devices counts */
    size_t spare;       /* devices of the node that were selected, and have no rank */
} assay_placement;

/*
 * Narrows the selection to the back ends of one device, and binds this thread, which workers
 * inherit. All ranks call it, also with an empty selection. Returns false if the control channel is
 * broken.
 */
bool assay_place_rank(assay_control *control, const assay_inventory *inventory,
                      assay_selection *selection, assay_placement *placement);

/* Narrows to the same device a selection that was made again, as a CPU's must be after a move. */
void assay_place_narrow(const assay_placement *placement, const assay_inventory *inventory,
                        assay_selection *selection);

/*
 * Returns the cores for a rank, before ranks that have the same ones divide them: `own` is where
 * the launcher put it, `job` where it put any rank of the node, and `near` the card's side of the
 * host, if known.
 */
cpu_set_t assay_place_cores(const cpu_set_t *own, const cpu_set_t *job, const cpu_set_t *near);
