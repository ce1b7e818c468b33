#include "cli/analysis_output.h"

#include "output/output.h"

static void put(assay_output *output, const assay_run *head, assay_record *record)
{
    record->run = head->base.run;
    assay_output_put(output, record);
}

int assay_findings_write(const assay_invocation *invocation, assay_analysis_kind analysis,
                         assay_findings *findings, int undecided_status)
{
    const assay_shared *shared = &invocation->shared;
    assay_destination destination = { shared->output, shared->format, false, shared->quiet,
                                      shared->verbose };
    bool undecided = findings->summary.verdict == ASSAY_SUMMARY_UNDECIDED;
    int status = findings->faults ? ASSAY_EXIT_FAULT : undecided ? undecided_status : ASSAY_EXIT_OK;
    assay_run *head = assay_run_new(&findings->arena, invocation->argc, invocation->argv);
    assay_end *end = ASSAY_ADD_FINDING(findings, assay_end);
    assay_output *output;
    assay_err err;

    head->analysis = analysis;
    end->ended = assay_time_now();
    end->exit_status = status;
    if (assay_output_open(&destination, &output, &err)) {
        status = assay_exit_with(&err, ASSAY_EXIT_USAGE);
    } else {
        assay_output_put(output, &head->base);
        put(output, head, &findings->summary.base);
        ASSAY_EACH_VALUE (record, findings->records)
            put(output, head, record);
        if (assay_output_close(output) && status != ASSAY_EXIT_FAULT)
            status = ASSAY_EXIT_SELF;
    }
    assay_arena_free(&findings->arena);
    return status;
}
