#ifndef ASSAY_LAUNCH_PING_PONG_H
#define ASSAY_LAUNCH_PING_PONG_H

#include "bench/job.h"

/* Makes round trips with the partner, from the arrays of assay_pairs_add_message at `first`. */
void assay_ping_pong(const assay_job *job, int first, uint64_t trips);

#endif
