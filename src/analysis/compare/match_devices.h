/* Finds which device of compare's A is which of its B. */
#pragma once

#include "analysis/fleet.h"

/* One side of a match is NULL if that fleet lacks the device. */
typedef struct {
    const assay_fleet_device *a, *b;
} assay_device_match;
typedef ASSAY_LIST(assay_device_match) assay_device_matches;

/* Returns the matches, and adds a notice for each device that A has and B has not. */
assay_device_matches assay_match_devices(assay_arena *arena, const assay_fleet *a,
                                         const assay_fleet *b, assay_findings *findings);
