/* Judges whether a result is as fast as its hardware should be. See doc/verdicts.md. */
#pragma once

#include "common/abi/backend.h"
#include "results/record.h"

/* The facts beyond a result's own figures that its threshold depends on. */
typedef struct {
    const assay_info *device;
    assay_peak_kind peak_kind;
    double share;      /* the case's threshold, as a share of the peak; 0 if it does not apply */
    double work;       /* of one execution: the result's rate if that took a second */
    double capped_mhz; /* the clock, if only the default power cap throttled it; else 0 */
} assay_speed_evidence;

/* Gives a result that passed its verdict, its threshold if it has one, and a note on a power cap.
 */
void assay_judge_speed(assay_result *result, const assay_speed_evidence *evidence);
