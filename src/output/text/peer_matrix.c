#include "output/text/peer_matrix.h"

#include <ctype.h>

#include "common/util.h"
#include "health/routes.h"
#include "output/text/columns.h"
#include "results/describe.h"

enum {
    CELL_CHARS = 10,
    ID_CHARS = 8 /* of the UUID that stands for a peer which was not selected */
};

typedef struct {
    const assay_workload *workload;
    ASSAY_MAP(const assay_result *) cells; /* by the IDs of the two ends */
    assay_tally senders, remarks;
} matrix;

/* A ring has one result for each card, and those stay rows. */
static bool is_of_matrix(const assay_result *result)
{
    return *result->peer && assay_equal(result->workload->benchmark, "peer") &&
           !assay_values_find(&result->workload->params, "cards");
}

bool assay_peer_matrix_suffices(const assay_printer *printer, const assay_result *result)
{
    return !printer->verbose && is_of_matrix(result) && !assay_status_is_failure(result->status) &&
           !assay_result_is_slow(result);
}

static bool crosses_host(const assay_result *result)
{
    return result->status == ASSAY_STATUS_PASSED && result->peer_access > ASSAY_PEER_ACCESS_DIRECT;
}

static void add_result(assay_arena *arena, matrix *m, const assay_result *result)
{
    const char *route = assay_route_describe(result->route);

    m->workload = result->workload;
    *ASSAY_MAP_ENSURE(arena, m->cells, result->device, result->peer) = result;
    assay_tally_add(arena, &m->senders, result->device);
    if (*route && result->peak > 0)
        route = assay_internf("%s, whose peak is %s %s", route,
                              assay_describe_figure(result->peak).text, result->workload->unit);
    if (*route)
        assay_tally_add(arena, &m->remarks, assay_internf("over %s", route));
    if (crosses_host(result))
        assay_tally_add(arena, &m->remarks, "* no peer access, so through the host's memory");
    if (assay_result_is_slow(result))
        assay_tally_add(arena, &m->remarks, "! slow");
    if (result->status == ASSAY_STATUS_UNSUPPORTED)
        assay_tally_add(arena, &m->remarks, assay_internf("n/a: %s", result->reason));
}

static const char *label_of(const assay_db_run *run, const char *id)
{
    const assay_device_run *entry = ASSAY_MAP_FIND(run->devices, id);
    const char *uuid = strstr(id, "GPU-"), *colon = strchr(id, ':');

    if (entry && entry->device->index >= 0)
        return assay_internf("%s:%d", entry->device->backend, entry->device->index);
    return assay_internf("%.*s", ID_CHARS, uuid ? uuid + strlen("GPU-") : colon ? colon + 1 : id);
}

/* A figure's mark hangs in the margin after its column. */
static void write_cell(assay_cells *cells, size_t end, const assay_result *result)
{
    assay_label text = { "" };

    if (!result || result->status == ASSAY_STATUS_UNSUPPORTED) {
        assay_cell_until(cells, end, ASSAY_FAINT, result ? "n/a" : "-");
    } else if (result->status == ASSAY_STATUS_PASSED) {
        bool is_slow = assay_result_is_slow(result), is_marked = is_slow || crosses_host(result);

        assay_print_to(text.text, sizeof text.text, "%s%s",
                       assay_describe_figure(result->median).text,
                       is_slow     ? "!"
                       : is_marked ? "*"
                                   : "");
        assay_cell_until(cells, end + is_marked, is_slow ? ASSAY_YELLOW : NULL, text.text);
    } else {
        assay_print_to(text.text, sizeof text.text, "%s",
                       assay_enum_word(assay_status_words, result->status));
        for (char *letter = text.text; *letter; letter++)
            *letter = (char)toupper((unsigned char)*letter);
        assay_cell_until(cells, end, ASSAY_RED, *text.text ? text.text : "UNKNOWN");
    }
}

static void write_matrix(const assay_printer *printer, const matrix *m, const assay_tally *columns)
{
    assay_cells cells = assay_cells_start(printer->out);

    cells.unbroken = true;
    assay_cells_end_line(&cells);
    assay_cell_from(&cells, 0, ASSAY_BOLD,
                    assay_internf("%s %s, in %s, from each row's card to each column's",
                                  m->workload->name, assay_describe_size(&m->workload->params),
                                  m->workload->unit));
    assay_cells_end_line(&cells);
    for (size_t i = 0; i < columns->count; i++)
        assay_cell_until(&cells, ASSAY_MARGIN + (i + 1) * CELL_CHARS, ASSAY_BOLD,
                         label_of(printer->run, columns->items[i]->name));
    assay_cells_end_line(&cells);
    ASSAY_EACH_VALUE (sender, m->senders) {
        assay_cell_from(&cells, 0, NULL, label_of(printer->run, sender->name));
        for (size_t i = 0; i < columns->count; i++) {
            const assay_result *const *cell =
                ASSAY_MAP_FIND(m->cells, sender->name, columns->items[i]->name);

            write_cell(&cells, ASSAY_MARGIN + (i + 1) * CELL_CHARS, cell ? *cell : NULL);
        }
        assay_cells_end_line(&cells);
    }
    ASSAY_EACH_VALUE (remark, m->remarks)
        assay_labelled_line(printer->out, "", "%s", remark->name);
}

void assay_peer_matrices_write(const assay_printer *printer)
{
    assay_arena arena = { 0 };
    ASSAY_MAP(matrix) matrices = { 0 };
    assay_tally columns = { 0 };

    ASSAY_EACH_VALUE (entry, printer->run->devices) {
        ASSAY_EACH_VALUE (result, entry->results) {
            if (!is_of_matrix(result))
                continue;
            add_result(&arena, ASSAY_MAP_ENSURE(&arena, matrices, result->workload->key), result);
            assay_tally_add(&arena, &columns, result->device);
        }
    }
    ASSAY_EACH_VALUE (m, matrices) {
        ASSAY_EACH_VALUE (cell, m->cells)
            assay_tally_add(&arena, &columns, (*cell)->peer);
    }
    ASSAY_EACH_VALUE (m, matrices)
        write_matrix(printer, m, &columns);
    assay_arena_free(&arena);
}
