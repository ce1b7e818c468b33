/* assay compare: finds what changed from the runs of one file to those of another. */
#pragma once

#include "analysis/fleet.h"

/*
 * Judges B, and adds the findings and the alerts of the comparison. It gives each host one spelling
 * in both fleets. `noise` is that between runs, or 0 to measure or assume it for each workload.
 */
void assay_compare(assay_fleet *a, assay_fleet *b, double threshold, double noise,
                   assay_findings *findings);
