/* What a report shows of hardware that ran through several back ends: their rates side by side. */
#include <math.h>

#include "output/report/backend_matrix.h"
#include "output/report/sections.h"
#include "results/json.h"

static assay_cell rate_cell(assay_document *doc, json_t *row, const json_t *result)
{
    double percent = assay_matrix_percent(row, result);

    if (!isnan(percent))
        return (assay_cell){ assay_doc_figure(doc, assay_json_result_figure(result, "median"), ""),
                             assay_doc_text(doc, "%.0f%%", percent),
                             .tone = percent == 100 ? ASSAY_TONE_GOOD : ASSAY_TONE_PLAIN };
    if (!result || assay_row_outcome_of(result) == ASSAY_ROW_UNSUPPORTED)
        return (assay_cell){ "-", .tone = ASSAY_TONE_FAINT };
    return (assay_cell){ "failed", .tone = ASSAY_TONE_BAD };
}

static void write_grid(assay_document *doc, const json_t *grid)
{
    const char *names[ASSAY_MAX_COLUMNS + 1] = { "Case", "Unit" }, *keys[ASSAY_MAX_COLUMNS], *key;
    const json_t *heading;
    size_t count = 2;
    json_t *row;

    json_object_foreach (json_object_get(grid, "columns"), key, heading) {
        if (count == ASSAY_MAX_COLUMNS)
            break;
        keys[count] = key;
        names[count++] = assay_doc_text(doc, ">%s", json_string_value(heading));
    }
    assay_doc_table(doc, names);
    ASSAY_JSON_EACH_VALUE (row, json_object_get(grid, "rows")) {
        const json_t *any = json_object_iter_value(json_object_iter(row));
        assay_cell cells[ASSAY_MAX_COLUMNS];

        if (json_object_size(row) < 2)
            continue;
        if (doc->rows == 0)
            assay_doc_subsection(doc, assay_record_text(grid, "title"));
        cells[0] = assay_doc_case_cell(doc, any);
        cells[1] = (assay_cell){ .text = assay_record_text(any, "unit") };
        for (size_t i = 2; i < count; i++)
            cells[i] = rate_cell(doc, row, json_object_get(row, keys[i]));
        if (assay_doc_has_room(doc))
            assay_doc_row(doc, cells);
    }
    assay_doc_end_table(doc);
}

static int by_start(const void *left, const void *right)
{
    const json_t *a = json_object_get(*(json_t *const *)left, "head");
    const json_t *b = json_object_get(*(json_t *const *)right, "head");
    double one = assay_time_or_nan(a, "started"), other = assay_time_or_nan(b, "started");

    return (one > other) - (one < other);
}

void assay_doc_backends(assay_document *doc)
{
    json_t *subjects = json_copy(doc->dossier->subjects);
    const json_t *subject, *result, *grid;
    assay_matrix matrix = { 0 };

    assay_json_sort(subjects, by_start);
    ASSAY_JSON_EACH (subject, subjects) {
        const json_t *device = json_object_get(subject, "device");

        assay_matrix_device(&matrix, device);
        ASSAY_JSON_EACH (result, json_object_get(subject, "results"))
            if (!json_object_get(result, "peer") && !json_object_get(result, "total") &&
                !json_object_get(result, "shared_by"))
                assay_matrix_result(&matrix, result, device);
    }
    assay_doc_section(doc, "Back ends side by side",
                      "The latest rate of each, and its share of the best. Rates share a row only "
                      "if the work was the same.");
    ASSAY_JSON_EACH_VALUE (grid, matrix.grids)
        write_grid(doc, grid);
    assay_matrix_free(&matrix);
    json_decref(subjects);
}
