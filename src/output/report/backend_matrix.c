/* Sets side by side the back ends that reached the same hardware, in a report and in the table. */

#include "common/util.h"
#include "output/report/report.h"
#include "output/report/sections.h"
#include "output/text/columns.h"

/* The widths of the table's columns. */
enum {
    NAME_CHARS = 21,
    SIZE_CHARS = 8,
    UNIT_CHARS = 9,
    RATE_CHARS = 15
};

typedef struct {
    const char *key, *heading;
} matrix_column;

/* Rates share a row only if the work was the same. */
typedef struct {
    const assay_workload *workload;
    ASSAY_MAP(const assay_result *) cells; /* by their column's key; never empty */
} matrix_row;

typedef struct {
    const char *title, *model;
    ASSAY_MAP(matrix_column) columns;
    ASSAY_MAP(matrix_row) rows;
} matrix;

/* A matrix for each piece of hardware, with a column for each back end that reaches it. */
typedef ASSAY_MAP(matrix) matrix_map;

static const assay_result *find_cell(const matrix_row *row, const char *column)
{
    const assay_result **cell = ASSAY_MAP_FIND(row->cells, column);

    return cell ? *cell : NULL;
}

/* Returns the cell, which holds NULL if it is new. */
static const assay_result **add_cell(assay_arena *arena, matrix *m, const assay_workload *workload,
                                     const char *column)
{
    matrix_row *row = ASSAY_MAP_ENSURE(arena, m->rows, workload->key);

    row->workload = workload;
    return ASSAY_MAP_ENSURE(arena, row->cells, column);
}

/* Of two results for one cell, the later stays. */
static void add_device_run(assay_arena *arena, matrix_map *matrices, const assay_device_run *entry,
                           bool only_alone)
{
    const assay_device *device = entry->device;
    const char *colon = strchr(device->id, ':');
    matrix *m = ASSAY_MAP_ENSURE(arena, *matrices, assay_device_on_host(device));

    if (!m->title) {
        m->title = assay_internf("%s (%s)", device->name, colon ? colon + 1 : device->id);
        m->model = device->name;
    }
    *ASSAY_MAP_ENSURE(arena, m->columns, device->id) =
        (matrix_column){ device->id, device->backend };
    ASSAY_EACH_VALUE (result, entry->results) {
        assay_workload work = *result->workload;

        if (only_alone && (*result->peer || work.total || work.shared_by > 1))
            continue;
        work.total = false;
        work.directions = work.shared_by = -1;
        *add_cell(arena, m, assay_workload_intern(&work), device->id) = result;
    }
}

/* Higher is better, whatever the unit; NaN without a rate. */
static double speed_of(const assay_result *result)
{
    if (!result || result->status != ASSAY_STATUS_PASSED)
        return NAN;
    return assay_speed(result->workload, result->median);
}

/* Returns the fastest result or, so that a failure shows, the first if none has a rate. */
static const assay_result *best_result(const matrix_row *row)
{
    const assay_result *best = *row->cells.items[0];

    ASSAY_EACH_VALUE (cell, row->cells)
        if (speed_of(*cell) > fmax(speed_of(best), 0))
            best = *cell;
    return best;
}

/* Rounded down, so that 100 is the best alone; NaN without a rate. */
static double percent_of_best(const matrix_row *row, const assay_result *result)
{
    return speed_of(result) > 0 ? floor(100 * (speed_of(result) / speed_of(best_result(row))))
                                : NAN;
}

static bool is_untried(const assay_result *result)
{
    return !result || result->status == ASSAY_STATUS_UNSUPPORTED;
}

static assay_cell rate_cell(const matrix_row *row, const assay_result *result)
{
    double percent = percent_of_best(row, result);

    if (is_untried(result))
        return (assay_cell){ "-", .tone = ASSAY_TONE_FAINT };
    if (isnan(percent))
        return (assay_cell){ "failed", .tone = ASSAY_TONE_BAD };
    return (assay_cell){ assay_doc_figure(result->median, ""), assay_internf("%.0f%%", percent),
                         .tone = percent == 100 ? ASSAY_TONE_GOOD : ASSAY_TONE_PLAIN };
}

static void write_matrix(assay_document *doc, const matrix *m)
{
    size_t count = assay_min(m->columns.count, ASSAY_MAX_COLUMNS - 2);
    const char *names[ASSAY_MAX_COLUMNS + 1] = { "Case", "Unit" };

    for (size_t i = 0; i < count; i++)
        names[2 + i] = assay_internf(">%s", m->columns.items[i]->heading);
    assay_doc_table(doc, names);
    ASSAY_EACH_VALUE (row, m->rows) {
        assay_cell cells[ASSAY_MAX_COLUMNS];

        if (row->cells.count < 2)
            continue;
        if (doc->rows == 0)
            assay_doc_subsection(doc, m->title);
        if (!assay_doc_has_room(doc))
            continue;
        cells[0] = assay_workload_cell(row->workload);
        cells[1] = (assay_cell){ .text = row->workload->unit };
        for (size_t i = 0; i < count; i++)
            cells[2 + i] = rate_cell(row, find_cell(row, m->columns.items[i]->key));
        assay_doc_row(doc, cells);
    }
    assay_doc_end_table(doc);
}

/* Runs that do not say when they started come first. */
static int by_start(const void *left, const void *right)
{
    const assay_db_run *a = *(const assay_db_run *const *)left;
    const assay_db_run *b = *(const assay_db_run *const *)right;
    int order = strcmp(a->head->started, b->head->started);

    return order ? order : (a->index > b->index) - (a->index < b->index);
}

void assay_doc_backends(assay_document *doc)
{
    assay_run_list runs = { 0 };
    matrix_map matrices = { 0 };

    ASSAY_EACH_VALUE (run, doc->runs)
        ASSAY_APPEND(&doc->arena, runs, run);
    ASSAY_SORT(runs, by_start);
    ASSAY_EACH_VALUE (run, runs)
        ASSAY_EACH_VALUE (entry, run->devices)
            add_device_run(&doc->arena, &matrices, entry, true);
    assay_doc_section(doc, "Back ends side by side",
                      "The latest rate of each, and its share of the best. Rates share a row only "
                      "if the work was the same.");
    ASSAY_EACH_VALUE (m, matrices)
        write_matrix(doc, m);
}

static size_t excess(const char *text, size_t width)
{
    return strlen(text) - assay_min(strlen(text), width);
}

/* A text that is too long for its column moves all that follow it. */
static assay_cells start_line(FILE *out, const char *name, const char *size, const char *unit)
{
    assay_cells line = { out, .unbroken = true };

    assay_cell_from(&line, 0, NULL, name);
    line.shift = excess(name, NAME_CHARS - 1) + excess(size, SIZE_CHARS);
    assay_cell_until(&line, NAME_CHARS + SIZE_CHARS, NULL, size);
    assay_cell_from(&line, NAME_CHARS + SIZE_CHARS + 1, NULL, unit);
    line.shift += excess(unit, UNIT_CHARS);
    return line;
}

static void print_cell(assay_cells *line, size_t index, const char *text)
{
    assay_cell_until(line, NAME_CHARS + SIZE_CHARS + 1 + UNIT_CHARS + (index + 1) * RATE_CHARS,
                     NULL, text);
}

static void print_row(FILE *out, const matrix *m, const matrix_row *row)
{
    assay_cells line = start_line(out, row->workload->name,
                                  assay_describe_size(&row->workload->params), row->workload->unit);

    for (size_t i = 0; i < m->columns.count; i++) {
        const assay_result *result = find_cell(row, m->columns.items[i]->key);
        assay_label rate = { "FAILED" };

        if (speed_of(result) > 0)
            assay_print_to(rate.text, sizeof rate.text, "%s %3.0f%%",
                           assay_describe_figure(result->median).text,
                           percent_of_best(row, result));
        print_cell(&line, i, is_untried(result) ? "-" : rate.text);
    }
    assay_cells_end_line(&line);
}

/* Prints the rows that have so many cells, and returns whether there are any. */
static bool print_matrix(FILE *out, const matrix *m, size_t min_cells)
{
    bool any = false;
    assay_cells line = { .out = out };

    ASSAY_EACH_VALUE (row, m->rows)
        any |= row->cells.count >= min_cells;
    if (!any)
        return false;
    fputc('\n', out);
    assay_cell_from(&line, 0, NULL, m->title);
    fputs(": each rate, and its share of the best\n", out);
    line = start_line(out, "benchmark", "size", "unit");
    for (size_t i = 0; i < m->columns.count; i++)
        print_cell(&line, i, m->columns.items[i]->heading);
    assay_cells_end_line(&line);
    ASSAY_EACH_VALUE (row, m->rows)
        if (row->cells.count >= min_cells)
            print_row(out, m, row);
    return true;
}

/* A column for each model of device, with its best rates. */
static matrix matrix_of_models(assay_arena *arena, const matrix_map *matrices)
{
    matrix models = { .title = "Each model, through its best back end" };

    ASSAY_EACH_VALUE (m, *matrices) {
        *ASSAY_MAP_ENSURE(arena, models.columns, m->model) =
            (matrix_column){ m->model, assay_internf("%.*s", RATE_CHARS - 1, m->model) };
        ASSAY_EACH_VALUE (row, m->rows) {
            const assay_result **cell = add_cell(arena, &models, row->workload, m->model);
            const assay_result *best = best_result(row);

            if (!*cell || speed_of(best) > fmax(speed_of(*cell), 0))
                *cell = best;
        }
    }
    return models;
}

void assay_report_backends_as_text(const assay_printer *printer)
{
    assay_arena arena = { 0 };
    matrix_map matrices = { 0 };
    matrix models = { 0 };
    bool any = false;

    ASSAY_EACH_VALUE (entry, printer->run->devices)
        add_device_run(&arena, &matrices, entry, false);
    ASSAY_EACH_VALUE (m, matrices)
        any |= m->columns.count > 1 && print_matrix(printer->out, m, 1);
    if (any)
        models = matrix_of_models(&arena, &matrices);
    if (models.columns.count > 1) {
        print_matrix(printer->out, &models, 2);
        fputs("\nModels are compared only where they did the same work; -s gives all the same "
              "sizes.\n",
              printer->out);
    }
    assay_arena_free(&arena);
}
