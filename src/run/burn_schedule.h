/* Which phases a round of a burn has, in what order, for how long, and with which seeds. */
#pragma once

#include "bench/bench.h"

enum {
    ASSAY_MAX_PHASES = 16
};

typedef enum {
    ASSAY_EVERY_ROUND,
    ASSAY_FIRST_ROUND, /* on the cold device */
    ASSAY_ONLY_ROUND   /* if no second round will come, to read what the first left in memory */
} assay_phase_rounds;

typedef struct {
    const assay_case *bcase;
    assay_phase_rounds rounds;
    double share;   /* of a round, beside those of the other phases */
    double hold_s;  /* from assay_burn_schedule_time */
    int64_t replay; /* the seed that it repeats, or -1 */
    /* A replay keeps to the `params` of the find's round. Each is 0 where that has none. */
    uint64_t bytes, dimension;
    bool chains;
} assay_phase;

/* A schedule starts zeroed. */
typedef struct {
    assay_phase phases[ASSAY_MAX_PHASES];
    size_t count;
    uint64_t min_rounds; /* from assay_burn_schedule_time */
    unsigned loads;      /* a bit for each assay_load_kind */
    uint64_t seed;
    double max_units_s;  /* of one phase, from assay_burn_schedule_time */
    double held_units_s; /* so far */
} assay_burn_schedule;

/* Adds the phases of the loads in a list such as "arithmetic,units"; NULL stands for all. */
int assay_burn_schedule_loads(assay_burn_schedule *schedule, const char *list, assay_err *err);

/* Adds a phase for each of the first few pieces of work in which a result file has a find. */
int assay_burn_schedule_replay(assay_burn_schedule *schedule, const char *path, assay_err *err);

/* Makes the one round of a quick check, and returns for how long it holds its loads. */
double assay_burn_schedule_quick(assay_burn_schedule *schedule);

/* Divides a burn of `time_s` into rounds. No phase lasts over `max_phase_s`. */
void assay_burn_schedule_time(assay_burn_schedule *schedule, double time_s, double max_phase_s);

/* Returns how long to hold a phase that begins `elapsed_s` into the burn, and counts it as held. */
double assay_burn_schedule_hold(assay_burn_schedule *schedule, size_t phase, double elapsed_s);

/* Returns the seed of a phase in a round, which counts from 0. */
uint64_t assay_burn_schedule_seed(const assay_burn_schedule *schedule, uint64_t round,
                                  size_t phase);
