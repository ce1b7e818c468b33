/* The report of assay history. */
#include <math.h>
#include <string.h>

#include "output/report/sections.h"
#include "results/json.h"

#define MAX_LISTED 12 /* points of a series, where there is no chart */

static const char *date_text(assay_document *doc, const json_t *record, const char *key)
{
    const char *time = assay_record_text(record, key);

    return isnan(assay_time_or_nan(record, key)) || strlen(time) < 16
               ? time
               : assay_doc_text(doc, "%.10s %.5s", time, time + 11);
}

static void write_shifts(assay_document *doc, const json_t *all)
{
    const json_t *series, *shift;

    assay_doc_section(doc, "Steps, drifts and failures", NULL);
    ASSAY_DOC_TABLE(doc, "Began (UTC)", "Device", "Case", "Change", "What else changed then");
    ASSAY_JSON_EACH (series, all) {
        ASSAY_JSON_EACH (shift, json_object_get(series, "shifts")) {
            if (assay_doc_has_room(doc))
                ASSAY_DOC_ROW(
                    doc, { .text = date_text(doc, shift, "began") },
                    assay_doc_device_cell(doc, series), assay_doc_row_cell(doc, series),
                    { assay_record_text(shift, "text"),
                      *assay_record_text(shift, "until")
                          ? assay_doc_text(doc, "until %s", date_text(doc, shift, "until"))
                          : "",
                      .tone = assay_record_number(shift, "change") > 0 ? ASSAY_TONE_GOOD
                                                                       : ASSAY_TONE_BAD },
                    assay_doc_differences_cell(doc, shift));
        }
    }
    assay_doc_end_table(doc);
}

static void draw_series(assay_document *doc, const json_t *series)
{
    assay_cell name = assay_doc_row_cell(doc, series);
    assay_chart chart = { assay_doc_join(doc, name.text, name.detail), "UTC",
                          assay_record_text(series, "unit"), ASSAY_SCALE_TIME,
                          .y_scale = ASSAY_SCALE_LINEAR };
    assay_chart_line *curve =
        assay_chart_series(&chart, assay_record_text(series, "backend"), ASSAY_STROKE_CURVE);
    const json_t *point, *shift;

    ASSAY_JSON_EACH (point, json_object_get(series, "points"))
        assay_series_add(curve, assay_time_or_nan(point, "time"),
                         assay_number_or_nan(point, "median"));
    ASSAY_JSON_EACH (shift, json_object_get(series, "shifts")) {
        if (curve->count)
            assay_series_add(
                assay_chart_series(&chart, assay_record_text(shift, "kind"), ASSAY_STROKE_MARK),
                assay_time_or_nan(shift, "began"), curve->points->y);
    }
    assay_doc_chart(doc, &chart);
}

/* Oldest first. */
static const char *latest_figures(assay_document *doc, const json_t *series)
{
    const json_t *points = json_object_get(series, "points"), *point;
    size_t count = json_array_size(points),
           most = doc->length == ASSAY_IN_FULL ? MAX_LISTED : MAX_LISTED / 2;
    const char *text = count > most ? "... " : "";

    ASSAY_JSON_EACH (point, points) {
        if (point_at + most >= count)
            text =
                assay_doc_text(doc, "%s%s ", text,
                               json_object_get(point, "median")
                                   ? assay_doc_figure(doc, assay_number_or_nan(point, "median"), "")
                                   : assay_record_text(point, "status"));
    }
    return assay_doc_text(doc, "%s%s", text, assay_record_text(series, "unit"));
}

static void write_events(assay_document *doc, const json_t *device)
{
    const json_t *event;

    ASSAY_DOC_TABLE(doc, "When (UTC)", "What changed");
    ASSAY_JSON_EACH (event, json_object_get(device, "events")) {
        if (assay_doc_has_room(doc))
            ASSAY_DOC_ROW(doc, { .text = date_text(doc, event, "time") },
                          assay_doc_differences_cell(doc, event));
    }
    assay_doc_end_table(doc);
}

static bool is_of(assay_document *doc, const json_t *series, const json_t *device)
{
    return series && strcmp(assay_doc_keep(doc, assay_json_device_hardware(series)),
                            assay_doc_keep(doc, assay_json_device_hardware(device))) == 0;
}

/* The series are in the order of their devices; `next` is the first that is not yet written. */
static void write_device(assay_document *doc, const json_t *device, const json_t *all, size_t *next)
{
    size_t first = *next;

    assay_doc_section(
        doc,
        assay_doc_join(doc, assay_record_text(device, "name"), assay_record_text(device, "device")),
        NULL);
    assay_doc_paragraph(
        doc, assay_doc_text(doc, "Runs: %g, from %s to %s.", assay_record_number(device, "runs"),
                            date_text(doc, device, "first"), date_text(doc, device, "last")));
    ASSAY_DOC_TABLE(doc, "Case", "Through", ">Runs", ">Noise", "Verdict", "Latest results");
    for (const json_t *series; is_of(doc, series = json_array_get(all, *next), device); ++*next) {
        if (assay_doc_has_room(doc))
            ASSAY_DOC_ROW(
                doc, assay_doc_row_cell(doc, series),
                { .text = assay_record_text(series, "backend") },
                { .text = assay_doc_text(doc, "%zu",
                                         json_array_size(json_object_get(series, "points"))) },
                { .text = assay_doc_percent(doc, assay_number_or_nan(series, "noise"), false) },
                assay_doc_verdict_cell(series), { .text = latest_figures(doc, series) });
    }
    assay_doc_end_table(doc);
    write_events(doc, device);
    /* Charts are limited, so those that changed go first. */
    for (int changed = 1; changed >= 0; changed--) {
        for (size_t i = first; i < *next; i++) {
            const json_t *series = json_array_get(all, i);

            if ((json_array_size(json_object_get(series, "shifts")) > 0) == changed &&
                json_array_size(json_object_get(series, "points")) > 1)
                draw_series(doc, series);
        }
    }
}

static void list_devices(assay_document *doc, const json_t *devices)
{
    const json_t *device;

    assay_doc_section(doc, "Devices", "Name one to see all of its results.");
    ASSAY_DOC_TABLE(doc, "Device", ">Runs", "First", "Last", "Verdict");
    ASSAY_JSON_EACH (device, devices) {
        if (assay_doc_has_room(doc))
            ASSAY_DOC_ROW(doc, assay_doc_device_cell(doc, device),
                          { .text = assay_doc_value(doc, "", device, "runs") },
                          { .text = date_text(doc, device, "first") },
                          { .text = date_text(doc, device, "last") },
                          assay_doc_verdict_cell(device));
    }
    assay_doc_end_table(doc);
}

void assay_doc_history(assay_document *doc, const json_t *analysis)
{
    const json_t *devices = assay_findings(analysis, "tracked"),
                 *all = assay_findings(analysis, "series"), *device;
    size_t next = 0;

    write_shifts(doc, all);
    if (doc->length == ASSAY_FAULTS_ONLY)
        return;
    if (json_array_size(devices) > ASSAY_MAX_IN_DETAIL) {
        list_devices(doc, devices);
        return;
    }
    ASSAY_JSON_EACH (device, devices)
        write_device(doc, device, all, &next);
}
