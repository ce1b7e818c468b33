/* What a report shows of each model as pictures: sweeps, a roofline, and distributions. */

#include "common/util.h"
#include "output/report/sections.h"

#define MIN_DISTRIBUTION 4 /* results */
#define MIN_INTENSITY 0.01 /* the left edge of a roofline */

typedef ASSAY_LIST(const assay_sweep *) sweep_list;

/* `sweeps` are those of one benchmark and unit. */
static void draw_sweeps(assay_document *doc, const char *model, const sweep_list *sweeps)
{
    const assay_workload *first = sweeps->items[0]->items[0]->workload;
    assay_chart chart = { assay_internf("%s: %s", first->benchmark, model),
                          assay_length_param(first), first->unit, ASSAY_SCALE_COUNT,
                          .y_scale = first->better == ASSAY_BETTER_LOWER ? ASSAY_SCALE_LOG
                                                                         : ASSAY_SCALE_FROM_ZERO };
    double peak = NAN, from = INFINITY, to = 0;
    assay_chart_line *line;

    ASSAY_EACH_VALUE (sweep, *sweeps) {
        line = assay_chart_series(&chart, sweep->items[0]->workload->case_name, ASSAY_STROKE_CURVE);
        ASSAY_EACH_VALUE (set, *sweep) {
            assay_series_add(line, set->length, set->median);
            peak = fmin(peak, set->peak);
            from = fmin(from, set->length);
            to = fmax(to, set->length);
        }
    }
    line = assay_chart_series(&chart, assay_internf("limit %s", assay_describe_figure(peak).text),
                              ASSAY_STROKE_DASHED);
    assay_series_add(line, from, peak);
    assay_series_add(line, to, peak);
    assay_doc_chart(doc, &chart);
}

void assay_doc_sweeps(assay_document *doc, const assay_model_map *models)
{
    assay_doc_section(doc, "Sweeps",
                      "The same case at each size. A rate steps down where the data outgrows a "
                      "cache, and rises until a transfer is long enough to fill its link. Each "
                      "point is the median of a model's devices.");
    ASSAY_EACH_VALUE (model, *models) {
        ASSAY_MAP(sweep_list) charts = { 0 };

        ASSAY_EACH_VALUE (sweep, model->sweeps) {
            const assay_workload *workload = sweep->items[0]->workload;
            sweep_list *sweeps =
                ASSAY_MAP_ENSURE(&doc->arena, charts, workload->benchmark, workload->unit);

            ASSAY_APPEND(&doc->arena, *sweeps, sweep);
        }
        ASSAY_EACH_VALUE (sweeps, charts)
            draw_sweeps(doc, model->title, sweeps);
    }
}

/* A roofline is that of one whole device and its memory. */
static bool belongs_on_roofline(const assay_result *result)
{
    return result->cache != ASSAY_CACHE_FITS && result->cache != ASSAY_CACHE_PARTLY &&
           !result->workload->total && result->workload->shared_by <= 1;
}

/* The model's best rate in a case; NaN if it has none. */
static double best_rate(const assay_model_results *model, const char *benchmark,
                        const char *case_name)
{
    double best = NAN;

    ASSAY_EACH_VALUE (set, model->sets) {
        if (assay_equal(set->workload->benchmark, benchmark) &&
            assay_equal(set->workload->case_name, case_name) &&
            belongs_on_roofline(set->results.items[0]))
            best = fmax(best, set->median);
    }
    return best;
}

static void add_roof(assay_chart *chart, const char *name, assay_stroke stroke, double bandwidth,
                     double rate, double right)
{
    assay_chart_line *line;

    if (!(bandwidth > 0 && rate > 0))
        return;
    line = assay_chart_series(chart, name, stroke);
    assay_series_add(line, MIN_INTENSITY, fmin(MIN_INTENSITY * bandwidth, rate));
    assay_series_add(line, fmax(rate / bandwidth, MIN_INTENSITY), rate);
    assay_series_add(line, right, rate);
}

static void add_roofs(assay_chart *chart, const assay_model_results *model)
{
    static const char *const streams[] = { "read", "write", "copy", "triad" };
    static const struct {
        const char *name;
        assay_peak_kind peak;
    } types[] = { { "fp32", ASSAY_PEAK_FP32 }, { "fp64", ASSAY_PEAK_FP64 } };
    const double *peaks = model->device_runs.items[0]->device->peaks.of;
    double bandwidth = NAN, right;

    for (size_t i = 0; i < ASSAY_COUNT_OF(streams); i++)
        bandwidth = fmax(bandwidth, best_rate(model, "memory", streams[i]));
    right = fmax(100, 30 * fmax(best_rate(model, "flops", "fp32") / bandwidth,
                                peaks[ASSAY_PEAK_FP32] / peaks[ASSAY_PEAK_MEMORY]));
    for (size_t i = 0; i < ASSAY_COUNT_OF(types); i++) {
        double rate = best_rate(model, "flops", types[i].name), peak = peaks[types[i].peak];
        bool measured = rate > 0 && bandwidth > 0;
        const char *name = assay_internf("%s %s%s", types[i].name, measured ? "" : "limit ",
                                         assay_describe_figure(measured ? rate : peak).text);

        add_roof(chart, measured ? "" : name, ASSAY_STROKE_DASHED, peaks[ASSAY_PEAK_MEMORY], peak,
                 right);
        add_roof(chart, name, ASSAY_STROKE_SOLID, bandwidth, rate, right);
    }
}

/* Each case appears once, at its largest size. */
static void add_kernels(assay_arena *arena, assay_chart *chart, const assay_model_results *model)
{
    ASSAY_MAP(const assay_result_set *) largest = { 0 };

    ASSAY_EACH_VALUE (set, model->sets) {
        const assay_result_set **slot;

        if (!set->worst || !belongs_on_roofline(set->worst) || !(set->worst->detail->flops > 0))
            continue;
        slot = ASSAY_MAP_ENSURE(arena, largest, set->workload->name);
        if (!*slot || set->worst->detail->flops > (*slot)->worst->detail->flops)
            *slot = set;
    }
    ASSAY_EACH_VALUE (slot, largest) {
        const assay_result *result = (*slot)->worst;
        double gflops = result->detail->flops / assay_result_seconds(result) / 1e9;

        assay_series_add(assay_chart_series(chart, result->workload->name, ASSAY_STROKE_DOTS),
                         result->detail->flops / result->detail->bytes,
                         gflops * (*slot)->median / result->median);
    }
}

void assay_doc_rooflines(assay_document *doc, const assay_model_map *models)
{
    assay_doc_section(doc, "Roofline",
                      "Memory bounds a kernel under the slope, and arithmetic one under the flat "
                      "part. Solid roofs are the rates measured by memory and flops, and dashed "
                      "ones the hardware's limits. A point near its roof leaves nothing to gain.");
    ASSAY_EACH_VALUE (model, *models) {
        assay_chart chart = { model->title, "floating-point operations a byte", "GFLOP/s",
                              ASSAY_SCALE_LOG, .y_scale = ASSAY_SCALE_LOG };

        add_roofs(&chart, model);
        if (chart.count)
            add_kernels(&doc->arena, &chart, model);
        assay_doc_chart(doc, &chart);
    }
}

static void write_distribution(assay_document *doc, const assay_result_set *set)
{
    size_t bins[ASSAY_BINS] = { 0 };

    ASSAY_EACH_VALUE (result, set->results) {
        double at = set->max > set->min ? (result->median - set->min) / (set->max - set->min) : 0;

        if (!isnan(result->median) && at >= 0)
            bins[(size_t)fmin(at * ASSAY_BINS, ASSAY_BINS - 1)]++;
    }
    ASSAY_DOC_ROW(doc, assay_workload_cell(set->workload),
                  { .text = assay_internf("%zu", set->rated) },
                  assay_figure_cell(set->median, set->workload->unit),
                  assay_histogram_cell(bins, set->min, set->max, set->median, NAN),
                  { .text = assay_doc_percent(set->worst->median / set->median - 1, true) },
                  assay_device_cell(set->worst->device));
}

void assay_doc_distributions(assay_document *doc, const assay_model_map *models)
{
    assay_doc_section(doc, "Distributions",
                      "Results of the same model, back end and work. Some device is always the "
                      "worst: assay screen tells whether it is an outlier.");
    ASSAY_EACH_VALUE (model, *models) {
        ASSAY_DOC_TABLE(doc, "Case", ">Results", ">Median", "Spread", ">Worst", "Worst device");
        ASSAY_EACH_VALUE (set, model->sets) {
            if (set->rated < MIN_DISTRIBUTION || set->inside_sweep)
                continue;
            if (doc->rows == 0)
                assay_doc_subsection(doc, model->title);
            if (assay_doc_has_room(doc))
                write_distribution(doc, set);
        }
        assay_doc_end_table(doc);
    }
}
