/*
 * Runs the cases that need a node's cards to themselves, `peer` and `collective`, in a run without
 * MPI. They come after the devices' own cases, in one worker that has all the cards open.
 */
#pragma once

#include "run/config.h"

/* Whether a chosen case is left out of a device's own, since it runs here or not at all. */
bool assay_node_takes(const assay_run_config *config, size_t choice,
                      const assay_listed_device *device);

/* Counts those cases' results in `results`. Fails if a parameter is impossible or does not fit. */
int assay_node_check(const assay_run_config *config, size_t *results, assay_err *err);

void assay_node_run(const assay_run_config *config, const assay_run_callbacks *callbacks);
