/* Judges whether a result is as fast as its hardware should be. See doc/verdicts.md. */
#pragma once

#include "common/abi/backend.h"
#include "results/field.h"

/* These throttles are faults. The others are settings, or the sign of a heavy load. */
#define ASSAY_FAULTY_THROTTLES                                                                     \
    (ASSAY_THROTTLE_HEAT | ASSAY_THROTTLE_BRAKE | ASSAY_THROTTLE_HARDWARE)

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

/* Gives a phase of a burn its verdict on speed and its threshold, by the device's peaks. */
void assay_judge_burn_speed(assay_result *phase, const assay_device *device);

/* Returns a round as a result, judged by today's thresholds. Its `base.kind` stays that of a round.
 */
const assay_result *assay_round_as_result(assay_arena *arena, const assay_device *device,
                                          const assay_round *round);

/* Whether a device is a MIG slice, by its name or by the UUID of its card, which may be "". */
bool assay_is_slice(const char *name, const char *parent);

/* Whether the thresholds rest on measurements of the model that has this name. */
bool assay_is_measured_model(const char *name);

/* Whether the name is that of a desktop, workstation or laptop card, which heat may well throttle.
 */
bool assay_is_desktop_model(const char *name);

/* Whether another process or rank used the device during the result. */
bool assay_result_is_shared(const assay_result *result);

/* Whether the host, rather than the device, sets the result's speed. */
bool assay_is_bound_by_host(const assay_result *result);

/* Whether a slow result has no reading of its clock, and a default power cap could explain it. */
bool assay_may_be_capped(const assay_device *device, const assay_result *result);

/* Whether an administrator's power limit or clock setting throttled the result. */
bool assay_is_capped_by_setting(const assay_device *device, const assay_result *result);
