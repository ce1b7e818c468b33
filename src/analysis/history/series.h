/* Judges one workload of one device over time. */
#pragma once

#include "results/db.h"

/* A result, with the device and run that it belongs to. */
typedef struct {
    const assay_result *result;
    const assay_device_run *source;
} assay_observation;

/* A list of observations is in order of time. That of a series is never empty. */
typedef ASSAY_LIST(assay_observation) assay_observations;

/* Returns when a result was recorded or, if it does not say, when its run began. */
static inline const char *assay_observation_time(const assay_observation *observation)
{
    return *observation->result->time ? observation->result->time
                                      : observation->source->run->head->started;
}

/* Fills in a series' points, figures, shifts and verdict. It must have its workload already. */
void assay_series_judge(assay_arena *arena, assay_series *series,
                        const assay_observations *observations, double threshold);

/* All series of one piece of hardware, and its runs. It starts zeroed. */
typedef struct {
    ASSAY_MAP(assay_observations) series;
    ASSAY_MAP(size_t) run_numbers[2]; /* by ID, from 1 in order of time; [1] has the burns alone */
} assay_series_set;

/* Whether one of the set's series has ended, and so no longer tells how its device is. */
bool assay_series_is_abandoned(const assay_series_set *set, const assay_observations *observations);
