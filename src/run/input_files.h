/* Loads the matrices and graphs that a run's parameters name. */
#pragma once

#include "bench/catalog.h"
#include "mpi/control.h"

/*
 * Rank 0 reads each input file once, and sends it to the others, whose hosts need not have it. The
 * settings then lead plans to it. Returns an exit status, the same on all ranks.
 */
int assay_inputs_load(assay_control *control, const assay_choices *cases, assay_settings *settings);
