/* What the table and the reports say of a burn beyond its record: its speed, and its coverage. */
#pragma once

#include "health/judge.h"

typedef struct {
    assay_speed_verdict speed; /* by today's thresholds: slow if any round is */
    double memory_share;       /* of the device's memory that was tested; NaN if unknown */
    bool alerted; /* an alert from this run, other than a warning, stands on the device */
    bool clean;   /* nothing in the burn needs attention */
} assay_burn_outcome;

/* Returns the outcome of one of the run's burns. The run must be among those that were judged. */
assay_burn_outcome assay_burn_outcome_of(const assay_judgement *judgement, const assay_db_run *run,
                                         const assay_burn *burn);
