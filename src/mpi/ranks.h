/* The ranks of a job, and where each of them runs. */
#pragma once

#include "common/abi/comm.h"

typedef struct {
    char host[68];
    int node;  /* ranks with one host name are one node; nodes count up as they first appear */
    int place; /* among the ranks of its node */
} assay_rank_location;

typedef struct {
    const struct assay_comm *comm;
    int rank, count;
    int node_count;
    int neighbours;                 /* the ranks on this one's node, itself included */
    assay_rank_location *locations; /* by rank */
} assay_ranks;

/* Opens the communicator, as every rank must. `host` is this rank's. */
int assay_ranks_join(assay_ranks *ranks, const struct assay_comm *comm, const char *host,
                     bool threaded, assay_comm_lost *lost, assay_err *err);
void assay_ranks_leave(assay_ranks *ranks);
