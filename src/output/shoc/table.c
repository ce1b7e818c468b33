/* The format shoc: a table for each device of a run or, under MPI, for each back end. */
#include "common/text.h"
#include "common/util.h"
#include "output/format.h"
#include "output/shoc/metrics.h"
#include "output/text/columns.h"
#include "output/text/verdict.h"

/* The records that make one table, in their order: each device once, and the results. */
typedef struct {
    const char *id; /* of the device or, under MPI, the back end */
    assay_records records;
} table_source;

typedef ASSAY_MAP(table_source) table_sources;

/* All that is kept of one rank's trials. */
typedef struct {
    int rank;
    double of[ASSAY_SHOC_STATISTICS];
} rank_summary;

typedef struct {
    const char *name, *atts, *unit; /* as printed */
    size_t sequence;                /* in the order of arrival */
    assay_reals trials;             /* without MPI */
    ASSAY_LIST(rank_summary) ranks; /* under MPI */
    bool of_every_rank, has_gaps;
} row;

typedef struct {
    FILE *out;
    assay_arena arena;
    size_t ranks; /* 0 without MPI */
    ASSAY_MAP(row) rows;
} table;

/* Scripts split a row at blanks, so a cell is one word; leading blanks make numbers sort. */
static const char *cell(const char *text)
{
    char *safe = assay_text_printable(text[strspn(text, " ")] ? text : "none");
    char *to = safe + strspn(safe, " ");

    for (const char *from = to; *from; from++) {
        if (*from != ' ')
            *to++ = *from;
    }
    *to = '\0';
    text = assay_intern(safe);
    free(safe);
    return text;
}

/* Under MPI the ranks share a row. Without it, each metric has its own. */
static row *row_for(table *t, const assay_shoc_metric *metric)
{
    const char *own = t->ranks ? "" : assay_internf("%zu", t->rows.count);
    row *r = ASSAY_MAP_ENSURE(&t->arena, t->rows, metric->name, metric->atts, own);

    if (!r->name)
        *r = (row){ cell(metric->name), cell(metric->atts), cell(metric->unit),
                    .sequence = t->rows.count };
    return r;
}

static void add_rank(table *t, row *r, const assay_result *result, const assay_reals *trials)
{
    rank_summary summary = { .rank = (int)assay_count_or_zero(result->rank) };

    r->of_every_rank = !assay_values_find(&result->workload->params, "ranks") && !*result->peer;
    r->has_gaps |= !trials->count;
    if (!trials->count)
        return;
    memcpy(summary.of, assay_shoc_summarize(trials->items, trials->count).of, sizeof summary.of);
    ASSAY_APPEND(&t->arena, r->ranks, summary);
}

static void add_result(table *t, const assay_result *result, const assay_device *device)
{
    assay_arena scratch = { 0 };
    assay_shoc_metrics metrics =
        assay_shoc_metrics_of(t->ranks ? &scratch : &t->arena, result, device);

    if (result->status != ASSAY_STATUS_PASSED)
        assay_unwrapped_line(t->out, 0, "%s: %s/%s on %s: %s: %s",
                             result->status == ASSAY_STATUS_UNSUPPORTED ? "Skipped" : "Failed",
                             result->workload->benchmark, result->workload->case_name,
                             result->device, assay_enum_word(assay_status_words, result->status),
                             result->reason);
    ASSAY_EACH (metric, metrics) {
        if (t->ranks)
            add_rank(t, row_for(t, metric), result, &metric->trials);
        else
            row_for(t, metric)->trials = metric->trials;
    }
    assay_arena_free(&scratch);
}

static void write_device(FILE *out, const assay_device *device)
{
    assay_unwrapped_line(out, 0, "Chose device: name='%s' index=%d", device->name,
                         (int)assay_count_or_zero(device->index));
    if (*device->warning)
        assay_unwrapped_line(out, 0, "Warning: %s: %s", device->id, device->warning);
    if (device->shared_by > 1)
        assay_unwrapped_line(out, 0,
                             "Warning: %s: %d ranks share it, so their rates are not its own",
                             device->id, device->shared_by);
}

/* Under MPI a name is followed by a parenthesis, which sorts before all else that names hold. */
static int by_name(const void *left, const void *right)
{
    const row *a = *(row *const *)left, *b = *(row *const *)right;
    int order = strcmp(a->name, b->name);

    if (!order)
        order = strcmp(a->atts, b->atts);
    return order ? order : (a->sequence > b->sequence) - (a->sequence < b->sequence);
}

static void write_summary(FILE *out, const row *r, assay_shoc_summary summary)
{
    fprintf(out, "\t%s\t%s\t", r->atts, r->unit);
    for (int i = 0; i < ASSAY_SHOC_STATISTICS; i++) {
        if (r->trials.count || r->ranks.count)
            fprintf(out, "%g\t", summary.of[i]);
        else
            fputs("N/A\t", out);
    }
}

static void write_serial(const table *t)
{
    size_t max_trials = 0;

    ASSAY_EACH_VALUE (r, t->rows)
        max_trials = assay_max(max_trials, r->trials.count);
    for (size_t i = 0; i < max_trials; i++)
        fprintf(t->out, "trial%zu\t", i);
    fputc('\n', t->out);
    ASSAY_EACH_VALUE (r, t->rows) {
        fputs(r->name, t->out);
        write_summary(t->out, r, assay_shoc_summarize(r->trials.items, r->trials.count));
        ASSAY_EACH_VALUE (trial, r->trials)
            fprintf(t->out, "%g\t", trial);
        fputc('\n', t->out);
    }
    fputs("\nNote: a row of N/A failed, or the device cannot do it; the reason\n"
          "is given above. A row named with a slash is not one of SHOC's.\n"
          "The work of some rows differs from SHOC's: see shoc.md in the manual.\n",
          t->out);
}

/* Summarizes one statistic of each rank. */
static assay_shoc_summary across_ranks(const row *r, int statistic)
{
    double *values = assay_new(r->ranks.count, sizeof *values);
    assay_shoc_summary summary;

    for (size_t i = 0; i < r->ranks.count; i++)
        values[i] = r->ranks.items[i].of[statistic];
    summary = assay_shoc_summarize(values, r->ranks.count);
    free(values);
    return summary;
}

/* Writes rows that share a name: one statistic of them all, then the next. */
static void write_rows_of_name(const table *t, size_t first, size_t end)
{
    static const struct {
        const char *name;
        int statistic;
    } sorted[] = { { "max", ASSAY_SHOC_MAX },
                   { "mean", ASSAY_SHOC_MEAN },
                   { "median", ASSAY_SHOC_MEDIAN },
                   { "min", ASSAY_SHOC_MIN },
                   { "stddev", ASSAY_SHOC_STDDEV } };
    size_t ranks = 0;

    /* Different models have different sizes, so a rank need only be in one of the rows. */
    for (size_t at = first; at < end; at++)
        ranks += t->rows.items[at]->ranks.count;
    for (size_t i = 0; i < ASSAY_COUNT_OF(sorted); i++) {
        for (size_t at = first; at < end; at++) {
            const row *r = t->rows.items[at];
            bool gaps = r->has_gaps || (r->of_every_rank && ranks < t->ranks);

            fprintf(t->out, "%s(%s)%s", r->name, sorted[i].name, gaps ? "(*)" : "");
            write_summary(t->out, r, across_ranks(r, sorted[i].statistic));
            fputc('\n', t->out);
        }
    }
}

/* Names the ranks that lie from `near` to `far` interquartile ranges outside the quartiles. */
static void write_outliers(const table *t, const char *kind, double near, double far)
{
    bool any = false;

    fprintf(t->out, "\n%s outliers (>%.1f IQR from 1st/3rd quartile):\n", kind, near);
    ASSAY_EACH_VALUE (r, t->rows) {
        assay_shoc_summary means = across_ranks(r, ASSAY_SHOC_MEAN);
        double low = means.quartiles[0], high = means.quartiles[1], range = high - low;

        ASSAY_EACH (rank, r->ranks) {
            double mean = rank->of[ASSAY_SHOC_MEAN], beyond = fmax(low - mean, mean - high);

            if (beyond <= near * range || (far > 0 && beyond > far * range))
                continue;
            fprintf(t->out,
                    "%s(mean) %s Processor %d had a mean value of %g %s, which is %s IQR*%g.\n",
                    r->name, r->atts, rank->rank, mean, r->unit,
                    mean < low ? "less than Q1 -" : "more than Q3 +", near);
            any = true;
        }
    }
    if (!any)
        fputs("None.\n", t->out);
}

static void write_parallel(const table *t)
{
    row *const *rows = t->rows.items;

    fputc('\n', t->out);
    for (size_t first = 0, end = 0; first < t->rows.count; first = end) {
        while (end < t->rows.count && assay_equal(rows[end]->name, rows[first]->name))
            end++;
        write_rows_of_name(t, first, end);
    }
    /* Scripts find the table's end by these words. */
    fputs("\nNote: results marked with (*) had missing values such as\n"
          "might occur with a mixture of architectural capabilities.\n"
          "\nDetecting outliers based on per-process mean values.\n",
          t->out);
    write_outliers(t, "Mild", 1.5, 3);
    write_outliers(t, "Extreme", 3, 0);
}

/* Returns 0 without MPI. A launcher's only rank gets the table of many, as in SHOC. */
static size_t count_ranks(const assay_db_run *run)
{
    if (run->head->ranks > 1)
        return (size_t)run->head->ranks;
    return run->device_records.count && assay_as_device(run->device_records.items[0])->rank >= 0;
}

static void write_table(const assay_printer *printer, const table_source *source, bool titled)
{
    table t = { printer->out, .ranks = count_ranks(printer->run) };

    ASSAY_EACH_VALUE (record, source->records) {
        const assay_result *result = assay_as_result(record);

        if (result)
            add_result(&t, result, ASSAY_MAP_FIND(printer->run->devices, result->device)->device);
        else
            write_device(t.out, assay_as_device(record));
    }
    if (titled)
        assay_unwrapped_line(t.out, 0, "Table of %s", source->id);
    ASSAY_SORT(t.rows, by_name);
    fputs("test\tatts\tunits\tmedian\tmean\tstddev\tmin\tmax\t", t.out);
    if (t.ranks)
        write_parallel(&t);
    else
        write_serial(&t);
    assay_arena_free(&t.arena);
}

static void add_record(assay_printer *printer, const assay_record *record,
                       const assay_device_run *entry)
{
    table_sources *sources = printer->state;
    table_source *source;
    const char *id;

    if (record->kind != ASSAY_RECORD_DEVICE && record->kind != ASSAY_RECORD_RESULT)
        return;
    id = count_ranks(printer->run) ? entry->device->backend : entry->device->id;
    source = ASSAY_MAP_ENSURE(&printer->arena, *sources, id);
    source->id = id;
    /* A device whose record is lost comes before its first result. */
    if (record == &entry->device->base ||
        (!entry->described && record == &entry->results.items[0]->base))
        ASSAY_APPEND(&printer->arena, source->records, &entry->device->base);
    if (record->kind == ASSAY_RECORD_RESULT)
        ASSAY_APPEND(&printer->arena, source->records, record);
}

static void end_run(assay_printer *printer)
{
    table_sources *sources = printer->state;
    const assay_end *end = printer->run->end;

    if (printer->runs > 1)
        fputc('\n', printer->out);
    if (!end)
        fputs("Failed: the run was interrupted\n", printer->out);
    for (size_t i = 0; end && i < end->problems.count; i++) {
        assay_rule_id rule = assay_rule_named(end->problem_details.items[i].code);
        bool warns = rule < ASSAY_RULE_COUNT && assay_rules[rule].severity == ASSAY_SEVERITY_WARN;

        assay_unwrapped_line(printer->out, 0, "%s: %s", warns ? "Warning" : "Failed",
                             end->problems.items[i]);
    }
    if (!sources->count)
        fputs("No results.\n", printer->out);
    for (size_t i = 0; i < sources->count; i++) {
        if (i)
            fputc('\n', printer->out);
        write_table(printer, sources->items[i], sources->count > 1);
    }
    *sources = (table_sources){ 0 };
}

const assay_formatter assay_shoc_formatter = {
    .parts = ASSAY_WITH_DETAILS,
    .state_size = sizeof(table_sources),
    .record = add_record,
    .end_run = end_run,
    .finish = assay_write_verdict_aside,
};
