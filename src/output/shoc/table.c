/* SHOC's table: one for each device of a run or, under MPI, one for each back end over all ranks.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "common/util.h"
#include "output/legacy_view.h"
#include "output/shoc/metrics.h"
#include "results/json.h"

/* All that is kept of a rank's samples. */
typedef struct {
    double rank;
    double of[ASSAY_SHOC_STATISTICS];
} rank_summary;

typedef struct {
    char *name, *atts, *unit; /* as printed */
    size_t place;             /* in the order of arrival */
    size_t count;             /* of trials or of ranks */
    double *trials;
    rank_summary *ranks;
    bool of_every_rank, has_gaps;
} row;

typedef struct {
    char *id; /* of the device or, under MPI, the back end */
    FILE *remarks;
    char *remark_text;
    size_t remark_size;
    row *rows;
    size_t count;
    json_t *places; /* under MPI: of the rows, by name and atts */
} table;

struct shoc {
    double ranks; /* 0 without MPI */
    table **tables;
    size_t count;
    table *present;
};

static void begin_run(assay_page *page)
{
    struct shoc *shoc = page->state;
    double ranks = assay_record_number(page->run, "ranks");

    *shoc = (struct shoc){ .ranks = ranks > 1 ? ranks : 0 };
}

static table *table_of(struct shoc *shoc, const json_t *device)
{
    const char *id = assay_record_text(device, shoc->ranks > 0 ? "backend" : "device");
    table *made;

    for (size_t i = 0; i < shoc->count; i++) {
        if (strcmp(shoc->tables[i]->id, id) == 0)
            return shoc->tables[i];
    }
    made = assay_new(1, sizeof *made);
    *made = (table){ .id = assay_format("%s", id),
                     .rows = assay_new(1, sizeof(row)),
                     .places = json_object() };
    made->remarks = open_memstream(&made->remark_text, &made->remark_size);
    shoc->tables = assay_resize(shoc->tables, shoc->count + 1, sizeof(table *));
    return shoc->tables[shoc->count++] = made;
}

/* Takes the text. */
static void write_line(FILE *out, char *text)
{
    char *safe = assay_text_printable(text);

    fprintf(out, "%s\n", safe);
    free(safe);
    free(text);
}

static void add_device(assay_page *page, const json_t *device)
{
    struct shoc *shoc = page->state;
    const char *id = assay_record_text(device, "device");
    double sharers = assay_record_number(device, "shared_by");
    FILE *out;

    /* A launcher's only rank gets the table of many, as in SHOC. */
    if (!shoc->count && json_object_get(device, "rank"))
        shoc->ranks = fmax(shoc->ranks, 1);
    out = table_of(shoc, device)->remarks;
    write_line(out,
               assay_format("Chose device: name='%s' index=%.0f", assay_record_text(device, "name"),
                            assay_record_number(device, "index")));
    if (*assay_record_text(device, "warning"))
        write_line(out, assay_format("Warning: %s: %s", id, assay_record_text(device, "warning")));
    if (sharers > 1)
        write_line(out,
                   assay_format("Warning: %s: %.0f ranks share it, so their rates are not its own",
                                id, sharers));
}

/* Scripts split a row at blanks, so a cell is one word; leading blanks make numbers sort. */
static char *cell(const char *text)
{
    char *safe = assay_text_printable(text[strspn(text, " ")] ? text : "none");
    char *to = safe + strspn(safe, " ");

    for (const char *from = to; *from; from++) {
        if (*from != ' ')
            *to++ = *from;
    }
    *to = '\0';
    return safe;
}

static row *new_row(table *t, const assay_shoc_figure *figure)
{
    t->rows = assay_resize(t->rows, t->count + 1, sizeof *t->rows);
    t->rows[t->count] =
        (row){ cell(figure->name), cell(figure->atts), cell(figure->unit), .place = t->count };
    return &t->rows[t->count++];
}

static void add_rank(table *t, const json_t *result, const assay_shoc_figure *figure)
{
    char *id = assay_format("%s\t%s", figure->name, figure->atts);
    const json_t *place = json_object_get(t->places, id);
    row *r = place ? &t->rows[json_integer_value(place)] : new_row(t, figure);

    if (!place)
        json_object_set_new(t->places, id, json_integer((json_int_t)r->place));
    free(id);
    r->of_every_rank = !json_object_get(json_object_get(result, "params"), "ranks") &&
                       !json_object_get(result, "peer");
    r->has_gaps |= !figure->count;
    if (!figure->count)
        return;
    r->ranks = assay_grow(r->ranks, r->count, sizeof *r->ranks);
    r->ranks[r->count].rank = assay_record_number(result, "rank");
    memcpy(r->ranks[r->count++].of, assay_shoc_summarize(figure->trials, figure->count).of,
           sizeof r->ranks->of);
}

static void add_figure(void *context, const json_t *result, const assay_shoc_figure *figure)
{
    struct shoc *shoc = context;

    if (shoc->ranks > 0) {
        add_rank(shoc->present, result, figure);
    } else {
        row *r = new_row(shoc->present, figure);

        r->count = figure->count;
        r->trials = memcpy(assay_new(r->count, sizeof *r->trials), figure->trials,
                           r->count * sizeof *r->trials);
    }
}

static void add_result(assay_page *page, const json_t *result, const json_t *device)
{
    struct shoc *shoc = page->state;
    bool unsupported = assay_record_is(result, "status", "unsupported");

    shoc->present = table_of(shoc, device);
    if (!assay_record_is(result, "status", "passed"))
        write_line(
            shoc->present->remarks,
            assay_format("%s: %s/%s on %s: %s: %s", unsupported ? "Skipped" : "Failed",
                         assay_record_text(result, "benchmark"), assay_record_text(result, "case"),
                         assay_record_text(result, "device"), assay_record_text(result, "status"),
                         assay_record_text(result, "reason")));
    assay_shoc_figures(result, device, add_figure, shoc);
}

/* Under MPI a name is followed by a parenthesis, which sorts before all else that names hold. */
static int by_name(const void *left, const void *right)
{
    const row *a = left, *b = right;
    int order = strcmp(a->name, b->name);

    if (!order)
        order = strcmp(a->atts, b->atts);
    return order ? order : (a->place > b->place) - (a->place < b->place);
}

static void write_summary(FILE *out, const row *r, const double *values)
{
    assay_shoc_summary summary = assay_shoc_summarize(values, r->count);

    fprintf(out, "\t%s\t%s\t", r->atts, r->unit);
    for (int i = 0; i < ASSAY_SHOC_STATISTICS; i++) {
        if (r->count)
            fprintf(out, "%g\t", summary.of[i]);
        else
            fputs("N/A\t", out);
    }
}

static void write_serial(FILE *out, const table *t)
{
    size_t trials = 0;

    for (size_t i = 0; i < t->count; i++)
        trials = assay_max(trials, t->rows[i].count);
    for (size_t k = 0; k < trials; k++)
        fprintf(out, "trial%zu\t", k);
    fputc('\n', out);
    for (const row *r = t->rows; r < t->rows + t->count; r++) {
        fputs(r->name, out);
        write_summary(out, r, r->trials);
        for (size_t k = 0; k < r->count; k++)
            fprintf(out, "%g\t", r->trials[k]);
        fputc('\n', out);
    }
    fputs("\nNote: a row of N/A failed, or the device cannot do it; the reason\n"
          "is given above. A row named with a slash is not one of SHOC's.\n"
          "The work of some rows differs from SHOC's: see shoc.md in the manual.\n",
          out);
}

/* One statistic of each rank, to free(). */
static double *across_ranks(const row *r, int statistic)
{
    double *values = assay_new(r->count, sizeof *values);

    for (size_t i = 0; i < r->count; i++)
        values[i] = r->ranks[i].of[statistic];
    return values;
}

/* Rows that share a name: each statistic of them all, then the next. */
static void write_namesakes(FILE *out, const row *first, const row *end, double ranks)
{
    static const struct {
        const char *name;
        int statistic;
    } sorted[] = { { "max", ASSAY_SHOC_MAX },
                   { "mean", ASSAY_SHOC_MEAN },
                   { "median", ASSAY_SHOC_MEDIAN },
                   { "min", ASSAY_SHOC_MIN },
                   { "stddev", ASSAY_SHOC_STDDEV } };
    size_t count = 0;

    /* Unlike devices have unlike sizes, so a rank need only be in one of the rows. */
    for (const row *r = first; r < end; r++)
        count += r->count;
    for (size_t i = 0; i < ASSAY_COUNT_OF(sorted); i++) {
        for (const row *r = first; r < end; r++) {
            double *values = across_ranks(r, sorted[i].statistic);
            bool gaps = r->has_gaps || (r->of_every_rank && (double)count < ranks);

            fprintf(out, "%s(%s)%s", r->name, sorted[i].name, gaps ? "(*)" : "");
            write_summary(out, r, values);
            fputc('\n', out);
            free(values);
        }
    }
}

/* Those that lie more than `near` interquartile ranges outside the quartiles, but not `far`. */
static void write_outliers(FILE *out, const table *t, const char *kind, double near, double far)
{
    bool any = false;

    fprintf(out, "\n%s outliers (>%.1f IQR from 1st/3rd quartile):\n", kind, near);
    for (const row *r = t->rows; r < t->rows + t->count; r++) {
        double *means = across_ranks(r, ASSAY_SHOC_MEAN);
        assay_shoc_summary summary = assay_shoc_summarize(means, r->count);
        double low = summary.quartiles[0], high = summary.quartiles[1], range = high - low;

        for (size_t i = 0; i < r->count; i++) {
            double beyond = fmax(low - means[i], means[i] - high);

            if (beyond <= near * range || (far > 0 && beyond > far * range))
                continue;
            fprintf(out,
                    "%s(mean) %s Processor %.0f had a mean value of %g %s, which is %s IQR*%g.\n",
                    r->name, r->atts, r->ranks[i].rank, means[i], r->unit,
                    means[i] < low ? "less than Q1 -" : "more than Q3 +", near);
            any = true;
        }
        free(means);
    }
    if (!any)
        fputs("None.\n", out);
}

static void write_parallel(FILE *out, const table *t, double ranks)
{
    fputc('\n', out);
    for (size_t first = 0, end = 0; first < t->count; first = end) {
        while (end < t->count && strcmp(t->rows[end].name, t->rows[first].name) == 0)
            end++;
        write_namesakes(out, t->rows + first, t->rows + end, ranks);
    }
    /* Scripts find the table's end by these words. */
    fputs("\nNote: results marked with (*) had missing values such as\n"
          "might occur with a mixture of architectural capabilities.\n"
          "\nDetecting outliers based on per-process mean values.\n",
          out);
    write_outliers(out, t, "Mild", 1.5, 3);
    write_outliers(out, t, "Extreme", 3, 0);
}

static void write_table(FILE *out, const struct shoc *shoc, table *t)
{
    fflush(t->remarks);
    fputs(t->remark_text, out);
    if (shoc->count > 1)
        write_line(out, assay_format("Table of %s", t->id));
    if (t->count)
        qsort(t->rows, t->count, sizeof *t->rows, by_name);
    fputs("test\tatts\tunits\tmedian\tmean\tstddev\tmin\tmax\t", out);
    if (shoc->ranks > 0)
        write_parallel(out, t, shoc->ranks);
    else
        write_serial(out, t);
}

static void free_table(table *t)
{
    for (size_t i = 0; i < t->count; i++) {
        free(t->rows[i].name);
        free(t->rows[i].atts);
        free(t->rows[i].unit);
        free(t->rows[i].trials);
        free(t->rows[i].ranks);
    }
    fclose(t->remarks);
    free(t->remark_text);
    free(t->rows);
    free(t->id);
    json_decref(t->places);
    free(t);
}

static void end_run(assay_page *page, const json_t *end)
{
    struct shoc *shoc = page->state;
    const json_t *problems = json_object_get(end, "problems");

    if (page->runs > 1)
        fputc('\n', page->out);
    if (!end)
        fputs("Failed: the run was interrupted\n", page->out);
    for (size_t i = 0; i < json_array_size(problems); i++) {
        const char *text = json_string_value(json_array_get(problems, i));

        write_line(page->out, assay_format("Failed: %s", text ? text : ""));
    }
    if (!shoc->count)
        fputs("No results.\n", page->out);
    for (size_t i = 0; i < shoc->count; i++) {
        if (i)
            fputc('\n', page->out);
        write_table(page->out, shoc, shoc->tables[i]);
        free_table(shoc->tables[i]);
    }
    free(shoc->tables);
}

const assay_view assay_view_shoc = {
    .state_size = sizeof(struct shoc),
    .begin_run = begin_run,
    .device = add_device,
    .result = add_result,
    .end_run = end_run,
};

ASSAY_LEGACY_FORMATTER(shoc, NULL)
