#include "output/shoc/metrics.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/shoc_names.h"
#include "common/util.h"
#include "output/legacy_view.h"
#include "output/text/details.h"
#include "results/json.h"

static double quantile(const double *sorted, size_t count, double share)
{
    double place = fmin(fmax((double)(count + 1) * share - 1, 0), (double)(count - 1));
    size_t below = (size_t)place;

    return sorted[below] + (place - (double)below) * (sorted[(size_t)ceil(place)] - sorted[below]);
}

assay_shoc_summary assay_shoc_summarize(const double *values, size_t count)
{
    assay_shoc_summary summary = { { NAN, NAN, NAN, NAN, NAN }, { NAN, NAN } };
    double *sorted, excess = 0, squares = 0, mean;

    if (!count)
        return summary;
    sorted = memcpy(assay_new(count, sizeof *sorted), values, count * sizeof *sorted);
    assay_sort_reals(sorted, count);
    /* Summed from the least, so that equal values have a deviation of exactly 0. */
    for (size_t i = 0; i < count; i++)
        excess += sorted[i] - sorted[0];
    mean = sorted[0] + excess / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += (sorted[i] - mean) * (sorted[i] - mean);
    summary =
        (assay_shoc_summary){ { quantile(sorted, count, 0.5), mean, sqrt(squares / (double)count),
                                sorted[0], sorted[count - 1] },
                              { quantile(sorted, count, 0.25), quantile(sorted, count, 0.75) } };
    free(sorted);
    return summary;
}

/* One result on its way to the taker. */
struct source {
    const json_t *result, *device;
    json_t *params;
    double *seconds, median_s;
    size_t count; /* 0 unless the result passed, and all its samples are times */
    assay_shoc_taker *take;
    void *context;
};

static void read_samples(struct source *source)
{
    const json_t *samples = json_object_get(source->result, "seconds");
    size_t count = json_array_size(samples);
    assay_shoc_summary summary;

    source->seconds = assay_new(count, sizeof *source->seconds);
    for (size_t i = 0; i < count; i++)
        source->seconds[i] = json_number_value(json_array_get(samples, i));
    summary = assay_shoc_summarize(source->seconds, count);
    source->median_s = summary.of[ASSAY_SHOC_MEDIAN];
    if (assay_record_is(source->result, "status", "passed") && summary.of[ASSAY_SHOC_MIN] > 0)
        source->count = count;
}

/* A sample of t seconds gives scale * t if it is a latency, and else scale / t. Frees the texts. */
static void give(const struct source *source, assay_shoc_figure figure, double scale, bool latency,
                 double more_s)
{
    bool sound = true;

    figure.trials = assay_new(source->count, sizeof *figure.trials);
    for (size_t i = 0; i < source->count; i++) {
        double seconds = source->seconds[i] + more_s;

        figure.trials[i] = latency ? scale * seconds : scale / seconds;
        sound = sound && isfinite(figure.trials[i]) && figure.trials[i] > 0;
    }
    figure.count = sound ? source->count : 0;
    source->take(source->context, source->result, &figure);
    free(figure.trials);
    free(figure.name);
    free(figure.atts);
    free(figure.unit);
}

static void write_param(FILE *out, const json_t *value)
{
    char *text = assay_prose_param(value);

    if (json_is_integer(value))
        fprintf(out, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else
        fputs(value ? text : "?", out);
    free(text);
}

static void give_own(const struct source *source)
{
    const json_t *result = source->result;
    bool latency = assay_record_is(result, "better", "lower");
    double median = assay_json_result_figure(result, "median");
    assay_shoc_figure figure = { .unit = assay_format("%s", assay_record_text(result, "unit")) };
    const char *comma = "", *name;
    json_t *value;
    size_t size;
    FILE *atts = open_memstream(&figure.atts, &size);

    json_object_foreach (source->params, name, value) {
        fprintf(atts, "%s%s=", comma, name);
        write_param(atts, value);
        comma = ",";
    }
    /* The ranks' links share a row, as their devices do. */
    if (json_object_get(result, "peer") && !json_object_get(result, "rank"))
        fprintf(atts, "%speer=%s", comma, assay_record_text(result, "peer"));
    fclose(atts);
    figure.name = assay_format("%s/%s", assay_record_text(result, "benchmark"),
                               assay_record_text(result, "case"));
    give(source, figure, latency ? median / source->median_s : median * source->median_s, latency,
         0);
}

static void write_atts(FILE *out, const char *pattern, const json_t *params)
{
    for (; *pattern; pattern++) {
        char name[32];

        if (*pattern != '{') {
            fputc(*pattern, out);
            continue;
        }
        assay_print_to(name, sizeof name, "%.*s", (int)strcspn(pattern + 1, ":}"), pattern + 1);
        if (pattern[1 + strlen(name)] == ':')
            fprintf(out, "% 7.10gkB", assay_record_number(params, name) / 1024);
        else
            write_param(out, json_object_get(params, name));
        pattern += strcspn(pattern, "}");
    }
}

/* Says where the row does not mean what its name does in SHOC. */
static void mark_other_work(FILE *out, const assay_shoc_program *program,
                            const struct source *source)
{
    const char *option = program->option;
    char name[32];

    if (program->sizeless && (assay_record_is(source->result, "cache", "fits") ||
                              assay_record_is(source->result, "cache", "partly")))
        fputs(",cached", out);
    if (!option)
        return;
    assay_print_to(name, sizeof name, "%.*s", (int)strcspn(option, "="), option);
    if (!assay_record_is(source->params, name, option + strlen(name) + 1))
        fprintf(out, ",%s=%s", name, assay_record_text(source->params, name));
}

/* The other back ends copy within the host, or from memory that is not pinned. */
static bool has_copies(const struct source *source)
{
    return (assay_record_is(source->device, "backend", "cuda") ||
            assay_record_is(source->device, "backend", "opencl")) &&
           (!source->count || assay_record_number(source->result, "transfer_seconds") > 0);
}

static void give_shocs(const struct source *source, const assay_shoc_program *program,
                       const assay_shoc_row *row, const assay_shoc_row *base)
{
    const json_t *result = source->result;
    double work = base->work ? base->work(result) : assay_record_number(result, "work");
    double per_second = strcmp(base->unit, "ms") == 0 ? 1e3 : strcmp(base->unit, "sec") == 0;
    double scale = *base->unit == 'G' ? work / 1e9 : work;
    assay_shoc_figure figure = { .name =
                                     assay_format("%s%s", base->name, row == base ? "" : "_PCIe"),
                                 .unit = assay_format("%s", base->unit) };
    size_t size;
    FILE *atts = open_memstream(&figure.atts, &size);

    write_atts(atts, base->atts, source->params);
    mark_other_work(atts, program, source);
    fclose(atts);
    give(source, figure, per_second > 0 ? per_second : scale, per_second > 0,
         row->copies ? assay_record_number(result, "transfer_seconds") : 0);
}

static bool has_param(const struct source *source, const char *setting)
{
    char name[32];

    assay_print_to(name, sizeof name, "%.*s", (int)strcspn(setting, "="), setting);
    return assay_record_is(source->params, name, setting + strlen(name) + 1);
}

static bool is_row_of(const struct source *source, const assay_shoc_program *program,
                      const assay_shoc_row *row)
{
    bool total = json_object_get(source->params, "scaling") != NULL;

    return row->name && (program->cooperative || row->total == total) &&
           (!row->only || has_param(source, row->only)) &&
           (!program->opencl_only || assay_record_is(source->device, "backend", "opencl")) &&
           assay_shoc_stands_for(row, assay_record_text(source->result, "benchmark"),
                                 assay_record_text(source->result, "case"));
}

void assay_shoc_figures(const json_t *result, const json_t *device, assay_shoc_taker *take,
                        void *context)
{
    struct source source = { result, device, json_object_get(result, "params"), .take = take,
                             .context = context };
    bool known = false;

    read_samples(&source);
    for (const assay_shoc_program *program = assay_shoc_programs; program->name; program++) {
        ASSAY_SHOC_ROWS (row, program) {
            const assay_shoc_row *base = assay_shoc_base(program, row);

            if (is_row_of(&source, program, base) && (!row->copies || has_copies(&source))) {
                give_shocs(&source, program, row, base);
                known = known || !row->copies;
            }
        }
    }
    if (!known)
        give_own(&source);
    free(source.seconds);
}
