#include "output/report/collect.h"

#include <stdlib.h>

#include "common/text.h"
#include "common/util.h"
#include "output/text/details.h"
#include "results/json.h"

/* Records are shared with the caller, not copied: a fleet's would not fit in memory twice. */
void assay_dossier_record(assay_page *page, const json_t *record)
{
    assay_dossier *dossier = page->state;
    json_t *findings = json_object_get(dossier->latest, "findings");

    if (!dossier->records)
        *dossier = (assay_dossier){ .records = json_array(),
                                    .runs = json_array(),
                                    .analyses = json_array(),
                                    .subjects = json_array(),
                                    .slow = json_array(),
                                    .present = json_object() };
    json_array_append(dossier->records, (json_t *)record);
    if (findings && assay_record_is(page->run, "run", assay_record_text(record, "run")))
        json_array_append(
            assay_json_member(findings, assay_record_text(record, "record"), json_array),
            (json_t *)record);
}

void assay_dossier_begin_run(assay_page *page)
{
    assay_dossier *dossier = page->state;
    bool is_analysis = *assay_record_text(page->run, "analysis");

    dossier->latest = is_analysis ? json_pack("{sO s{}}", "head", page->run, "findings")
                                  : json_pack("{sO s[]}", "head", page->run, "subjects");
    json_array_append_new(is_analysis ? dossier->analyses : dossier->runs, dossier->latest);
    json_object_clear(dossier->present);
}

void assay_dossier_device(assay_page *page, const json_t *device)
{
    assay_dossier *dossier = page->state;
    json_t *subjects = json_object_get(dossier->latest, "subjects"), *subject;

    if (!subjects)
        return;
    subject =
        json_pack("{sO sO s[] s[]}", "device", device, "head", page->run, "results", "failed");
    json_object_set(dossier->present, assay_record_text(device, "device"), subject);
    json_array_append(subjects, subject);
    json_array_append_new(dossier->subjects, subject);
}

void assay_dossier_result(assay_page *page, const json_t *result, const json_t *device)
{
    assay_dossier *dossier = page->state;
    json_t *subject = json_object_get(dossier->present, assay_record_text(device, "device"));
    assay_row_outcome outcome = assay_row_outcome_of(result);

    if (!subject)
        return;
    json_array_append(json_object_get(subject, "results"), (json_t *)result);
    if (outcome == ASSAY_ROW_FAILED)
        json_array_append(json_object_get(subject, "failed"), (json_t *)result);
    if (assay_row_is_slow(result))
        json_array_append(dossier->slow, (json_t *)result);
    dossier->rows[outcome]++;
}

void assay_dossier_end_run(assay_page *page, const json_t *end)
{
    assay_dossier *dossier = page->state;

    if (end)
        json_object_set(dossier->latest, "end", (json_t *)end);
}

json_t *assay_findings(const json_t *analysis, const char *kind)
{
    return json_object_get(json_object_get(analysis, "findings"), kind);
}

bool assay_is_fault(const json_t *finding)
{
    return json_is_true(json_object_get(finding, "fault"));
}

void assay_dossier_free(assay_dossier *dossier)
{
    json_decref(dossier->records);
    json_decref(dossier->analyses);
    json_decref(dossier->runs);
    json_decref(dossier->subjects);
    json_decref(dossier->slow);
    json_decref(dossier->present);
}

static void append_text(json_t *texts, char *text)
{
    json_array_append_new(texts, assay_text_json(text));
    free(text);
}

static bool has_failed_row(const json_t *run)
{
    const json_t *subject;

    ASSAY_JSON_EACH (subject, json_object_get(run, "subjects"))
        if (json_array_size(json_object_get(subject, "failed")))
            return true;
    return false;
}

json_t *assay_run_problems(const json_t *run)
{
    const json_t *end = json_object_get(run, "end"), *problem;
    double status = assay_record_number(end, "exit");
    json_t *texts = json_array();

    ASSAY_JSON_EACH (problem, json_object_get(end, "problems"))
        append_text(texts, assay_prose_param(problem));
    if (!end)
        append_text(texts, assay_format("the run was interrupted, so results may be missing"));
    else if (status != 0 && json_array_size(texts) == 0 && !has_failed_row(run))
        append_text(texts, assay_format("the run ended with exit status %g", status));
    return texts;
}
