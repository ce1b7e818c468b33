/* Whether a row is as fast as its hardware should be, and if not why. See doc/verdicts.md. */
#ifndef ASSAY_HEALTH_THRESHOLDS_H
#define ASSAY_HEALTH_THRESHOLDS_H

#include "bench/bench.h"
#include "monitor/telemetry.h"

/* Who else of this job was at work. */
typedef struct {
    unsigned sharers; /* the ranks on this device, its own included */
    bool neighbours;  /* other devices of the host were measured at the same time */
} assay_sharing_info;

/* Gives a row that passed its `verdict` and, as they apply, its floor, cause and energy. */
void assay_verdict_give(json_t *row, const assay_plan *plan, const assay_telemetry *conditions,
                        assay_sharing_info company);

#endif
