/* What the commands that judge result files share. */
#ifndef ASSAY_LEGACY_CLI_ANALYSIS_OUTPUT_H
#define ASSAY_LEGACY_CLI_ANALYSIS_OUTPUT_H

#include "analysis/findings.h"
#include "cli/command.h"

/*
 * Writes the findings as a run of the command, and frees them. Returns the exit status, which is
 * `undecided` if nothing could be judged.
 */
int assay_analysis_write(const assay_invocation *invocation, const char *name,
                         assay_findings_list *list, int undecided);

#endif
