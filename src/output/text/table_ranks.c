#include "output/text/table_ranks.h"

#include "analysis/rank_stats.h"
#include "common/util.h"
#include "output/text/record_lines.h"
#include "output/text/unsupported.h"
#include "results/describe.h"

/* Where cells start or, if they are set to the right, end. */
enum {
    NAME_START = ASSAY_MARGIN,
    SIZE_END = 40,
    COUNT_END = 48,
    FIGURE_WIDTH = 9, /* of min, median, max and total */
    UNIT_START = COUNT_END + 4 * FIGURE_WIDTH + 1,
    SHARE_END = 100
};

enum {
    MAX_SINGLES = 8, /* failed results of one line that are written out, and slow ones */
    MAX_SLOW_LINKS = 20,
    MAX_LISTED = 4 /* hosts and drivers in a model's header */
};

/* One model of device, through one back end. */
typedef struct {
    const char *label, *name;
    size_t ranks, sharing_ranks;
    bool takes_turns; /* some ranks have the very same device or cores */
    assay_tally hosts, drivers;
} device_model;

/* The results of one case, with one set of parameters, on one model. */
typedef struct {
    assay_arena arena; /* freed when the line has been written */
    const device_model *model;
    /* One that passed if any did, else one that did not fail if there is one; NULL once written. */
    const assay_result *example;
    assay_rank_rates rates;
    size_t results, failures, slow;
    size_t sequence; /* in which the lines were opened */
    bool shared;
} summary_line;

struct assay_rank_table {
    assay_arena *arena;
    const assay_printer *printer;
    assay_cells *cells;
    ASSAY_MAP(device_model) models;
    assay_tally models_by_backend;
    ASSAY_MAP(bool) occupied; /* each device, or each set of a CPU's cores, that has a rank */
    ASSAY_MAP(summary_line) lines;
    size_t lines_opened;
    assay_unsupported_notes unsupported;
    bool has_heading;
};

assay_rank_table *assay_rank_table_new(assay_arena *arena, const assay_printer *printer,
                                       assay_cells *cells)
{
    assay_rank_table table = { .arena = arena, .printer = printer, .cells = cells };

    return assay_arena_copy(arena, &table, sizeof table);
}

/* The first model of a back end is labelled with that, and the second as cuda#2. */
static device_model *model_of(assay_rank_table *table, const assay_device *device)
{
    device_model *model =
        ASSAY_MAP_ENSURE(table->arena, table->models, device->backend, device->name);

    if (!model->label) {
        size_t number = assay_tally_add(table->arena, &table->models_by_backend, device->backend);

        model->label =
            number > 1 ? assay_internf("%s#%zu", device->backend, number) : device->backend;
        model->name = device->name;
        assay_cells_fit(table->cells, model->label);
    }
    return model;
}

void assay_rank_table_device(assay_rank_table *table, const assay_device *device)
{
    device_model *model = model_of(table, device);
    bool *occupied = ASSAY_MAP_ENSURE(table->arena, table->occupied, device->id, device->cores);

    /* Each such rank may well time moments in which it has the hardware to itself. */
    model->takes_turns |= *occupied;
    *occupied = true;
    model->ranks++;
    model->sharing_ranks += device->shared_by > 1;
    assay_tally_add(table->arena, &model->hosts, device->host);
    if (*device->driver)
        assay_tally_add(table->arena, &model->drivers, device->driver);
}

/* Lists the first few names, each with its count if `counted` says what that counts. */
static const char *list_names(const assay_tally *tally, size_t max, const char *counted)
{
    assay_string text = { 0 };

    for (size_t i = 0; i < assay_min(tally->count, max); i++) {
        const assay_tally_entry *entry = tally->items[i];

        assay_string_join(&text, ", ", "%s", entry->name);
        if (counted)
            assay_string_add(&text, " (%zu %s%s)", entry->count, counted,
                             assay_plural(entry->count));
    }
    if (tally->count > max)
        assay_string_add(&text, " and %zu more", tally->count - max);
    return assay_string_finish(&text);
}

static void write_model(FILE *out, const device_model *model)
{
    const assay_tally *drivers = &model->drivers;

    assay_labelled_line(out, model->label, "%s: %zu rank%s on %s%s%s", model->name, model->ranks,
                        assay_plural(model->ranks), list_names(&model->hosts, MAX_LISTED, NULL),
                        drivers->count ? "; driver " : "",
                        list_names(drivers, MAX_LISTED, drivers->count > 1 ? "rank" : NULL));
    if (model->sharing_ranks)
        assay_labelled_line(out, "", "* %zu of them share a device%s", model->sharing_ranks,
                            model->takes_turns ? " and take turns, so their rates do not add up"
                                               : ", each on cores of its own");
}

static void write_heading(assay_rank_table *table)
{
    static const char *const figures[] = { "min", "median", "max", "total" };
    assay_cells *cells = table->cells;

    assay_cells_end_line(cells);
    ASSAY_EACH_VALUE (model, table->models)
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

static void start_line(assay_rank_table *table, const device_model *model,
                       const assay_workload *workload)
{
    if (!table->has_heading && !table->printer->quiet)
        write_heading(table);
    table->has_heading = true;
    assay_cell_from(table->cells, 0, NULL, model->label);
    assay_cell_from(table->cells, NAME_START, NULL, workload->name);
    assay_cell_until(table->cells, SIZE_END, NULL, assay_describe_size(&workload->params));
}

/* Whether all ranks made this one result together, however few they are. */
static bool is_of_all_ranks(const assay_result *result)
{
    return assay_values_find(&result->workload->params, "ranks") != NULL;
}

/* Writes one result that failed or is slow. */
static void write_single(assay_rank_table *table, const device_model *model,
                         const assay_result *result, const char *status)
{
    assay_cells *cells = table->cells;
    bool slow = assay_result_is_slow(result);

    start_line(table, model, result->workload);
    assay_cell_until(cells, COUNT_END, slow ? ASSAY_YELLOW : ASSAY_RED, slow ? "SLOW" : status);
    if (slow) {
        assay_cell_until(cells, COUNT_END + 2 * FIGURE_WIDTH, NULL,
                         assay_describe_figure(result->median).text);
        assay_cell_from(cells, UNIT_START, NULL, result->workload->unit);
        assay_cell_until(cells, SHARE_END, NULL,
                         assay_describe_share(assay_result_share(result)).text);
    }
    assay_cells_end_line(cells);
    if (*result->culprit || is_of_all_ranks(result))
        assay_unwrapped_line(cells->out, ASSAY_MARGIN, "%s",
                             *result->culprit ? result->culprit : "all ranks");
    else
        assay_unwrapped_line(cells->out, ASSAY_MARGIN, "%s (rank %d)", result->device,
                             (int)assay_count_or_zero(result->rank));
    assay_write_partners(cells->out, result);
    assay_labelled_line(cells->out, "", "%s", slow ? result->cause : result->reason);
}

/* Latencies have no total, nor have links and ranks that take turns. */
static void write_figures(assay_cells *cells, summary_line *line)
{
    const assay_result *example = line->example;
    const assay_workload *workload = example->workload;
    assay_rank_stats stats = assay_rank_rates_sort(&line->rates, workload->better);
    double figures[] = { stats.min, stats.median, stats.max, stats.sum };
    double share = assay_result_share(example) * stats.median / example->median;
    assay_string count = { 0 };

    if (is_of_all_ranks(example))
        figures[0] = figures[2] = figures[workload->total ? 1 : 3] = NAN;
    else if (workload->better == ASSAY_BETTER_LOWER || *example->peer || line->model->takes_turns)
        figures[3] = NAN;
    assay_string_add(&count, "%zu", line->rates.count);
    if (line->rates.count < line->results)
        assay_string_add(&count, "/%zu", line->results);
    if (line->shared)
        assay_string_add(&count, "*");
    assay_cell_until(cells, COUNT_END, line->failures ? ASSAY_RED : NULL,
                     assay_string_finish(&count));
    for (size_t i = 0; i < ASSAY_COUNT_OF(figures); i++)
        assay_cell_until(cells, COUNT_END + (i + 1) * FIGURE_WIDTH, NULL,
                         assay_describe_figure(figures[i]).text);
    assay_cell_from(cells, UNIT_START, NULL, workload->unit);
    assay_cell_until(cells, SHARE_END, NULL, assay_describe_share(share).text);
}

static void write_rate(FILE *out, const char *before, const assay_rank_rate *rate, const char *unit)
{
    const char *after = "";

    if (*rate->far.device)
        after = assay_internf(" to %s", assay_link_end_name(rate->far));
    else if (rate->shared_by > 1)
        after = assay_internf(", shared by %d ranks", rate->shared_by);
    assay_unwrapped_line(out, ASSAY_MARGIN, "%s%s%s: %s %s", before,
                         assay_link_end_name(rate->near), after,
                         assay_describe_figure(rate->median).text, unit);
}

static void write_slow_links(FILE *out, summary_line *line)
{
    const assay_workload *workload = line->example->workload;
    assay_slow_links slow = assay_slow_links_find(&line->arena, &line->rates, workload->better);

    ASSAY_EACH (node, slow.nodes)
        assay_unwrapped_line(out, ASSAY_MARGIN, "SLOW NODE %s: %zu of its %zu links are slow",
                             node->name, node->slow_links, node->links);
    for (size_t i = 0; i < assay_min(slow.links.count, MAX_SLOW_LINKS); i++)
        write_rate(out, "SLOW LINK ", &slow.links.items[i], workload->unit);
    if (slow.links.count > MAX_SLOW_LINKS)
        assay_unwrapped_line(out, ASSAY_MARGIN, "and %zu more slow links",
                             slow.links.count - MAX_SLOW_LINKS);
}

static void write_line(assay_rank_table *table, summary_line *line)
{
    const assay_result *example = line->example;
    size_t listed = table->printer->verbose ? line->rates.count : line->rates.count > 0;
    FILE *out = table->cells->out;

    start_line(table, line->model, example->workload);
    if (line->rates.count)
        write_figures(table->cells, line);
    else
        assay_cell_from(table->cells, SIZE_END + 2, ASSAY_FAINT, "unsupported");
    assay_cells_end_line(table->cells);
    if (is_of_all_ranks(example)) {
        assay_write_partners(out, example);
    } else {
        for (size_t i = 0; i < listed; i++)
            write_rate(out, i ? "" : "slowest: ", &line->rates.items[i], example->workload->unit);
    }
    if (!example->ends.count) /* the alerts say which rails are slow */
        write_slow_links(out, line);
    assay_labelled_line(out, "", "%s", line->rates.count ? example->note : example->reason);
    assay_labelled_line(out, "", "%s", assay_describe_cache(example));
}

static void count_unwritten(const assay_rank_table *table, size_t count, const char *what)
{
    if (count > MAX_SINGLES && !table->printer->verbose)
        assay_unwrapped_line(table->cells->out, ASSAY_MARGIN, "and %zu more such %s; -v shows all",
                             count - MAX_SINGLES, what);
}

static void close_line(assay_rank_table *table, summary_line *line)
{
    count_unwritten(table, line->failures, "failures");
    count_unwritten(table, line->slow, "slow rows");
    if (assay_unsupported_is_noted(table->printer, line->example) && !line->failures)
        assay_unsupported_add(table->arena, &table->unsupported, line->model->label, line->example);
    else if (!table->printer->quiet && line->failures < line->results)
        write_line(table, line);
    assay_arena_free(&line->arena);
    *line = (summary_line){ 0 };
}

/* Ranks share a line whether or not they share a device, and whatever a failure leaves unsaid. */
static summary_line *line_for(assay_rank_table *table, const assay_result *result,
                              const assay_device *device)
{
    const assay_workload *own = result->workload;
    const assay_workload *common = assay_workload_intern(
        &(assay_workload){ own->benchmark, own->case_name, own->revision, .params = own->params });
    summary_line *line = ASSAY_MAP_ENSURE(table->arena, table->lines, device->backend, device->name,
                                          common->key, *result->peer ? "link" : "");

    if (!line->model)
        *line =
            (summary_line){ .model = model_of(table, device), .sequence = table->lines_opened++ };
    return line;
}

void assay_rank_table_result(assay_rank_table *table, const assay_result *result,
                             const assay_device *device, const char *status)
{
    summary_line *line = line_for(table, result, device);
    bool failed = assay_status_is_failure(result->status), has_rate = !isnan(result->median);
    bool first_sound = !failed && line->results == line->failures;

    if (!line->example || first_sound || (has_rate && !line->rates.count))
        line->example =
            assay_as_result(assay_record_copy(&line->arena, &result->base, ASSAY_WITH_DETAILS));
    line->results++;
    if (has_rate) {
        ASSAY_APPEND(&line->arena, line->rates, assay_rank_rate_of(result));
        line->shared |= result->workload->shared_by > 1;
    }
    if (failed || assay_result_is_slow(result)) {
        size_t earlier = failed ? line->failures++ : line->slow++;

        if (earlier < MAX_SINGLES || table->printer->verbose)
            write_single(table, line->model, result, status);
    }
    if (is_of_all_ranks(result) || (!*result->peer && line->results == line->model->ranks))
        close_line(table, line);
}

static int by_sequence(const void *left, const void *right)
{
    const summary_line *a = *(summary_line *const *)left, *b = *(summary_line *const *)right;

    return (a->sequence > b->sequence) - (a->sequence < b->sequence);
}

void assay_rank_table_end(assay_rank_table *table)
{
    ASSAY_SORT(table->lines, by_sequence);
    ASSAY_EACH_VALUE (line, table->lines) {
        if (line->example)
            close_line(table, line);
    }
    if (!table->printer->quiet) {
        assay_cells_end_line(table->cells);
        assay_unsupported_write(table->cells->out, &table->unsupported);
    }
}
