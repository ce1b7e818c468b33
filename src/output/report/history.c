/* The report of assay history. */
#include <inttypes.h>
#include <math.h>

#include "analysis/config_diff.h"
#include "common/util.h"
#include "output/report/sections.h"

#define MAX_LISTED 12 /* points of a series, where there is no chart */

static const char *date_text(const char *time)
{
    if (isnan(assay_time_seconds(time)) || strlen(time) < 16)
        return time;
    return assay_internf("%.10s %.5s", time, time + 11);
}

static assay_cell case_cell(const assay_series *series)
{
    return assay_placed_workload_cell(series->workload, -1, series->peer);
}

static void write_shifts(assay_document *doc, const assay_db_run *analysis)
{
    assay_doc_section(doc, "Steps, drifts and failures", NULL);
    ASSAY_DOC_TABLE(doc, "Began (UTC)", "Device", "Case", "Change", "What else changed then");
    ASSAY_EACH_RECORD (series, assay_series, analysis)
        ASSAY_EACH (shift, series->shifts)
            if (assay_doc_has_room(doc))
                ASSAY_DOC_ROW(doc, { .text = date_text(shift->began) },
                              assay_device_cell(series->device.id), case_cell(series),
                              { shift->text, assay_doc_labelled("until", date_text(shift->until)),
                                .tone = shift->change > 0 ? ASSAY_TONE_GOOD : ASSAY_TONE_BAD },
                              { .text = assay_describe_differences(&shift->differences) });
    assay_doc_end_table(doc);
}

static void write_episodes(assay_document *doc, const assay_db_run *analysis)
{
    assay_doc_section(doc, "Alerts over time",
                      "Here each run is judged alone, so a later run may have cleared an alert.");
    ASSAY_DOC_TABLE(doc, "First (UTC)", "Last", "Device", "Alert", ">Runs", "Evidence");
    ASSAY_EACH_RECORD (tracked, assay_tracked, analysis)
        ASSAY_EACH (episode, tracked->episodes)
            if (assay_doc_has_room(doc))
                ASSAY_DOC_ROW(
                    doc, { .text = date_text(episode->first) },
                    { .text = date_text(episode->last) }, assay_device_cell(tracked->device.id),
                    { episode->code, assay_enum_word(assay_severity_words, episode->severity),
                      .tone = assay_severity_tone(episode->severity) },
                    { .text = assay_doc_integer(episode->runs) }, { .text = episode->text });
    assay_doc_end_table(doc);
}

static const char *describe_errors(const assay_health_point *point)
{
    assay_string text = { 0 };

    ASSAY_EACH (field, assay_counters_fields) {
        int64_t count = assay_field_value(field, &point->counts).integer;
        int64_t growth = assay_field_value(field, &point->growth).integer;

        if (growth > 0)
            assay_string_join(&text, ", ", "%s +%" PRId64, field->key, growth);
        if (growth > 0 && count > growth)
            assay_string_add(&text, " (now %" PRId64 ")", count);
    }
    ASSAY_EACH_VALUE (xid, point->xids)
        assay_string_join(&text, ", ", "Xid %" PRId64, xid);
    return assay_string_finish(&text);
}

static void write_errors(assay_document *doc, const assay_db_run *analysis)
{
    assay_doc_section(doc, "Error counters and Xid events", NULL);
    ASSAY_DOC_TABLE(doc, "Run began (UTC)", "Device", "Since the run before");
    ASSAY_EACH_RECORD (tracked, assay_tracked, analysis) {
        ASSAY_EACH (point, tracked->health) {
            const char *errors = describe_errors(point);

            if (*errors && assay_doc_has_room(doc))
                ASSAY_DOC_ROW(doc, { .text = date_text(point->time) },
                              assay_device_cell(tracked->device.id), { .text = errors });
        }
    }
    assay_doc_end_table(doc);
}

static void write_temperature(assay_document *doc, const assay_tracked *tracked)
{
    assay_chart chart = { "Highest temperature of each run", "UTC", "C", ASSAY_SCALE_TIME,
                          .y_scale = ASSAY_SCALE_LINEAR };
    assay_chart_line *curve = assay_chart_series(&chart, "temperature", ASSAY_STROKE_CURVE);
    const assay_health_point *first = NULL, *hottest = NULL, *latest = NULL;

    ASSAY_EACH (point, tracked->health) {
        if (!(point->temperature_c > 0))
            continue;
        first = first ? first : point;
        hottest = hottest && hottest->temperature_c > point->temperature_c ? hottest : point;
        latest = point;
        assay_series_add(curve, assay_time_seconds(point->time), point->temperature_c);
    }
    if (latest != first) {
        assay_doc_paragraph(
            doc, assay_internf("Temperature: %.0f C in the first run and %.0f C in the latest; the "
                               "highest was %.0f C, on %s.",
                               first->temperature_c, latest->temperature_c, hottest->temperature_c,
                               date_text(hottest->time)));
        assay_doc_chart(doc, &chart);
    } else if (latest) {
        assay_doc_paragraph(doc, assay_internf("Temperature: up to %.0f C, on %s.",
                                               latest->temperature_c, date_text(latest->time)));
    }
    assay_chart_free(&chart);
}

static void draw_series(assay_document *doc, const assay_series *series)
{
    assay_cell name = case_cell(series);
    assay_chart chart = { ASSAY_DOC_JOIN(name.text, name.detail), "UTC", series->workload->unit,
                          ASSAY_SCALE_TIME, .y_scale = ASSAY_SCALE_LINEAR };
    assay_chart_line *curve =
        assay_chart_series(&chart, series->device.backend, ASSAY_STROKE_CURVE);

    ASSAY_EACH (point, series->points)
        assay_series_add(curve, assay_time_seconds(point->time), point->median);
    ASSAY_EACH (shift, series->shifts) {
        const char *kind = assay_enum_word(assay_shift_words, shift->kind);

        if (curve->count)
            assay_series_add(assay_chart_series(&chart, kind, ASSAY_STROKE_MARK),
                             assay_time_seconds(shift->began), curve->points->y);
    }
    assay_doc_chart(doc, &chart);
}

/* Oldest first. */
static const char *latest_figures(const assay_series *series, size_t max)
{
    size_t first = series->points.count - assay_min(series->points.count, max);
    assay_string text = { 0 };

    assay_string_add(&text, "%s", first ? "... " : "");
    for (size_t i = first; i < series->points.count; i++) {
        const assay_point *point = &series->points.items[i];

        assay_string_add(&text, "%s ",
                         isnan(point->median) ? assay_enum_word(assay_status_words, point->status)
                                              : assay_doc_figure(point->median, ""));
    }
    assay_string_add(&text, "%s", series->workload->unit);
    return assay_string_finish(&text);
}

static void write_series(assay_document *doc, const assay_series *series)
{
    size_t listed = doc->length == ASSAY_IN_FULL ? MAX_LISTED : MAX_LISTED / 2;

    ASSAY_DOC_ROW(doc, case_cell(series), { .text = series->device.backend },
                  { .text = assay_internf("%zu", series->points.count) },
                  { .text = assay_doc_percent(series->noise, false) },
                  assay_verdict_cell(assay_trend_words, series->verdict),
                  { .text = latest_figures(series, listed) });
}

static void write_config_changes(assay_document *doc, const assay_tracked *tracked)
{
    ASSAY_DOC_TABLE(doc, "When (UTC)", "What changed");
    ASSAY_EACH (event, tracked->events)
        if (assay_doc_has_room(doc))
            ASSAY_DOC_ROW(doc, { .text = date_text(event->time) },
                          { .text = assay_describe_differences(&event->differences) });
    assay_doc_end_table(doc);
}

/* A device's series follow its own record, which is at `at` in the analysis. */
static void write_device(assay_document *doc, const assay_db_run *analysis, size_t at)
{
    const assay_tracked *tracked = assay_as_tracked(analysis->body.items[at]);
    const assay_series *series;
    size_t end = at + 1;

    assay_db_run_seek(analysis, ASSAY_RECORD_TRACKED, &end);
    assay_doc_section(doc, ASSAY_DOC_JOIN(tracked->device.name, tracked->device.id), NULL);
    assay_doc_paragraph(doc, assay_internf("Runs: %" PRIu64 ", from %s to %s.",
                                           assay_count_or_zero(tracked->runs),
                                           date_text(tracked->first), date_text(tracked->last)));
    write_temperature(doc, tracked);
    ASSAY_DOC_TABLE(doc, "Case", "Through", ">Runs", ">Noise", "Verdict", "Latest results");
    for (size_t i = at; i < end; i++) {
        series = assay_as_series(analysis->body.items[i]);
        if (series && assay_doc_has_room(doc))
            write_series(doc, series);
    }
    assay_doc_end_table(doc);
    write_config_changes(doc, tracked);
    /* Charts are limited, so those that changed go first. */
    for (int changed = 1; changed >= 0; changed--) {
        for (size_t i = at; i < end; i++) {
            series = assay_as_series(analysis->body.items[i]);
            if (series && (series->shifts.count > 0) == changed && series->points.count > 1)
                draw_series(doc, series);
        }
    }
}

static void list_devices(assay_document *doc, const assay_db_run *analysis)
{
    assay_doc_section(doc, "Devices", "Name one to see all of its results.");
    ASSAY_DOC_TABLE(doc, "Device", ">Runs", "First", "Last", "Verdict");
    ASSAY_EACH_RECORD (tracked, assay_tracked, analysis)
        if (assay_doc_has_room(doc))
            ASSAY_DOC_ROW(doc, assay_device_cell(tracked->device.id),
                          { .text = assay_doc_integer(tracked->runs) },
                          { .text = date_text(tracked->first) },
                          { .text = date_text(tracked->last) },
                          assay_verdict_cell(assay_trend_words, tracked->verdict));
    assay_doc_end_table(doc);
}

void assay_doc_history(assay_document *doc, const assay_db_run *analysis)
{
    size_t devices = 0;

    write_shifts(doc, analysis);
    if (doc->length == ASSAY_FAULTS_ONLY)
        return;
    write_episodes(doc, analysis);
    write_errors(doc, analysis);
    ASSAY_EACH_RECORD (tracked, assay_tracked, analysis)
        devices++;
    if (devices > ASSAY_MAX_IN_DETAIL) {
        list_devices(doc, analysis);
        return;
    }
    for (size_t at = 0; ASSAY_NEXT_RECORD(assay_tracked, analysis, &at); at++)
        write_device(doc, analysis, at);
}
