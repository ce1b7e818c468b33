/* The interface of the module over NCCL, which exports one symbol, `assay_collectives`. */
#pragma once

#include <stdint.h>

#include "common/error.h"

#define ASSAY_COLLECTIVES_ABI 3u /* raise on any change to this interface */

/* One rank makes a communicator's ID, and all join with it. */
typedef struct {
    char bytes[128];
} assay_nccl_id;

typedef struct assay_nccl_comm assay_nccl_comm;

/* A collective enqueues on a CUDA stream. `count` is of floats, and per rank's part except in a
 * sum. */
typedef int assay_collective(assay_nccl_comm *comm, const void *from, void *to, uint64_t count,
                             void *stream, assay_err *err);

/* The module's functions work on the card whose context is current. */
struct assay_collectives {
    uint32_t abi; /* first, so that any loader can read it */

    int (*load)(assay_err *err); /* ABSENT if the library is not installed */
    int (*invite)(assay_nccl_id *id, assay_err *err);
    int (*join)(const assay_nccl_id *id, int rank, int count, assay_nccl_comm **comm,
                assay_err *err);
    void (*leave)(assay_nccl_comm *comm);

    assay_collective *all_reduce, *all_gather, *all_to_all;
};
