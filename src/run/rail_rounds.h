/*
 * Pairs the ranks of the rail test, round by round: first every card with its counterpart on the
 * next node, and then the ends of bad links with cards that have proved good. Every rank holds all
 * the results, and so comes to the same pairs. All ranks call each function.
 */
#pragma once

#include "health/rail_survey.h"
#include "mpi/team.h"

#define ASSAY_RAIL_ROUNDS 3 /* later ones are only for cards that have had no partner yet */

/* What each rank tells the others at the start. */
typedef struct {
    char pci[16];
    uint64_t model;   /* a hash of the card's name */
    uint64_t host_id; /* a hash of NCCL_HOSTID, by which ranks of one host pass for several */
} assay_rail_card;

typedef struct {
    int node, rail;
    int partner; /* in the present round; -1 for none */
} assay_rail_seat;

/* Free it by freeing its arena. */
typedef struct {
    const assay_team *team;
    assay_arena arena;
    assay_rail_seat *seats; /* by rank */
    assay_rail_survey survey;
    int nodes;
    unsigned round; /* the present one, from 1 */
} assay_rail_rounds;

void assay_rail_rounds_start(assay_rail_rounds *rounds, const assay_team *team, const char *pci,
                             const char *model);

/* Sets the partners of the next round, without communicating. Returns false if there are none. */
bool assay_rail_rounds_next(assay_rail_rounds *rounds);

/* Shares the round's results. `result` is the one that this rank writes, or NULL. */
void assay_rail_rounds_share(assay_rail_rounds *rounds, const assay_result *result);
