/* assay compare: finds what changed from the runs of one file to those of another. */
#ifndef ASSAY_ANALYSIS_COMPARE_COMPARE_H
#define ASSAY_ANALYSIS_COMPARE_COMPARE_H

#include "analysis/fleet.h"

/*
 * Adds the findings, which outlast the fleets. `noise` is that between runs, or 0 for the usual
 * one of each workload.
 */
void assay_compare(const assay_fleet *a, const assay_fleet *b, double threshold, double noise,
                   assay_findings *findings);

#endif
