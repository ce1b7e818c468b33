/* assay compare: finds what changed from the runs of one file to those of another. */
#pragma once

#include "analysis/fleet.h"

/*
 * Adds the findings, which outlast the fleets. `noise` is that between runs, or 0 for the usual
 * one of each workload.
 */
void assay_compare(const assay_fleet *a, const assay_fleet *b, double threshold, double noise,
                   assay_findings *findings);
