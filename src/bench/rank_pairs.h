/* Which ranks exchange messages with which. On a single node, each rank stands for a node. */
#pragma once

#include "bench/launcher.h"

enum {
    ASSAY_PAIRS_ONE,
    ASSAY_PAIRS_ALL
};

extern const char *const assay_pairs_names[];

/* The entry of an option table for --pairs, which fills an int with ASSAY_PAIRS_ONE or _ALL. */
#define ASSAY_PAIRS_OPTION(field)                                                                  \
    {                                                                                              \
        "pairs", 0, ASSAY_CHOICE, field, "one",                                                    \
            .choices = assay_pairs_names,                                                          \
            .help = "pair each node with one other (two, if their number is odd), or with all in " \
                    "turn, "                                                                       \
                    "which names a slow link or node"                                              \
    }

/* These schedule a round-robin tournament of `count` players. An opponent of -1 is a bye. */
unsigned assay_pairs_rounds(int count);
int assay_pairs_opponent(int count, unsigned round, int player);

/* Returns the number of rounds that --pairs asks of this team; 1 for a rank alone. */
unsigned assay_pairs_count(const assay_team *team, int pairs);

/*
 * Makes the plan pairwise, and repeats each step that it has so far for every round. With
 * `whole_nodes` a rank is paired with that of the same local number on the other node, and
 * otherwise only each node's first takes part. A rank alone keeps an ordinary plan.
 */
void assay_pairs_plan(assay_plan *plan, int pairs, bool whole_nodes);

/* Adds the arrays of a ping-pong: the one received and, on the lower rank, the one first sent. */
void assay_pairs_add_message(assay_plan *plan, uint64_t bytes);

/* Makes round trips with the partner, in the arrays of assay_pairs_add_message from `first` on. */
void assay_pairs_ping_pong(const assay_job *job, int first, uint64_t trips);
