#include "output/text/table_ranks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/util.h"
#include "health/attribution.h"
#include "output/text/details.h"
#include "output/text/rank_stats.h"
#include "output/text/unsupported.h"
#include "results/fields.h"
#include "results/json.h"

enum {
    NAME_START = ASSAY_PROSE_INDENT,
    SIZE_END = 40,
    COUNT_END = 48,
    FIGURE_WIDTH = 9, /* of min, median, max and total */
    UNIT_START = COUNT_END + 4 * FIGURE_WIDTH + 1,
    SHARE_END = 100,
    MAX_SINGLES = 8 /* failed rows of one line that are written out, and slow ones */
};

/* The rows of one case, with one set of parameters, on one model through one back end. */
typedef struct {
    json_t *first; /* one that passed if any did, else one that did not fail if there is one */
    const json_t *model;
    assay_rank_stats spread;
    size_t rows, failures, slow;
    bool shared;
} line;

struct assay_rank_table {
    const assay_page *page;
    assay_cells *cells;
    /* By back end and name: { label, backend, name, ranks, shared, crowded, hosts, drivers }. */
    json_t *models;
    json_t *seats;    /* each device, or each set of a CPU's cores, that has a rank */
    json_t *names;    /* of devices, each kept once for the entries that point to it */
    json_t *culprits; /* the tally of failed rows */
    json_t *laggards; /* and of slow ones */
    json_t *skipped;
    line *lines; /* that are still open */
    size_t count;
    bool headed;
};

assay_rank_table *assay_rank_table_new(const assay_page *page, assay_cells *cells)
{
    assay_rank_table *fleet = assay_new(1, sizeof *fleet);

    *fleet = (assay_rank_table){ page,
                                 cells,
                                 json_object(),
                                 json_object(),
                                 json_object(),
                                 .culprits = json_object(),
                                 .laggards = json_object(),
                                 .skipped = json_object() };
    return fleet;
}

/* The first model of a back end is labelled with that, and the second as cuda#2. */
static json_t *model_of(assay_rank_table *fleet, const json_t *device)
{
    const char *backend = assay_record_text(device, "backend"), *unused;
    char *key = assay_format("%s\n%s", backend, assay_record_text(device, "name")), *label;
    json_t *model = json_object_get(fleet->models, key), *other;
    size_t number = 1;

    if (!model) {
        json_object_foreach (fleet->models, unused, other)
            number += assay_record_is(other, "backend", backend);
        label = number > 1 ? assay_format("%s#%zu", backend, number) : assay_format("%s", backend);
        model = json_pack("{ss ss ss s{} s{}}", "label", label, "backend", backend, "name",
                          assay_record_text(device, "name"), "hosts", "drivers");
        json_object_set_new_nocheck(fleet->models, key, model);
        assay_cells_fit(fleet->cells, label);
        free(label);
    }
    free(key);
    return model;
}

void assay_rank_table_device(assay_rank_table *fleet, const json_t *record)
{
    json_t *model = model_of(fleet, record);
    char *seat = assay_format("%s %s", assay_record_text(record, "device"),
                              assay_record_text(record, "cores"));

    /* Each of them may well time moments in which it has the hardware to itself. */
    if (json_object_get(fleet->seats, seat))
        assay_count_up(model, "crowded");
    assay_count_up(fleet->seats, seat);
    free(seat);
    assay_count_up(model, "ranks");
    assay_count_up(json_object_get(model, "hosts"), assay_record_text(record, "host"));
    if (*assay_record_text(record, "driver"))
        assay_count_up(json_object_get(model, "drivers"), assay_record_text(record, "driver"));
    if (assay_record_number(record, "shared_by") > 1)
        assay_count_up(model, "shared");
}

/* To free(): the object's first few keys, each with its count if there is a word for that. */
static char *list_keys(json_t *counts, size_t most, const char *counted)
{
    char *text = NULL;
    size_t size = 0, done = 0;
    FILE *out = open_memstream(&text, &size);
    const json_t *count;
    const char *key;

    json_object_foreach (counts, key, count) {
        if (done++ == most) {
            fprintf(out, " and %zu more", json_object_size(counts) - most);
            break;
        }
        fprintf(out, "%s%s", done > 1 ? ", " : "", key);
        if (counted)
            fprintf(out, " (%.0f %s%s)", json_number_value(count), counted,
                    json_number_value(count) == 1 ? "" : "s");
    }
    fclose(out);
    return text;
}

static void write_model(FILE *out, const json_t *model)
{
    json_t *drivers = json_object_get(model, "drivers");
    char *hosts = list_keys(json_object_get(model, "hosts"), 4, NULL);
    char *versions = list_keys(drivers, 4, json_object_size(drivers) > 1 ? "rank" : NULL);
    double ranks = assay_record_number(model, "ranks"),
           shared = assay_record_number(model, "shared");
    char *text = assay_format("%s: %.0f rank%s on %s%s%s", assay_record_text(model, "name"), ranks,
                              ranks == 1 ? "" : "s", hosts, *versions ? "; driver " : "", versions);

    assay_prose_line(out, assay_record_text(model, "label"), text);
    free(text);
    if (shared > 0) {
        text = assay_format("* %.0f of them share a device%s", shared,
                            json_object_get(model, "crowded")
                                ? " and take turns, so their rates do not add up"
                                : ", each on cores of its own");
        assay_prose_line(out, "", text);
        free(text);
    }
    free(versions);
    free(hosts);
}

static void write_heading(assay_rank_table *fleet)
{
    static const char *const figures[] = { "min", "median", "max", "total" };
    assay_cells *cells = fleet->cells;
    const json_t *model;
    const char *unused;

    if (fleet->headed || fleet->page->quiet)
        return;
    fleet->headed = true;
    assay_cells_end_line(cells);
    json_object_foreach (fleet->models, unused, model)
        write_model(cells->out, model);
    assay_cells_end_line(cells);
    assay_cell_from(cells, 0, ASSAY_BOLD, "device");
    assay_cell_from(cells, NAME_START, ASSAY_BOLD, "benchmark");
    assay_cell_until(cells, SIZE_END, ASSAY_BOLD, "size");
    assay_cell_until(cells, COUNT_END, ASSAY_BOLD, "passed");
    for (size_t i = 0; i < ASSAY_COUNT_OF(figures); i++)
        assay_cell_until(cells, COUNT_END + (i + 1) * FIGURE_WIDTH, ASSAY_BOLD, figures[i]);
    assay_cell_until(cells, SHARE_END, ASSAY_BOLD, "of limit");
    assay_cells_end_line(cells);
}

static void start_line(assay_rank_table *fleet, const json_t *model, const json_t *result)
{
    char *name = assay_prose_case(result),
         *size = assay_prose_size(json_object_get(result, "params"));

    write_heading(fleet);
    assay_cell_from(fleet->cells, 0, NULL, assay_record_text(model, "label"));
    assay_cell_from(fleet->cells, NAME_START, NULL, name);
    assay_cell_until(fleet->cells, SIZE_END, NULL, size);
    free(size);
    free(name);
}

static void write_share(assay_cells *cells, double share)
{
    char text[48];

    assay_print_to(text, sizeof text, "%.1f%%", 100 * share);
    assay_cell_until(cells, SHARE_END, NULL, isfinite(share) ? text : "-");
}

/* Whether all ranks made this one row together. */
static bool is_joint(const json_t *result)
{
    return json_object_get(json_object_get(result, "params"), "ranks") != NULL;
}

static void write_single(assay_rank_table *fleet, const line *l, const json_t *result,
                         const char *status)
{
    bool slow = assay_row_is_slow(result);
    const char *culprit = assay_record_text(result, "culprit");
    char *who = *culprit || is_joint(result)
                    ? assay_format("%s", *culprit ? culprit : "all ranks")
                    : assay_format("%s (rank %.0f)", assay_record_text(result, "device"),
                                   assay_record_number(result, "rank"));

    start_line(fleet, l->model, result);
    assay_cell_until(fleet->cells, COUNT_END, slow ? ASSAY_YELLOW : ASSAY_RED, status);
    if (slow) {
        assay_cell_until(fleet->cells, COUNT_END + 2 * FIGURE_WIDTH, NULL,
                         assay_prose_figure(assay_json_result_figure(result, "median")).text);
        assay_cell_from(fleet->cells, UNIT_START, NULL, assay_record_text(result, "unit"));
        write_share(fleet->cells, assay_json_result_share(result));
    }
    assay_cells_end_line(fleet->cells);
    assay_prose_row(fleet->cells->out, who);
    assay_prose_team(fleet->cells->out, result);
    assay_prose_line(fleet->cells->out, "", assay_record_text(result, slow ? "cause" : "reason"));
    free(who);
}

/* Latencies have no total, nor have links and ranks that take turns. */
static void write_figures(assay_cells *cells, const line *l, assay_span span)
{
    double figures[] = { span.least, span.median, span.most, span.sum };
    double share = assay_json_result_share(l->first) * span.median /
                   assay_json_result_figure(l->first, "median");
    char text[48], rows[24] = "";

    if (is_joint(l->first))
        figures[0] = figures[2] =
            figures[json_is_true(json_object_get(l->first, "total")) ? 1 : 3] = NAN;
    else if (l->spread.latency || json_object_get(l->first, "peer") ||
             json_object_get(l->model, "crowded"))
        figures[3] = NAN;
    if (l->spread.count < l->rows)
        assay_print_to(rows, sizeof rows, "/%zu", l->rows);
    assay_print_to(text, sizeof text, "%zu%s%s", l->spread.count, rows, l->shared ? "*" : "");
    assay_cell_until(cells, COUNT_END, l->failures ? ASSAY_RED : NULL, text);
    for (size_t i = 0; i < ASSAY_COUNT_OF(figures); i++)
        assay_cell_until(cells, COUNT_END + (i + 1) * FIGURE_WIDTH, NULL,
                         assay_prose_figure(figures[i]).text);
    assay_cell_from(cells, UNIT_START, NULL, l->spread.unit);
    write_share(cells, share);
}

static void write_line(assay_rank_table *fleet, line *l)
{
    FILE *out = fleet->cells->out;

    start_line(fleet, l->model, l->first);
    if (l->spread.count)
        write_figures(fleet->cells, l, assay_rank_stats_sort(&l->spread));
    else
        assay_cell_from(fleet->cells, SIZE_END + 2, ASSAY_FAINT, "unsupported");
    assay_cells_end_line(fleet->cells);
    if (is_joint(l->first))
        assay_prose_team(out, l->first);
    else
        assay_rank_stats_write(&l->spread, fleet->page->verbose ? SIZE_MAX : 1, out);
    assay_rank_stats_name_slow(&l->spread, out);
    assay_prose_line(out, "", assay_record_text(l->first, l->spread.count ? "note" : "reason"));
    assay_prose_line(out, "", assay_prose_cache(l->first));
}

static void count_unwritten(const assay_rank_table *fleet, size_t count, const char *what)
{
    char more[64];

    if (count > MAX_SINGLES && !fleet->page->verbose) {
        assay_print_to(more, sizeof more, "and %zu more such %s; -v shows all", count - MAX_SINGLES,
                       what);
        assay_prose_row(fleet->cells->out, more);
    }
}

static void close_line(assay_rank_table *fleet, line *l)
{
    count_unwritten(fleet, l->failures, "failures");
    count_unwritten(fleet, l->slow, "slow rows");
    if (assay_is_skipped(fleet->page, l->first) && !l->failures)
        assay_skipped_add(fleet->skipped, assay_record_text(l->model, "label"), l->first);
    else if (!fleet->page->quiet && l->failures < l->rows)
        write_line(fleet, l);
    free(l->spread.entries);
    json_decref(l->first);
}

static bool is_same_work(const json_t *a, const json_t *b)
{
    static const char *const keys[] = { "case", "benchmark", "params", "revision" };

    for (size_t i = 0; i < ASSAY_COUNT_OF(keys); i++) {
        const json_t *left = json_object_get(a, keys[i]), *right = json_object_get(b, keys[i]);

        if (left != right && !json_equal(left, right))
            return false;
    }
    return !json_object_get(a, "peer") == !json_object_get(b, "peer");
}

/* The newest line is the likeliest. */
static line *line_for(assay_rank_table *fleet, const json_t *result, const json_t *model)
{
    for (size_t i = fleet->count; i-- > 0;) {
        if (fleet->lines[i].model == model && is_same_work(fleet->lines[i].first, result))
            return &fleet->lines[i];
    }
    fleet->lines = assay_resize(fleet->lines, fleet->count + 1, sizeof *fleet->lines);
    fleet->lines[fleet->count] = (line){ json_deep_copy(result), .model = model };
    return &fleet->lines[fleet->count++];
}

static assay_link_end end_of(assay_rank_table *fleet, const json_t *result, const char *name_key,
                             const char *rank_key)
{
    json_t *name = json_object_get(result, name_key);
    const json_t *rank = json_object_get(result, rank_key);
    const char *text = assay_record_text(result, name_key);

    if (*text && !json_object_get(fleet->names, text))
        json_object_set_nocheck(fleet->names, text, name);
    return (assay_link_end){ assay_record_text(fleet->names, text),
                             json_is_integer(rank) ? (int)json_integer_value(rank) : -1 };
}

static void add_entry(assay_rank_table *fleet, line *l, const json_t *result)
{
    assay_entry entry = { assay_json_result_figure(result, "median"),
                          end_of(fleet, result, "device", "rank"),
                          .shared_by =
                              (unsigned)json_integer_value(json_object_get(result, "shared_by")) };

    if (json_object_get(result, "peer"))
        entry.far = end_of(fleet, result, "peer", "peer_rank");
    l->shared |= entry.shared_by > 1;
    l->spread.unit = assay_record_text(l->first, "unit");
    l->spread.latency = assay_record_is(l->first, "better", "lower");
    assay_rank_stats_add(&l->spread, entry);
}

void assay_rank_table_result(assay_rank_table *fleet, const json_t *result, const json_t *device,
                             const char *status, bool failed)
{
    line *l = line_for(fleet, result, model_of(fleet, device));
    bool has_rate = !isnan(assay_json_result_figure(result, "median"));

    if (!failed && (l->rows == l->failures || (has_rate && !l->spread.count))) {
        json_decref(l->first);
        l->first = json_deep_copy(result);
    }
    l->rows++;
    if (has_rate)
        add_entry(fleet, l, result);
    if (failed || assay_row_is_slow(result)) {
        assay_failure_tally(failed ? fleet->culprits : fleet->laggards, assay_failure_of(result));
        if ((failed ? l->failures++ : l->slow++) < MAX_SINGLES || fleet->page->verbose)
            write_single(fleet, l, result, failed ? status : "SLOW");
    }
    if (is_joint(result) || (!json_object_get(result, "peer") &&
                             (double)l->rows == assay_record_number(l->model, "ranks"))) {
        close_line(fleet, l);
        memmove(l, l + 1, (size_t)(fleet->lines + --fleet->count - l) * sizeof *l);
    }
}

static char *list_hosts(json_t *tally)
{
    json_t *hosts = assay_failure_hosts(tally);
    char *text = list_keys(hosts, SIZE_MAX, "row");

    json_decref(hosts);
    return text;
}

void assay_rank_table_end(assay_rank_table *fleet)
{
    char *hosts = list_hosts(fleet->culprits), *slow = list_hosts(fleet->laggards);

    for (size_t i = 0; i < fleet->count; i++)
        close_line(fleet, &fleet->lines[i]);
    if (!fleet->page->quiet) {
        assay_cells_end_line(fleet->cells);
        assay_skipped_write(fleet->cells->out, fleet->skipped);
    }
    assay_prose_line(fleet->cells->out, "FAILED", hosts);
    assay_prose_line(fleet->cells->out, "SLOW", slow);
    free(slow);
    free(hosts);
    free(fleet->lines);
    json_decref(fleet->models);
    json_decref(fleet->seats);
    json_decref(fleet->names);
    json_decref(fleet->culprits);
    json_decref(fleet->laggards);
    json_decref(fleet->skipped);
    free(fleet);
}
