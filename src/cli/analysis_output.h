/* Writes the findings of compare, screen or history, and gives the command's exit status. */
#pragma once

#include "analysis/findings.h"
#include "cli/command.h"

/*
 * Writes the findings as a run of the command, and frees them. Returns the exit status, which is
 * `undecided_status` if nothing could be judged.
 */
int assay_findings_write(const assay_invocation *invocation, assay_analysis_kind analysis,
                         assay_findings *findings, int undecided_status);
