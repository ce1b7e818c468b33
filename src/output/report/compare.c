/* The report of assay compare. */
#include <math.h>

#include "output/report/sections.h"
#include "results/json.h"

#define FULL_SCALE 0.15 /* of a change's picture */

static assay_cell side_cell(assay_document *doc, const json_t *change, const char *key)
{
    const json_t *side = json_object_get(change, key);

    if (json_object_get(side, "median"))
        return assay_doc_rate_cell(doc, side, "median", change);
    return (assay_cell){ side ? assay_record_text(side, "status") : "-", .tone = ASSAY_TONE_FAINT };
}

static void write_change(assay_document *doc, const json_t *change, bool with_device)
{
    double value = assay_number_or_nan(change, "change"), low = assay_number_or_nan(change, "low"),
           high = assay_number_or_nan(change, "high");
    assay_cell verdict = assay_doc_verdict_cell(change);
    assay_cell cells[] = {
        assay_doc_device_cell(doc, change),
        assay_doc_row_cell(doc, change),
        side_cell(doc, change, "a"),
        side_cell(doc, change, "b"),
        { .text = assay_doc_percent(doc, value, true), .tone = verdict.tone },
        { .text = "" },
        verdict,
    };

    if (isfinite(value + low + high))
        cells[5] = (assay_cell){ assay_doc_text(doc, "%s to %s", assay_doc_percent(doc, low, true),
                                                assay_doc_percent(doc, high, true)),
                                 .tone = verdict.tone,
                                 .glyph = ASSAY_GLYPH_RANGE,
                                 .value = value / FULL_SCALE,
                                 .low = low / FULL_SCALE,
                                 .high = high / FULL_SCALE };
    cells[6].detail = assay_record_text(change, "text");
    assay_doc_row(doc, cells + !with_device);
}

static const char *side_text(assay_document *doc, const json_t *pair, const char *key)
{
    const json_t *side = json_object_get(pair, key);

    return side ? ASSAY_DOC_FACTS(doc, side, "", "device", "", "started", "tag ", "tag") : "absent";
}

/* `changes` are in the order of their pairs; `next` is the first that is not yet written. */
static void write_pair(assay_document *doc, const json_t *pair, const json_t *changes, size_t *next)
{
    const char *differences = assay_doc_differences_cell(doc, pair).text;
    const json_t *change;

    assay_doc_subsection(doc, assay_doc_keep(doc, assay_json_model_text(pair)));
    assay_doc_paragraph(doc, assay_doc_text(doc, "A: %s", side_text(doc, pair, "a")));
    assay_doc_paragraph(doc, assay_doc_text(doc, "B: %s", side_text(doc, pair, "b")));
    if (*differences)
        assay_doc_paragraph(doc, assay_doc_text(doc, "What differs: %s", differences));
    ASSAY_DOC_TABLE(doc, "Case", ">A", ">B", ">Change", "95% interval", "Verdict");
    while ((change = json_array_get(changes, *next)) &&
           assay_record_is(change, "device", assay_record_text(pair, "device"))) {
        if (assay_doc_has_room(doc))
            write_change(doc, change, false);
        ++*next;
    }
    assay_doc_end_table(doc);
}

static void write_changes(assay_document *doc, const json_t *changes, const char *title,
                          bool faults)
{
    const json_t *change;

    assay_doc_section(doc, title, NULL);
    ASSAY_DOC_TABLE(doc, "Device", "Case", ">A", ">B", ">Change", "95% interval", "Verdict");
    ASSAY_JSON_EACH (change, changes) {
        if (assay_is_fault(change) == faults && !assay_record_is(change, "verdict", "same") &&
            !assay_record_is(change, "verdict", "undecided") && assay_doc_has_room(doc))
            write_change(doc, change, true);
    }
    assay_doc_end_table(doc);
}

static void write_differences(assay_document *doc, const json_t *pairs)
{
    json_t *counts = json_object(), *count;
    const json_t *pair;
    const char *text;

    ASSAY_JSON_EACH (pair, pairs) {
        text = !json_object_get(pair, "a")   ? "only in B"
               : !json_object_get(pair, "b") ? "only in A"
                                             : assay_doc_differences_cell(doc, pair).text;
        assay_count_up(counts, *text ? text : "nothing");
    }
    assay_doc_section(doc, "What differs between the runs", NULL);
    ASSAY_DOC_TABLE(doc, ">Devices", "Difference");
    json_object_foreach (counts, text, count) {
        if (assay_doc_has_room(doc))
            ASSAY_DOC_ROW(doc, { .text = assay_doc_text(doc, "%.0f", json_number_value(count)) },
                          { .text = assay_doc_text(doc, "%s", text) });
    }
    assay_doc_end_table(doc);
    json_decref(counts);
}

void assay_doc_compare(assay_document *doc, const json_t *analysis)
{
    const json_t *pairs = assay_findings(analysis, "pair"),
                 *changes = assay_findings(analysis, "change"), *pair;
    size_t next = 0;

    assay_doc_notices(doc, analysis);
    if (json_array_size(pairs) <= ASSAY_MAX_IN_DETAIL && doc->length != ASSAY_FAULTS_ONLY) {
        assay_doc_section(doc, "From A to B", NULL);
        ASSAY_JSON_EACH (pair, pairs)
            write_pair(doc, pair, changes, &next);
        return;
    }
    write_changes(doc, changes, "Slower, or newly failed", true);
    if (doc->length == ASSAY_FAULTS_ONLY)
        return;
    write_differences(doc, pairs);
    write_changes(doc, changes, "Other changes", false);
}
