/* What a report shows of each model as pictures: sweeps, a roofline, and distributions. */
#include <math.h>
#include <string.h>

#include "common/stats.h"
#include "common/util.h"
#include "output/report/by_model.h"
#include "output/report/sections.h"
#include "output/text/details.h"
#include "results/json.h"

#define MIN_DISTRIBUTION 4 /* results */
#define MIN_INTENSITY 0.01 /* the left edge of a roofline */

/* `sweeps` are those of one benchmark and unit. */
static void draw_sweeps(assay_document *doc, const json_t *model, const json_t *sweeps)
{
    const json_t *first = json_array_get(json_array_get(json_array_get(sweeps, 0), 0), 0);
    const json_t *sweep, *group;
    assay_chart chart = {
        .title = assay_doc_text(doc, "%s: %s", assay_record_text(first, "benchmark"),
                                assay_record_text(model, "title")),
        .x_title = json_object_get(json_object_get(first, "params"), "length") ? "length" : "bytes",
        .y_title = assay_record_text(first, "unit"),
        .x_scale = ASSAY_SCALE_COUNT,
        .y_scale =
            assay_record_is(first, "better", "lower") ? ASSAY_SCALE_LOG : ASSAY_SCALE_FROM_ZERO
    };
    double limit = NAN, from = INFINITY, to = 0;
    assay_chart_line *series;

    ASSAY_JSON_EACH (sweep, sweeps) {
        series = assay_chart_series(
            &chart, assay_record_text(json_array_get(json_array_get(sweep, 0), 0), "case"),
            ASSAY_STROKE_CURVE);
        ASSAY_JSON_EACH (group, sweep) {
            assay_group_stats spread = assay_group_stats_of(group);
            double length = assay_length_of(json_array_get(group, 0));

            assay_series_add(series, length, spread.median);
            limit = fmin(limit, spread.limit);
            from = fmin(from, length);
            to = fmax(to, length);
        }
    }
    series =
        assay_chart_series(&chart, assay_doc_text(doc, "limit %s", assay_prose_figure(limit).text),
                           ASSAY_STROKE_DASHED);
    assay_series_add(series, from, limit);
    assay_series_add(series, to, limit);
    assay_doc_chart(doc, &chart);
}

void assay_doc_sweeps(assay_document *doc, json_t *models)
{
    json_t *model, *sweep, *sweeps;

    assay_doc_section(doc, "Sweeps",
                      "The same case at each size. A rate steps down where the data outgrows a "
                      "cache, and rises until a transfer is long enough to fill its link. Each "
                      "point is the median of a model's devices.");
    ASSAY_JSON_EACH_VALUE (model, models) {
        json_t *charts = json_object();

        ASSAY_JSON_EACH_VALUE (sweep, json_object_get(model, "sweeps")) {
            const json_t *first = json_array_get(json_array_get(sweep, 0), 0);
            const char *key = assay_doc_text(doc, "%s\n%s", assay_record_text(first, "benchmark"),
                                             assay_record_text(first, "unit"));

            json_array_append(assay_json_member(charts, key, json_array), sweep);
        }
        ASSAY_JSON_EACH_VALUE (sweeps, charts)
            draw_sweeps(doc, model, sweeps);
        json_decref(charts);
    }
}

/* A roofline is that of one whole device and its memory. */
static bool belongs_on_roofline(const json_t *result)
{
    return !assay_record_is(result, "cache", "fits") &&
           !assay_record_is(result, "cache", "partly") && !json_object_get(result, "total") &&
           !json_object_get(result, "shared_by");
}

/* The model's best rate in a case; NaN if it has none. */
static double best_rate(const json_t *model, const char *benchmark, const char *name)
{
    const json_t *group;
    double best = NAN;

    ASSAY_JSON_EACH_VALUE (group, json_object_get(model, "groups")) {
        const json_t *first = json_array_get(group, 0);

        if (assay_record_is(first, "benchmark", benchmark) &&
            assay_record_is(first, "case", name) && belongs_on_roofline(first))
            best = fmax(best, assay_group_stats_of(group).median);
    }
    return best;
}

static void add_roof(assay_chart *chart, const char *name, assay_stroke stroke, double bandwidth,
                     double peak, double right)
{
    assay_chart_line *series;

    if (!(bandwidth > 0 && peak > 0))
        return;
    series = assay_chart_series(chart, name, stroke);
    assay_series_add(series, MIN_INTENSITY, fmin(MIN_INTENSITY * bandwidth, peak));
    assay_series_add(series, fmax(peak / bandwidth, MIN_INTENSITY), peak);
    assay_series_add(series, right, peak);
}

static void add_roofs(assay_document *doc, assay_chart *chart, const json_t *model)
{
    static const char *const streams[] = { "read", "write", "copy", "triad" };
    static const char *const types[] = { "fp32", "fp64" };
    const json_t *limits = json_object_get(json_object_get(model, "device"), "limits");
    double nominal = assay_number_or_nan(limits, "memory"), bandwidth = NAN, right;

    for (size_t i = 0; i < ASSAY_COUNT_OF(streams); i++)
        bandwidth = fmax(bandwidth, best_rate(model, "memory", streams[i]));
    right = fmax(100, 30 * fmax(best_rate(model, "flops", "fp32") / bandwidth,
                                assay_number_or_nan(limits, "fp32") / nominal));
    for (size_t i = 0; i < ASSAY_COUNT_OF(types); i++) {
        double peak = best_rate(model, "flops", types[i]),
               limit = assay_number_or_nan(limits, types[i]);
        bool measured = peak > 0 && bandwidth > 0;
        const char *name = assay_doc_text(doc, "%s %s%s", types[i], measured ? "" : "limit ",
                                          assay_prose_figure(measured ? peak : limit).text);

        add_roof(chart, measured ? "" : name, ASSAY_STROKE_DASHED, nominal, limit, right);
        add_roof(chart, name, ASSAY_STROKE_SOLID, bandwidth, peak, right);
    }
}

/* Each case appears once, at its largest size. */
static void add_kernels(assay_document *doc, assay_chart *chart, const json_t *model)
{
    json_t *largest = json_object(), *group;

    ASSAY_JSON_EACH_VALUE (group, json_object_get(model, "groups")) {
        const json_t *result = assay_group_stats_of(group).worst;
        const char *name = assay_doc_keep(doc, assay_prose_case(result));
        const json_t *rival = assay_group_stats_of(json_object_get(largest, name)).worst;

        if (belongs_on_roofline(result) &&
            assay_record_number(result, "flops") > assay_record_number(rival, "flops"))
            json_object_set(largest, name, group);
    }
    ASSAY_JSON_EACH_VALUE (group, largest) {
        assay_group_stats spread = assay_group_stats_of(group);
        const json_t *result = spread.worst;
        double flops = assay_record_number(result, "flops");
        double own = flops / assay_json_result_seconds(result) / 1e9;

        assay_series_add(assay_chart_series(chart, assay_doc_keep(doc, assay_prose_case(result)),
                                            ASSAY_STROKE_DOTS),
                         flops / assay_record_number(result, "bytes"),
                         own * spread.median / assay_json_result_figure(result, "median"));
    }
    json_decref(largest);
}

void assay_doc_rooflines(assay_document *doc, json_t *models)
{
    const json_t *model;

    assay_doc_section(doc, "Roofline",
                      "Memory bounds a kernel under the slope, and arithmetic one under the flat "
                      "part. Solid roofs are the rates measured by memory and flops, and dashed "
                      "ones the hardware's limits. A point near its roof leaves nothing to gain.");
    ASSAY_JSON_EACH_VALUE (model, models) {
        assay_chart chart = { .title = assay_record_text(model, "title"),
                              .x_title = "floating-point operations a byte",
                              .y_title = "GFLOP/s",
                              .x_scale = ASSAY_SCALE_LOG,
                              .y_scale = ASSAY_SCALE_LOG };

        add_roofs(doc, &chart, model);
        if (chart.count)
            add_kernels(doc, &chart, model);
        assay_doc_chart(doc, &chart);
    }
}

static void write_distribution(assay_document *doc, const json_t *group,
                               const assay_group_stats *spread)
{
    double worst = assay_json_result_figure(spread->worst, "median");
    size_t bins[ASSAY_BINS] = { 0 };
    const json_t *result;

    ASSAY_JSON_EACH (result, group)
        assay_bins_add(bins, assay_json_result_figure(result, "median"), spread->least,
                       spread->most);
    ASSAY_DOC_ROW(
        doc, assay_doc_case_cell(doc, spread->worst),
        { .text = assay_doc_text(doc, "%zu", spread->count) },
        { .text = assay_doc_figure(doc, spread->median, assay_record_text(spread->worst, "unit")) },
        assay_doc_bins_cell(doc, bins, spread->least, spread->most, spread->median, NAN),
        { .text = assay_doc_percent(doc, worst / spread->median - 1, true) },
        assay_doc_device_cell(doc, spread->worst));
}

void assay_doc_distributions(assay_document *doc, json_t *models)
{
    const json_t *model, *group;

    assay_doc_section(doc, "Distributions",
                      "Results of the same model, back end and work. Some device is always the "
                      "worst: assay screen tells whether it is an outlier.");
    ASSAY_JSON_EACH_VALUE (model, models) {
        ASSAY_DOC_TABLE(doc, "Case", ">Results", ">Median", "Spread", ">Worst", "Worst device");
        ASSAY_JSON_EACH_VALUE (group, json_object_get(model, "groups")) {
            assay_group_stats spread = assay_group_stats_of(group);

            if (spread.count < MIN_DISTRIBUTION || assay_is_inside_sweep(model, spread.worst))
                continue;
            if (doc->rows == 0)
                assay_doc_subsection(doc, assay_record_text(model, "title"));
            if (assay_doc_has_room(doc))
                write_distribution(doc, group, &spread);
        }
        assay_doc_end_table(doc);
    }
}
