/* Loops shared out over the host's cores, to keep making inputs and checking outputs cheap. */
#pragma once

#include <stdint.h>

typedef void assay_loop_body(void *context, uint64_t first, uint64_t count);

/*
 * Calls `body` on disjoint ranges that cover [0, count), and returns when all are done. A range
 * has at least `grain` items unless it is the only one.
 */
void assay_parallel_for(uint64_t count, uint64_t grain, assay_loop_body *body, void *context);

/*
 * Keeps later loops on the cores that this thread may use now, even once it is bound to one of
 * them, as OpenMP binds it.
 */
void assay_parallel_keep_cores(void);
