/* The supervisor: takes workers through the cases, and survives whatever happens to them. */
#pragma once

#include "run/config.h"

/* Checks, on each device, the cases that are not cooperative, and counts their results.
 */
int assay_supervise_check(const assay_run_config *config, size_t *results, assay_err *err);

/*
 * Runs every case that is not cooperative, unless a stop signal comes or the control channel
 * breaks. No worker is left. All ranks call it, also those without a device.
 */
void assay_supervise(const assay_run_config *config, const assay_run_callbacks *callbacks);
