/* The report on runs: the verdict, the faults, and each rate beside its limit. */
#include <stdlib.h>

#include "common/util.h"
#include "output/report/by_model.h"
#include "output/report/sections.h"
#include "output/text/details.h"
#include "results/json.h"

#define MAX_MODELS 50
#define MAX_SHEETS 16 /* a node of eight cards, through two back ends */

typedef struct {
    size_t devices, hosts, failed_devices;
    size_t faulty_runs, unfinished_runs; /* for other causes than a result */
} census;

static census take_census(const assay_dossier *dossier)
{
    json_t *devices = json_object(), *hosts = json_object(), *failed = json_object();
    const json_t *subject, *run;
    census c = { 0 };

    ASSAY_JSON_EACH (subject, dossier->subjects) {
        const json_t *device = json_object_get(subject, "device");
        char *hardware = assay_json_device_on_host(device);

        assay_count_up(devices, hardware);
        json_object_set(hosts, assay_record_text(device, "host"), json_null());
        if (json_array_size(json_object_get(subject, "failed")))
            assay_count_up(failed, hardware);
        free(hardware);
    }
    ASSAY_JSON_EACH (run, dossier->runs) {
        json_t *problems = assay_run_problems(run);
        double status = assay_record_number(json_object_get(run, "end"), "exit");

        if (json_array_size(problems) && status == ASSAY_EXIT_FAULT)
            c.faulty_runs++;
        else if (json_array_size(problems))
            c.unfinished_runs++;
        json_decref(problems);
    }
    c.devices = json_object_size(devices);
    c.hosts = json_object_size(hosts);
    c.failed_devices = json_object_size(failed);
    json_decref(devices);
    json_decref(hosts);
    json_decref(failed);
    return c;
}

static void write_verdict(assay_document *doc, census c)
{
    const size_t *rows = doc->dossier->rows;
    size_t passed = rows[ASSAY_ROW_PASSED], failed = rows[ASSAY_ROW_FAILED];
    size_t slow = json_array_size(doc->dossier->slow);
    assay_headline v = { .title = "Device report",
                         .tone = ASSAY_TONE_BAD,
                         .word = "Failed",
                         .counts = {
                             { "Devices", c.devices, ASSAY_TONE_PLAIN },
                             { "Hosts", c.hosts, ASSAY_TONE_PLAIN },
                             { "Passed", passed, ASSAY_TONE_GOOD },
                             { "Slow", slow, ASSAY_TONE_DOUBT },
                             { "Failed", failed, ASSAY_TONE_BAD },
                             { "Unsupported", rows[ASSAY_ROW_UNSUPPORTED], ASSAY_TONE_PLAIN } } };

    if (failed) {
        v.sentence = assay_doc_text(doc, "%zu of %s failed, on %zu of %s.", failed,
                                    assay_doc_count(doc, passed + failed, "result"),
                                    c.failed_devices, assay_doc_count(doc, c.devices, "device"));
    } else if (c.faulty_runs) {
        v.sentence =
            assay_doc_text(doc, "No result failed, but %s found a fault outside the results.",
                           assay_doc_count(doc, c.faulty_runs, "run"));
    } else if (!passed) {
        v.tone = ASSAY_TONE_DOUBT;
        v.word = "Nothing measured";
        v.sentence = "No result passed, and none failed.";
    } else if (c.unfinished_runs) {
        v.tone = ASSAY_TONE_DOUBT;
        v.word = "Incomplete";
        v.sentence = assay_doc_text(doc, "No result failed, but %s did not finish as asked.",
                                    assay_doc_count(doc, c.unfinished_runs, "run"));
    } else if (slow) {
        v.tone = ASSAY_TONE_DOUBT;
        v.word = "Slow";
        v.sentence = assay_doc_text(
            doc, "Every checked output was correct, but %zu of %s %s slow for the hardware.", slow,
            assay_doc_count(doc, passed, "result"), slow == 1 ? "is" : "are");
    } else {
        v.tone = ASSAY_TONE_GOOD;
        v.word = "Passed";
        v.sentence = assay_doc_text(doc, "Every checked output was correct: %s on %s.",
                                    assay_doc_count(doc, passed, "result"),
                                    assay_doc_count(doc, c.devices, "device"));
    }
    assay_doc_verdict(doc, &v);
}

static const char *remarks_on(assay_document *doc, const json_t *result)
{
    static const char *const keys[] = { "reason", "cause", "note" };
    const char *text = assay_prose_cache(result);

    for (size_t i = 0; i < ASSAY_COUNT_OF(keys); i++)
        text = assay_doc_join(doc, text, assay_record_text(result, keys[i]));
    if (*assay_prose_energy(result).text)
        text = assay_doc_join(
            doc, text, assay_doc_text(doc, "%s a unit of work", assay_prose_energy(result).text));
    if (assay_json_result_figure(result, "communication_seconds") >= 0)
        text = assay_doc_join(
            doc, text,
            assay_doc_text(
                doc, "computing %s, communicating %s",
                assay_text_seconds(assay_record_number(result, "compute_seconds")).text,
                assay_text_seconds(assay_record_number(result, "communication_seconds")).text));
    return text;
}

static assay_cell status_cell(const json_t *result)
{
    static const assay_tone tones[] = { ASSAY_TONE_GOOD, ASSAY_TONE_FAINT, ASSAY_TONE_BAD };
    const char *status = assay_record_text(result, "status");

    if (assay_row_is_slow(result))
        return (assay_cell){ .text = "passed, slow", .tone = ASSAY_TONE_DOUBT };
    if (assay_record_is(result, "verdict", "ok") &&
        assay_row_outcome_of(result) == ASSAY_ROW_PASSED)
        status = "passed, ok";
    return (assay_cell){ .text = *status ? status : "unknown",
                         .tone = tones[assay_row_outcome_of(result)] };
}

static void write_faults(assay_document *doc)
{
    const json_t *subject, *result, *run, *problem;

    assay_doc_section(doc, "Faults", NULL);
    ASSAY_DOC_TABLE(doc, "Device", "Case", "Check", "Reason");
    ASSAY_JSON_EACH (subject, doc->dossier->subjects)
        ASSAY_JSON_EACH (result, json_object_get(subject, "failed"))
            if (assay_doc_has_room(doc))
                ASSAY_DOC_ROW(doc, assay_doc_device_cell(doc, result),
                              assay_doc_row_cell(doc, result), status_cell(result),
                              { .text = remarks_on(doc, result) });
    assay_doc_end_table(doc);
    ASSAY_DOC_TABLE(doc, "Run", "Problem");
    ASSAY_JSON_EACH (run, doc->dossier->runs) {
        const json_t *head = json_object_get(run, "head");
        json_t *problems = assay_run_problems(run);

        ASSAY_JSON_EACH (problem, problems)
            if (assay_doc_has_room(doc))
                ASSAY_DOC_ROW(doc,
                              { .text = assay_record_text(head, "host"),
                                .detail = assay_record_text(head, "run") },
                              { .text = json_string_value(problem) });
        json_decref(problems);
    }
    assay_doc_end_table(doc);
}

static void write_slow(assay_document *doc)
{
    const json_t *result;

    assay_doc_section(doc, "Slow results",
                      "These are correct, but below the floor that a healthy device reaches.");
    ASSAY_DOC_TABLE(doc, "Device", "Case", ">Median", ">Floor", "Cause");
    ASSAY_JSON_EACH (result, doc->dossier->slow)
        if (assay_doc_has_room(doc))
            ASSAY_DOC_ROW(doc, assay_doc_device_cell(doc, result), assay_doc_row_cell(doc, result),
                          assay_doc_rate_cell(doc, result, "median", result),
                          assay_doc_rate_cell(doc, result, "floor", result),
                          { .text = assay_record_text(result, "cause") });
    assay_doc_end_table(doc);
}

static void write_growth(assay_document *doc)
{
    const json_t *record;

    assay_doc_section(doc, "Error counters that grew", NULL);
    ASSAY_DOC_TABLE(doc, "Device", "During the run");
    ASSAY_JSON_EACH (record, doc->dossier->records)
        if (assay_record_is(record, "record", "health") &&
            json_object_size(json_object_get(record, "growth")) && assay_doc_has_room(doc))
            ASSAY_DOC_ROW(doc, assay_doc_device_cell(doc, record),
                          { .text = assay_doc_keep(doc, assay_prose_growth(record)) });
    assay_doc_end_table(doc);
}

/* Where there is a chart, a sweep has only its last row in the table, and those that failed. */
static bool is_charted(const assay_document *doc, const json_t *model, const json_t *result)
{
    return doc->medium->chart && assay_is_inside_sweep(model, result);
}

static void write_result(assay_document *doc, const json_t *result)
{
    const char *unit = assay_record_text(result, "unit");
    assay_label interval = assay_json_result_interval(result);
    assay_cell check = status_cell(result);

    check.detail = remarks_on(doc, result);
    ASSAY_DOC_ROW(
        doc, assay_doc_row_cell(doc, result),
        { .text = assay_doc_figure(doc, assay_json_result_figure(result, "median"), unit) },
        { .text = *interval.text == '+' ? assay_doc_text(doc, "±%s", interval.text + 3) : "" },
        { .text = assay_doc_figure(doc, assay_json_result_figure(result, "limit"), "") },
        assay_doc_bar_cell(doc, assay_json_result_share(result)), check);
}

static void write_sheet(assay_document *doc, const json_t *model, const json_t *sheet)
{
    const json_t *device = json_object_get(sheet, "device"), *result;
    const char *about = assay_record_text(device, "device");
    size_t others = (size_t)assay_record_number(sheet, "runs") - 1;

    if (json_array_size(doc->dossier->runs) > 1)
        about = assay_doc_join(doc, about,
                               assay_record_text(json_object_get(sheet, "head"), "started"));
    if (others)
        about = assay_doc_text(doc, "%s and %s", about, assay_doc_count(doc, others, "other run"));
    assay_doc_subsection(doc, assay_record_text(model, "title"));
    assay_doc_paragraph(
        doc, assay_doc_join(doc, about, assay_doc_value(doc, "warning: ", device, "warning")));
    ASSAY_DOC_TABLE(doc, "Case", ">Median", ">Interval", ">Limit", "Of limit", "Check");
    ASSAY_JSON_EACH (result, json_object_get(sheet, "results"))
        if ((assay_row_outcome_of(result) != ASSAY_ROW_PASSED || !is_charted(doc, model, result)) &&
            assay_doc_has_room(doc))
            write_result(doc, result);
    assay_doc_end_table(doc);
}

static void write_group(assay_document *doc, const json_t *group, const assay_group_stats *spread)
{
    const json_t *first = json_array_get(group, 0), *result;
    size_t passed = 0, unsupported;
    assay_cell check;

    ASSAY_JSON_EACH (result, group)
        passed += assay_row_outcome_of(result) == ASSAY_ROW_PASSED;
    unsupported = json_array_size(group) - passed - spread->failed;
    check =
        (assay_cell){ .text = assay_doc_text(doc, "%zu passed", passed),
                      .detail =
                          unsupported ? assay_doc_text(doc, "%zu unsupported", unsupported) : "",
                      .tone = passed ? ASSAY_TONE_GOOD : ASSAY_TONE_FAINT };
    if (spread->failed)
        check = (assay_cell){ .text = assay_doc_text(doc, "%zu failed", spread->failed),
                              .detail = assay_doc_join(doc, check.text, check.detail),
                              .tone = ASSAY_TONE_BAD };
    ASSAY_DOC_ROW(
        doc, assay_doc_case_cell(doc, first),
        { .text = assay_doc_figure(doc, spread->median, assay_record_text(first, "unit")) },
        { .text = assay_doc_figure(doc, spread->limit, "") },
        assay_doc_share_cell(doc, first, spread->median, spread->limit), check);
}

static void write_model(assay_document *doc, const json_t *model)
{
    const json_t *group;

    assay_doc_subsection(doc, assay_record_text(model, "title"));
    ASSAY_DOC_TABLE(doc, "Case", ">Median of all", ">Limit", "Of limit", "Check");
    ASSAY_JSON_EACH_VALUE (group, json_object_get(model, "groups")) {
        assay_group_stats spread = assay_group_stats_of(group);

        if ((spread.failed || !is_charted(doc, model, json_array_get(group, 0))) &&
            assay_doc_has_room(doc))
            write_group(doc, group, &spread);
    }
    assay_doc_end_table(doc);
}

/* Gives each model its `sheets`, and returns whether they are few enough to show. */
static bool make_sheets(json_t *models)
{
    size_t count = 0;
    json_t *model;

    ASSAY_JSON_EACH_VALUE (model, models) {
        json_object_set_new(model, "sheets", assay_model_sheets(model));
        count += json_array_size(json_object_get(model, "sheets"));
    }
    return count <= MAX_SHEETS;
}

static void write_results(assay_document *doc, json_t *models, bool in_detail)
{
    const json_t *model, *sheet;
    size_t count = 0;

    assay_doc_section(doc, "Results against the limit",
                      "A full bar is the most that the hardware can do, going by its clocks and "
                      "widths. A row has no bar where no limit is known.");
    ASSAY_JSON_EACH_VALUE (model, models) {
        if (in_detail)
            ASSAY_JSON_EACH (sheet, json_object_get(model, "sheets"))
                write_sheet(doc, model, sheet);
        else if (count++ < MAX_MODELS)
            write_model(doc, model);
    }
    if (count > MAX_MODELS)
        assay_doc_paragraph(
            doc, assay_doc_text(doc, "These are the first %d of %zu models.", MAX_MODELS, count));
    if (!in_detail)
        assay_doc_finder(doc);
}

void assay_doc_runs(assay_document *doc)
{
    json_t *models = assay_models_make(doc->dossier);
    census c = take_census(doc->dossier);
    bool few = c.devices <= ASSAY_MAX_IN_DETAIL;

    write_verdict(doc, c);
    write_faults(doc);
    write_slow(doc);
    write_growth(doc);
    assay_doc_burns(doc);
    write_results(doc, models, few && make_sheets(models));
    if (few)
        assay_doc_backends(doc);
    assay_doc_sweeps(doc, models);
    assay_doc_rooflines(doc, models);
    assay_doc_distributions(doc, models);
    assay_doc_inventory(doc);
    assay_doc_method(doc);
    json_decref(models);
}
