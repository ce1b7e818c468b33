#include "output/report/backend_matrix.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "common/util.h"
#include "output/legacy_view.h"
#include "output/text/details.h"
#include "results/fields.h"
#include "results/json.h"

enum {
    CELL_WIDTH = 15
};

#define EACH_MEMBER(at, object)                                                                    \
    for (void *(at) = json_object_iter(object); (at); (at) = json_object_iter_next(object, at))

static json_t *new_grid(const char *title)
{
    return json_pack("{so s{} s{}}", "title", assay_text_json(title), "columns", "rows");
}

static json_t *grid_of(const assay_matrix *matrix, const json_t *device)
{
    char *key = assay_json_device_on_host(device);
    json_t *grid = json_object_get(matrix->grids, key);

    free(key);
    return grid;
}

void assay_matrix_device(assay_matrix *matrix, const json_t *device)
{
    const char *name = assay_record_text(device, "device"), *id = strchr(name, ':');
    char *key = assay_json_device_on_host(device);

    if (!matrix->grids)
        matrix->grids = json_object();
    if (!grid_of(matrix, device)) {
        char *title =
            assay_format("%s (%s)", assay_record_text(device, "name"), id ? id + 1 : name);
        json_t *grid = new_grid(title);

        assay_record_set_text(grid, "model", assay_record_text(device, "name"));
        json_object_set_new_nocheck(matrix->grids, key, grid);
        free(title);
    }
    json_object_set_new_nocheck(json_object_get(grid_of(matrix, device), "columns"), name,
                                assay_text_json(assay_record_text(device, "backend")));
    free(key);
}

void assay_matrix_result(assay_matrix *matrix, const json_t *result, const json_t *device)
{
    json_t *grid = grid_of(matrix, device), *cell = json_object();
    char *key;

    ASSAY_COPY_KEYS(cell, result, "benchmark", "case", "revision", "params", "unit", "better");
    key = json_dumps(cell, JSON_COMPACT | JSON_SORT_KEYS); /* those are the same across a row */
    ASSAY_COPY_KEYS(cell, result, "status", "median");
    json_object_set_new_nocheck(assay_json_member(json_object_get(grid, "rows"), key, json_object),
                                assay_record_text(device, "device"), cell);
    free(key);
}

/* Higher is better, whatever the unit; NaN without a rate. */
static double speed(const json_t *cell)
{
    return assay_json_speed(cell, assay_json_result_figure(cell, "median"));
}

/* NULL if no cell has a rate. */
static json_t *best_cell(json_t *row)
{
    json_t *best = NULL;

    EACH_MEMBER (at, row) {
        json_t *cell = json_object_iter_value(at);

        if (speed(cell) > (best ? speed(best) : 0))
            best = cell;
    }
    return best;
}

/* Rounded down, so that 100 is the best alone. */
double assay_matrix_percent(json_t *row, const json_t *cell)
{
    return speed(cell) > 0 ? floor(100 * (speed(cell) / speed(best_cell(row)))) : NAN;
}

static void write_text(FILE *out, int width, const char *text)
{
    char *shown = assay_text_printable(text);

    fprintf(out, "%*s", width, shown);
    free(shown);
}

static void write_cell(FILE *out, json_t *row, const json_t *cell)
{
    if (speed(cell) > 0)
        fprintf(out, " %*s %3.0f%%", CELL_WIDTH - 6,
                assay_prose_figure(assay_json_result_figure(cell, "median")).text,
                assay_matrix_percent(row, cell));
    else if (!cell || assay_record_is(cell, "status", "unsupported"))
        fprintf(out, "%*s", CELL_WIDTH, "-");
    else
        fprintf(out, "%*s", CELL_WIDTH, "FAILED");
}

static void write_row(FILE *out, json_t *columns, json_t *row)
{
    const json_t *any = json_object_iter_value(json_object_iter(row));
    char *name =
        assay_format("%s/%s ", assay_record_text(any, "benchmark"), assay_record_text(any, "case"));
    char *size = assay_prose_size(json_object_get(any, "params"));

    write_text(out, -21, name);
    write_text(out, 8, size);
    fputc(' ', out);
    write_text(out, -9, assay_record_text(any, "unit"));
    EACH_MEMBER (at, columns)
        write_cell(out, row, json_object_get(row, json_object_iter_key(at)));
    fputc('\n', out);
    free(size);
    free(name);
}

static void write_grid(FILE *out, const json_t *grid)
{
    json_t *columns = json_object_get(grid, "columns"), *rows = json_object_get(grid, "rows");

    fputc('\n', out);
    write_text(out, 0, assay_record_text(grid, "title"));
    fprintf(out, ": each rate, and its share of the best\n%-21s%8s %-9s", "benchmark", "size",
            "unit");
    EACH_MEMBER (at, columns) {
        const char *heading = json_string_value(json_object_iter_value(at));

        fputc(' ', out);
        write_text(out, CELL_WIDTH - 1, heading);
    }
    fputc('\n', out);
    EACH_MEMBER (at, rows)
        write_row(out, columns, json_object_iter_value(at));
}

/* A column for each model of device, with its best rates; only rows that two of them have. */
static json_t *between_devices(json_t *grids)
{
    json_t *all = new_grid("Each model, through its best back end"), *shared = json_object();
    json_t *columns = json_object_get(all, "columns"), *rows = json_object_get(all, "rows");

    EACH_MEMBER (g, grids) {
        const char *model = assay_record_text(json_object_iter_value(g), "model");
        json_t *own = json_object_get(json_object_iter_value(g), "rows");
        char *heading = assay_format("%.*s", CELL_WIDTH - 1, model);

        json_object_set_new_nocheck(columns, model, assay_text_json(heading));
        free(heading);
        EACH_MEMBER (r, own) {
            json_t *row = assay_json_member(rows, json_object_iter_key(r), json_object);
            json_t *best = best_cell(json_object_iter_value(r));
            json_t *any = json_object_iter_value(json_object_iter(json_object_iter_value(r)));

            if (!best && !json_object_get(row, model)) /* so that a failure shows */
                json_object_set_nocheck(row, model, any);
            if (best && !(speed(json_object_get(row, model)) > speed(best)))
                json_object_set_nocheck(row, model, best);
        }
    }
    EACH_MEMBER (r, rows) {
        if (json_object_size(json_object_iter_value(r)) > 1)
            json_object_set_nocheck(shared, json_object_iter_key(r), json_object_iter_value(r));
    }
    json_object_set_new(all, "rows", shared);
    return all;
}

void assay_matrix_write(const assay_matrix *matrix, FILE *out)
{
    bool any = false;
    json_t *all;

    EACH_MEMBER (at, matrix->grids) {
        const json_t *grid = json_object_iter_value(at);

        if (json_object_size(json_object_get(grid, "columns")) > 1 &&
            json_object_size(json_object_get(grid, "rows")) > 0) {
            write_grid(out, grid);
            any = true;
        }
    }
    if (!any)
        return;
    all = between_devices(matrix->grids);
    if (json_object_size(json_object_get(all, "columns")) > 1) {
        if (json_object_size(json_object_get(all, "rows")) > 0)
            write_grid(out, all);
        fputs("\nModels are compared only where they did the same work; -s gives all the same "
              "sizes.\n",
              out);
    }
    json_decref(all);
}

void assay_matrix_free(assay_matrix *matrix)
{
    json_decref(matrix->grids);
}
