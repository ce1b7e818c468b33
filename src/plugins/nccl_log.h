/* Reads NCCL's log, which is the only place where it says which transport and adapter it chose. */
#pragma once

#include "common/abi/collectives.h"

/*
 * Has NCCL log to this process, and passes on what the user's own NCCL_DEBUG settings ask for. It
 * must precede NCCL's first call. Where that cannot be arranged, routes stay empty.
 */
void assay_nccl_log_start(void);

/* Forgets the connections and the warning seen so far. */
void assay_nccl_log_forget(void);

void assay_nccl_log_route(assay_nccl_route *route);

/* Gives NCCL's first warning since assay_nccl_log_forget, which names the cause; or "". */
void assay_nccl_log_warning(char *text, size_t size);
