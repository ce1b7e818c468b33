#include "cli/analysis_output.h"

#include "health/waivers.h"

int assay_findings_read_policy(const assay_invocation *invocation, assay_findings *findings,
                               assay_err *err)
{
    findings->judgement.policy.strict = invocation->shared.strict;
    return assay_read_waivers(&findings->judgement, invocation->shared.waivers, err);
}

static void put(assay_output *output, const assay_run *head, assay_record *record)
{
    record->run = head->base.run;
    assay_output_put(output, record);
}

/* Where nothing fails, `history` says whether a device is slower, or has too few runs to tell. */
static assay_summary_verdict verdict_of(const assay_findings *findings,
                                        assay_analysis_kind analysis, int status)
{
    if (status == ASSAY_EXIT_FAULT)
        return ASSAY_SUMMARY_FAIL;
    if (analysis == ASSAY_ANALYSIS_HISTORY && findings->summary.verdict != ASSAY_SUMMARY_PASS)
        return findings->summary.verdict;
    return status == ASSAY_EXIT_OK ? ASSAY_SUMMARY_PASS : ASSAY_SUMMARY_UNDECIDED;
}

int assay_findings_write(const assay_invocation *invocation, assay_analysis_kind analysis,
                         assay_findings *findings)
{
    const assay_shared *shared = &invocation->shared;
    assay_destination destination = { shared->output, shared->format, false, shared->quiet,
                                      .verbose = shared->verbose };
    assay_run *head = assay_run_new(&findings->arena, invocation->argc, invocation->argv);
    assay_end end = ASSAY_BLANK(assay_end);
    int status = assay_exit_status(&findings->judgement, false);
    assay_output *output;
    assay_err err;

    head->analysis = analysis;
    findings->summary.verdict = verdict_of(findings, analysis, status);
    assay_judgement_sort(&findings->judgement);
    end.ended = assay_time_now();
    end.exit_status = status;
    if (assay_output_open(&destination, &output, &err)) {
        status = assay_exit_with(&err, ASSAY_EXIT_USAGE);
    } else {
        assay_output_put(output, &head->base);
        put(output, head, &findings->summary.base);
        ASSAY_EACH_VALUE (record, findings->records)
            put(output, head, record);
        assay_output_put_judgement(output, &findings->judgement, head->base.run);
        put(output, head, &end.base);
        status = assay_exit_status(&findings->judgement, assay_output_close(output) != 0);
    }
    assay_findings_free(findings);
    return status;
}
