/* The joint cases. They need MPI and the device in one process, so the supervisors run them. */
#ifndef ASSAY_RUN_COOPERATIVE_H
#define ASSAY_RUN_COOPERATIVE_H

#include "run/config.h"

/* All ranks call both. This one may fail on some alone, and adds to `rows`. */
int assay_cooperative_check(const assay_run_config *agenda, size_t *rows, assay_err *err);

/* After a crash or a hang on any rank this does not return: the job ends with exit status 1. */
void assay_cooperative_run(const assay_run_config *agenda, const assay_run_callbacks *listener);

#endif
