/* Follows a device's health from run to run: its alerts, error counters and temperature. */
#pragma once

#include "health/judge.h"

/* The alerts that runs raise when each is judged by itself. It starts zeroed, but for `strict`. */
typedef struct {
    bool strict;
    assay_arena arena;
    assay_tally judged;                  /* the IDs of the runs so far */
    ASSAY_MAP(assay_alert_group) alerts; /* by run, and by device or else host */
} assay_past_alerts;

/* Gives the record the episodes of the hardware's alerts, and of those of its host in its runs. */
void assay_track_alerts(assay_arena *arena, assay_tracked *tracked, const assay_hardware *hardware,
                        assay_past_alerts *past);

/* Gives the record a point for each monitored run or, unless `in_full`, for each with errors. */
void assay_track_health(assay_arena *arena, assay_tracked *tracked, const assay_hardware *hardware,
                        bool in_full);
