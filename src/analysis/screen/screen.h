/* assay screen: finds the devices that stand out from their model's, or miss a requirement. */
#pragma once

#include "analysis/fleet.h"

/* The rate that each device must reach in one case. */
typedef struct {
    const char *benchmark, *case_name;
    double value; /* in the case's unit, or as a fraction of the peak */
    bool is_share;
    size_t group; /* above 0, and the same, for the several cases that one name selects */
} assay_requirement;

/* What a fleet must meet. It starts zeroed, and is freed by freeing its arena. */
typedef struct {
    assay_arena arena;
    ASSAY_LIST(assay_requirement) rates;
    uint64_t devices;  /* that there must be */
    assay_tally hosts; /* that must have reported */
} assay_requirements;

/*
 * Adds the findings, which outlast the fleet. To save memory it filters and sorts each device's
 * results in place, so the fleet is good for nothing else afterwards.
 */
void assay_screen(assay_fleet *fleet, const assay_requirements *requirements, double threshold,
                  assay_findings *findings);
