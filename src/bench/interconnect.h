/* What the benchmarks of links share: bus, peer, network, contention and collective. */
#pragma once

#include "bench/launcher.h"
#include "common/abi/collectives.h"

/* The variants of the cases of network, contention and collective. */
enum {
    LINK_LATENCY,
    LINK_BANDWIDTH,
    LINK_BUS,
    LINK_ALL_REDUCE,
    LINK_ALL_GATHER,
    LINK_ALL_TO_ALL,
    LINK_LOADED /* is added to one of the first three: the other of bus and network is busy */
};

enum {
    LINK_SHORT_BYTES = 8,  /* of the message whose latency is timed */
    LINK_SHORT_TRIPS = 256 /* round trips of that message in one execution */
};

/* The parameters of these benchmarks. Each has options for those that it uses. */
typedef struct {
    uint64_t length;
    bool sweep;
    int pairs; /* ASSAY_PAIRS_ONE or ASSAY_PAIRS_ALL */
    double stall_s;
} assay_link_params;

#define LINK_FIELD(name) offsetof(assay_link_params, name)

/* The contents of an option table's entry for --stall, of the benchmarks that use NCCL. */
#define ASSAY_STALL_OPTION                                                                         \
    "stall", 0, ASSAY_TIME, LINK_FIELD(stall_s), "10s",                                            \
        .help = "give NCCL's work up as broken when it is overdue by this long; starting NCCL "    \
                "may take a few times as long"

/* Returns the part of a collective's bytes that must leave each rank, to the nearest byte. */
static inline uint64_t assay_bus_bytes(uint64_t bytes, uint64_t ranks)
{
    return bytes - (bytes + ranks / 2) / ranks;
}

/* Loads NCCL for a job, and names it as the plan's library. `for_adapters` is the module's. */
int assay_load_nccl(assay_job *job, bool for_adapters, const struct assay_collectives **module,
                    assay_err *err);

/* The data sent over a bus or a network. Each sender has its own, so that a mix-up shows. */

/* Writes a sender's random bytes. None is ASSAY_POISON, so even a single missing one shows. */
void assay_payload(uint64_t sender, uint64_t first, size_t count, uint8_t *out);

/* These fill an array with the bytes of sender 0, and of sender 1. */
assay_fill_fn assay_payload_out, assay_payload_back;

/*
 * These fill an array with this rank's floats, and with their sums over the team. The floats are
 * whole and above 0, so a sum is exact in any order (for up to 30,000 ranks), and a missing term
 * shows.
 */
assay_fill_fn assay_payload_terms, assay_payload_sums;

/* Which ranks exchange messages with which. On a single node, each rank stands for a node. */

enum {
    ASSAY_PAIRS_ONE,
    ASSAY_PAIRS_ALL
};

extern const char *const assay_pairs_names[];

/* The contents of an option table's entry for --pairs. */
#define ASSAY_PAIRS_OPTION                                                                         \
    "pairs", 0, ASSAY_CHOICE, LINK_FIELD(pairs), "one",                                            \
        .choices = assay_pairs_names,                                                              \
        .help = "pair each node with one other (two, if their number is odd), or with all in "     \
                "turn, which names a slow link or node"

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
