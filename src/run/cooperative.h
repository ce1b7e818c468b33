/*
 * Runs the cases that all ranks work on together. They need MPI and the device in one process, so
 * they run in the supervisors. All ranks call both functions.
 */
#pragma once

#include "run/config.h"

/* Checks the cooperative cases, and adds their results to the count. It may fail on some ranks. */
int assay_cooperative_check(const assay_run_config *config, size_t *results, assay_err *err);

/* Runs the cooperative cases. After a crash or a hang on any rank, the job ends with status 1. */
void assay_cooperative_run(const assay_run_config *config, const assay_run_callbacks *callbacks);
