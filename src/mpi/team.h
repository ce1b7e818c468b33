/* The ranks that work on one result. An ordinary run is one rank of one. */
#pragma once

#include "common/abi/comm.h"
#include "common/util.h"

typedef struct {
    char host[72];
    char device[160]; /* as records name it */
    int node;         /* hosts are numbered from 0, in the order of their first ranks */
    int place;        /* among the ranks of its node */
    int sharers;      /* ranks that use this very device, this one included */
} assay_member;

typedef struct {
    /*
     * For a description's `prepare`, and a launcher's `set_up` and `enqueue`; never for `plan`,
     * `load` or a check. Every rank goes through each of those three, or none does.
     */
    const struct assay_comm *comm;
    /*
     * For timing the network itself: its blocking `send`, `receive` and `all_reduce` are MPI's own.
     * A rank that hangs in one of those cannot report.
     */
    const struct assay_comm *direct;
    int rank, count;
    int nodes;
    const assay_member *members; /* by rank */
} assay_team;

extern const assay_team assay_team_alone;

typedef struct {
    uint64_t first, count;
} assay_range;

/*
 * Returns part `index` of `parts` near-equal runs that cover [0, items) and start at multiples of
 * `grain`. The longer ones come first. If there are too few grains, the last are empty and start at
 * `items`.
 */
assay_range assay_range_part(uint64_t items, uint64_t grain, int index, int parts);

/*
 * Makes the ranks agree on failure: all call it with their own status, and all get -1 if any gave
 * that. The error is then that of one of those, and names its rank and host. A failure outranks
 * what is only unsupported.
 */
int assay_team_agree(const assay_team *team, int status, assay_err *err);

/* Reduce one value over the team. All ranks call them, and get the same. */
uint64_t assay_team_reduce(const assay_team *team, uint64_t mine, assay_reduction how);
double assay_team_reduce_real(const assay_team *team, double mine, assay_reduction how);

/* Returns the lowest of the ranks that gave the highest score, which must be below 2^32. */
int assay_team_elect(const assay_team *team, uint64_t score);

/* Makes a rank the error's culprit, and names it before the text, unless it is the only rank. */
void assay_team_blame(const assay_team *team, int rank, assay_err *err);
