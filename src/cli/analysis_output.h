/* What the commands that judge result files share. */
#ifndef ASSAY_CLI_ANALYSIS_OUTPUT_H
#define ASSAY_CLI_ANALYSIS_OUTPUT_H

#include "analysis/findings.h"
#include "cli/command.h"

/* From 2% or 2 to 0.02. */
int assay_percent_read(const char *option, const char *text, double *fraction, assay_err *err);

/*
 * Writes the findings as a run of the command, and frees them. Returns the exit status, which is
 * `undecided` if nothing could be judged.
 */
int assay_analysis_write(const assay_invocation *invocation, const char *name,
                         assay_findings_list *list, int undecided);

#endif
