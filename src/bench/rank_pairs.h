/* Who exchanges messages with whom. On a single node, each rank stands for a node. */
#ifndef ASSAY_BENCH_RANK_PAIRS_H
#define ASSAY_BENCH_RANK_PAIRS_H

#include "bench/launcher.h"

enum {
    ASSAY_PAIRS_ONE,
    ASSAY_PAIRS_ALL
};

extern const char *const assay_pairs_names[];

/* The row of an option table that fills an int with one of those. */
#define ASSAY_PAIRS_OPTION(field)                                                                  \
    {                                                                                              \
        "pairs", 0, ASSAY_CHOICE, field, "one",                                                    \
            .choices = assay_pairs_names,                                                          \
            .help = "pair each node with one other (two, if their number is odd), or with all in " \
                    "turn, "                                                                       \
                    "which names a slow link or node"                                              \
    }

/* Rounds of a tournament, in which every two of `count` meet once. -1 sits the round out. */
unsigned assay_pairs_rounds(int count);
int assay_pairs_opponent(int count, unsigned round, int player);

/* The rounds that the option asks of this team; 1 for a rank alone. */
unsigned assay_pairs_count(const assay_team *team, int pairs);

/*
 * Makes the plan pairwise, and repeats each step that it has so far for every round. With
 * `whole_nodes` a rank meets that of the same place on the other node, and otherwise only each
 * node's first takes part. A rank alone keeps an ordinary plan.
 */
void assay_pairs_plan(assay_plan *plan, int pairs, bool whole_nodes);

/* Adds the arrays of a ping-pong: that which is received, then on the lower rank that first sent.
 */
void assay_pairs_add_message(assay_plan *plan, uint64_t bytes);

/* Makes round trips with the partner, in the arrays of assay_pairs_add_message from `first` on. */
void assay_pairs_ping_pong(const assay_job *job, int first, uint64_t trips);

#endif
