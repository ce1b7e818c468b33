/* What compare, screen and history share: the policy that they judge by, and their output. */
#pragma once

#include "analysis/findings.h"
#include "cli/command.h"

/* Gives the findings' judgement the policy of --strict and --waive. Call it before assay_judge. */
int assay_findings_read_policy(const assay_invocation *invocation, assay_findings *findings,
                               assay_err *err);

/*
 * Writes the findings and their alerts as a run, frees them, and returns the exit status. The
 * judgement gives the summary's verdict, and the databases that it judged must still be there.
 */
int assay_findings_write(const assay_invocation *invocation, assay_analysis_kind analysis,
                         assay_findings *findings);
