/* Gives a measured result its verdict on speed, the cause if it is slow, and its energy. */
#pragma once

#include "bench/bench.h"
#include "monitor/telemetry.h"

/* The other ranks and devices of this job that were at work beside a result. */
typedef struct {
    unsigned sharers; /* the ranks on this device, its own included */
    bool neighbours;  /* other devices of the host were measured at the same time */
} assay_sharing_info;

/* Completes a result that passed. health/thresholds.h has the rule for the verdict. */
void assay_add_speed_verdict(assay_result *result, const assay_plan *plan,
                             const assay_telemetry *telemetry, assay_sharing_info sharing);
