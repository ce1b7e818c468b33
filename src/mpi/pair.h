/*
 * Makes a team's communicator span only this rank and a partner, so that a pair agrees, fails and
 * keeps its pace apart from all others. The ranks keep their numbers. One pair is open at a time.
 */
#pragma once

#include "mpi/team.h"

/* Returns the pair's team. Its `send` completes the latest `receive`, and both wait. */
assay_team assay_pair_open(const assay_team *team, int partner);

/*
 * Leaves the pair, at any point of its work, and waits until the partner has left too. A partner
 * that goes on finds itself alone: each operation then acts as if both had given its own data.
 */
void assay_pair_close(void);

/* Sends bytes to a partner and receives as many from it. */
void assay_pair_swap(const struct assay_comm *comm, int partner, const void *mine, void *theirs,
                     uint64_t bytes);
