/* What a report shows of `assay burn`: each device's outcome, and its curves over time. */
#include <string.h>

#include "common/util.h"
#include "output/report/sections.h"
#include "output/text/burn.h"
#include "results/json.h"

#define MAX_CURVES 16
#define MAX_POINTS 500 /* of a curve; a longer one has the worst of each stretch */

static const struct curve {
    const char *title, *phase, *sensor, *unit;
} curves[] = { { "Arithmetic", "arithmetic", NULL, "GFLOP/s" },
               { "Memory", "memory", NULL, "GB/s" },
               { "Temperature", "arithmetic", "temperature_c", "C" },
               { "Power", "arithmetic", "power_w", "W" } };

static const char *key_of(assay_document *doc, const json_t *record)
{
    return assay_doc_text(doc, "%s %s %g", assay_record_text(record, "run"),
                          assay_record_text(record, "device"), assay_record_number(record, "rank"));
}

/* A host has several cards, and the first eight digits of a UUID tell them apart. */
static const char *name_of(assay_document *doc, const json_t *record)
{
    assay_cell cell = assay_doc_device_cell(doc, record);
    const char *colon = strchr(cell.detail, ':'), *id = colon ? colon + 1 : cell.detail;

    return assay_doc_text(doc, "%s %.*s", cell.text, (int)strlen("GPU-5f1c02ab"), id);
}

static void add_line(assay_document *doc, assay_chart *chart, const struct curve *curve,
                     const json_t *rounds)
{
    size_t stretch = assay_divide_up(json_array_size(rounds), MAX_POINTS), count = 0;
    const json_t *round, *first = json_array_get(rounds, 0);
    assay_chart_line *series = NULL;

    ASSAY_JSON_EACH (round, rounds) {
        assay_chart_point point = {
            assay_record_number(round, "elapsed_seconds") / 60,
            curve->sensor ? assay_record_number(json_object_get(round, "sensors"), curve->sensor)
                          : assay_json_result_figure(round, "median")
        };

        if (!assay_record_is(round, "case", curve->phase) || !(point.y > 0))
            continue;
        if (!count)
            series = assay_chart_series(chart, name_of(doc, first), ASSAY_STROKE_CURVE);
        if (count++ % stretch == 0)
            assay_series_add(series, point.x, point.y);
        else if (series && series->count &&
                 (point.y > series->points[series->count - 1].y) == (curve->sensor != NULL))
            series->points[series->count - 1] = point;
    }
}

static void draw_curves(assay_document *doc, json_t *devices)
{
    for (const struct curve *curve = curves; curve < curves + ASSAY_COUNT_OF(curves); curve++) {
        assay_chart chart = {
            .title = json_object_size(devices) > MAX_CURVES
                         ? assay_doc_text(doc,
                                          "%s: %d of %zu devices, any that failed or drooped "
                                          "first",
                                          curve->title, MAX_CURVES, json_object_size(devices))
                         : curve->title,
            .x_title = "minutes",
            .y_title = curve->unit,
        };
        json_t *rounds;

        ASSAY_JSON_EACH_VALUE (rounds, devices)
            if (chart.count < MAX_CURVES)
                add_line(doc, &chart, curve, rounds);
        if (chart.count)
            assay_doc_chart(doc, &chart);
    }
}

static void write_outcome(assay_document *doc, const json_t *burn)
{
    const char *droops = "", *status = assay_record_text(burn, "status");
    const json_t *droop;

    ASSAY_JSON_EACH (droop, json_object_get(burn, "droops"))
        droops = assay_doc_text(doc, "%s%s%s.", droops, *droops ? " " : "",
                                assay_doc_keep(doc, assay_burn_droop(burn, droop)));
    ASSAY_DOC_ROW(doc, assay_doc_device_cell(doc, burn),
                  { .text = status,
                    .tone = json_object_get(burn, "reason")    ? ASSAY_TONE_BAD
                            : assay_burn_needs_attention(burn) ? ASSAY_TONE_DOUBT
                                                               : ASSAY_TONE_GOOD },
                  { .text = assay_doc_keep(doc, assay_burn_extent(burn)) }, { .text = droops });
}

static void write_finds(assay_document *doc)
{
    const json_t *record, *find;

    ASSAY_DOC_TABLE(doc, "Device", "Wrong value");
    ASSAY_JSON_EACH (record, doc->dossier->records) {
        if (!assay_record_is(record, "record", "burn"))
            continue;
        ASSAY_JSON_EACH (find, json_object_get(record, "finds"))
            if (assay_doc_has_room(doc))
                ASSAY_DOC_ROW(doc, assay_doc_device_cell(doc, record),
                              { .text = assay_doc_keep(doc, assay_burn_find_text(find)) });
    }
    assay_doc_end_table(doc);
}

void assay_doc_burns(assay_document *doc)
{
    json_t *devices = json_object(); /* the rounds of each, in the order of the table */
    const json_t *record;

    assay_doc_section(doc, "Burn", NULL);
    ASSAY_DOC_TABLE(doc, "Device", "Outcome", "Load", "Droop");
    for (int urgent = 1; urgent >= 0; urgent--) {
        ASSAY_JSON_EACH (record, doc->dossier->records) {
            if (!assay_record_is(record, "record", "burn") ||
                assay_burn_needs_attention(record) != urgent)
                continue;
            assay_json_member(devices, key_of(doc, record), json_array);
            if (assay_doc_has_room(doc))
                write_outcome(doc, record);
        }
    }
    assay_doc_end_table(doc);
    write_finds(doc);
    ASSAY_JSON_EACH (record, doc->dossier->records)
        if (assay_record_is(record, "record", "round"))
            json_array_append(assay_json_member(devices, key_of(doc, record), json_array),
                              (json_t *)record);
    draw_curves(doc, devices);
    json_decref(devices);
}
