/*
 * What the pairs of one rail test show of each end: a card with the adapter that it uses. The run
 * asks this whom to pair next, and the judge asks it of the records, so the two cannot disagree.
 */
#pragma once

#include "results/record.h"

#define ASSAY_RAIL_SLOW_SHARE 0.75              /* of the usual rate */
#define ASSAY_RAIL_MIN_JUDGED (16.0 * ASSAY_MI) /* bytes: shorter messages time the latency */

typedef enum {
    ASSAY_TRIAL_NONE,
    ASSAY_TRIAL_PASSED,
    ASSAY_TRIAL_WRONG,
    ASSAY_TRIAL_BROKEN,
    /* The rest say nothing of the link. */
    ASSAY_TRIAL_UNSUPPORTED,
    ASSAY_TRIAL_VOID /* a card or assay failed by itself, or the time was up */
} assay_trial_outcome;

/* One pair's result, without pointers, so that ranks can send it. */
typedef struct {
    assay_trial_outcome outcome;
    int32_t ranks[2];
    bool at_fault[2]; /* for saying nothing of the link */
    bool crossed;     /* the ends are of different rails, which a fabric need not join */
    double rate;      /* 0 unless it can be held against others */
} assay_rail_trial;

typedef struct {
    assay_rail_trial trial;
    double usual;         /* the rate of links between cards of these models; 0 if unknown */
    bool is_slow, is_bad; /* bad is slow, wrong or broken */
} assay_rail_link;

typedef struct {
    uint64_t model;                      /* the caller's hash of the card's name */
    ASSAY_LIST(assay_rail_link *) links; /* those that say something */
    bool is_unusable;
    bool is_cleared; /* one of its links is good */
    bool is_pinned;  /* none is, and those with two partners that are cleared are bad */
} assay_rail_standing;

/* A survey starts zeroed, but for `count` and as many `ends`, by rank, which have their models. */
typedef struct {
    assay_rail_standing *ends;
    size_t count;
    ASSAY_LIST(assay_rail_link *) links; /* in the order of their trials */
} assay_rail_survey;

static inline bool assay_result_is_of_rail(const assay_result *result)
{
    return assay_equal(result->workload->benchmark, "rail");
}

/* Whether a result is one pair's in the rail test. */
bool assay_result_is_rail_pair(const assay_result *result);

assay_rail_trial assay_rail_trial_of(const assay_result *result);

/* Adds a trial, whose ranks must be below `count`. Call assay_rail_survey_update after the last. */
assay_rail_link *assay_rail_survey_add(assay_arena *arena, assay_rail_survey *survey,
                                       const assay_rail_trial *trial);
void assay_rail_survey_update(assay_rail_survey *survey);

static inline int32_t assay_rail_far_end(const assay_rail_link *link, int32_t rank)
{
    return link->trial.ranks[link->trial.ranks[0] == rank];
}

/* Returns how many links two ranks have had or, with `only_bad`, how many bad ones. */
size_t assay_rail_meetings(const assay_rail_survey *survey, int32_t rank, int32_t other,
                           bool only_bad);
