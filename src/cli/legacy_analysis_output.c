#include "cli/analysis_output.h"

#include <stdlib.h>
#include <string.h>

#include "common/util.h"
#include "results/json.h"

/* `run` goes second, as in every record. */
static void put(assay_sink *sink, const json_t *head, json_t *finding)
{
    json_t *record = json_object();

    ASSAY_COPY_KEYS(record, finding, "record");
    ASSAY_COPY_KEYS(record, head, "run");
    json_object_update(record, finding);
    json_object_clear(finding);
    assay_sink_put(sink, record);
    json_decref(record);
}

int assay_analysis_write(const assay_invocation *invocation, const char *name,
                         assay_findings_list *list, int undecided)
{
    const assay_shared *shared = &invocation->shared;
    assay_destination destination = { shared->output, shared->format, false, shared->quiet,
                                      shared->verbose };
    int status = assay_record_is(list->summary, "verdict", "undecided") ? undecided : ASSAY_EXIT_OK;
    json_t *head, *record;
    assay_sink *sink;
    assay_err err;

    if (assay_sink_open(&destination, &sink, &err)) {
        assay_findings_free(list);
        return assay_exit_with(&err, ASSAY_EXIT_USAGE);
    }
    status = list->faults ? ASSAY_EXIT_FAULT : status;
    head = assay_head_record(invocation);
    assay_record_set_text(head, "analysis", name);
    record = json_pack("{ss si}", "record", "end", "exit", status);
    assay_record_set_time(record, "ended");
    json_array_append_new(list->records, record);

    assay_sink_put(sink, head);
    put(sink, head, list->summary);
    ASSAY_JSON_EACH (record, list->records)
        put(sink, head, record);
    json_decref(head);
    assay_findings_free(list);
    return assay_sink_close(sink) && status != ASSAY_EXIT_FAULT ? ASSAY_EXIT_SELF : status;
}
