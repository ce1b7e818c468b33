/* What a burn has shown of one device so far. It stays the same size however long that lasts. */
#ifndef ASSAY_RUN_BURN_STATS_H
#define ASSAY_RUN_BURN_STATS_H

#include "monitor/telemetry.h"

enum {
    ASSAY_PHASES = 2, /* in a round: the cases of assay_burn_bench */
    ASSAY_RECENT = 64
};

/* A phase that passed. */
typedef struct {
    double at_s, rate;
    assay_telemetry conditions;
} assay_burn_sample;

typedef struct {
    json_t *latest; /* the row */
    uint64_t ended, checked;
    bool failed;

    /* Those of the first minute, as sums; then a ring of the latest. */
    struct {
        double since_s, rate, clock_mhz;
        unsigned count;
    } first;
    assay_burn_sample recent[ASSAY_RECENT];
    uint64_t later;
} assay_phase_log;

/* Starts zeroed but for the first two. */
typedef struct {
    double planned_s, full_mhz;
    assay_phase_log phases[ASSAY_PHASES];
    const char *status; /* of the first failure, or NULL */
    json_t *reason, *finds;
    json_t *cause; /* of the first phase in which more than its own power cap held the card */
    double wrong, peak_temperature_c, peak_power_w;
} assay_burn_stats;

/* Counts a phase's row, which it keeps, and gives the body of its `round` record. */
json_t *assay_burn_stats_add(assay_burn_stats *endurance, size_t phase, json_t *row,
                             const assay_telemetry *conditions, double elapsed_s);

/* Only the first failure counts. `status` must last, and `reason` is shared. */
void assay_burn_stats_fail(assay_burn_stats *endurance, const char *status, json_t *reason);

/* Those in which every phase was finished and checked. */
uint64_t assay_burn_stats_rounds(const assay_burn_stats *endurance);

/* The body of the `burn` record. */
json_t *assay_burn_stats_summary(const assay_burn_stats *endurance, bool interrupted,
                                 double elapsed_s);

void assay_burn_stats_free(assay_burn_stats *endurance);

#endif
