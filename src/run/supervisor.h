/* The supervisor: takes workers through the cases, and survives whatever happens to them. */
#ifndef ASSAY_RUN_SUPERVISOR_H
#define ASSAY_RUN_SUPERVISOR_H

#include "run/config.h"

/* Checks the cases that are not joint, on each device, and adds their rows to `rows`. */
int assay_supervise_check(const assay_run_config *agenda, size_t *rows, assay_err *err);

/*
 * Gives every row of those cases, unless a stop signal comes or the post breaks. No worker is left.
 * All ranks call it, also those without a device.
 */
void assay_supervise(const assay_run_config *agenda, const assay_run_callbacks *listener);

#endif
