/* The format table, which is for people. Results are written as they come. */
#include "output/text/table.h"

#include "common/util.h"
#include "output/report/report.h"
#include "output/text/burn_lines.h"
#include "output/text/doctor.h"
#include "output/text/node_lines.h"
#include "output/text/peer_matrix.h"
#include "output/text/record_lines.h"
#include "output/text/table_ranks.h"
#include "output/text/unsupported.h"
#include "output/text/verdict.h"
#include "results/describe.h"

const assay_column assay_table_columns[] = {
    { "device", "the device that ran the row, as back end and index; the header above the table "
                "has its name and its lasting ID" },
    { "benchmark", "what was measured, as benchmark/case" },
    { "size", "the main parameter: a count (Ki is 1024, Mi is 1024 Ki, Gi is 1024 Mi) or a class; "
              "-v shows every parameter" },
    { "median", "the middle one of the timed samples: half were faster, and half slower. For a "
                "rate (a unit that ends in /s) higher is better, and for a time (us, ms) lower. "
                "GB is 10^9 bytes. Only a row that passed has one" },
    { "interval", "how well the median is known: with 95% confidence the true one lies within "
                  "this distance of it. A wide interval means that the timings varied, as when "
                  "something else uses the device. \"-\" means fewer than six samples" },
    { "of limit", "the median as a share of the most that the hardware can do, going by its "
                  "clocks and widths. \"-\" means that no limit is known" },
    { "check", "passed: the timed work gave the right output. WRONG: it gave another. ERROR: the "
               "device or its software failed. TIMEOUT: it did not finish in time. unsupported: "
               "the device or back end cannot do this, which is no fault. The reason is under "
               "the row. Without -v, unsupported rows are listed after the table, unless their "
               "benchmark was named" },
    { "verdict", "ok: the median reaches the case's floor, a share of the limit that a healthy "
                 "device stays above. SLOW: it does not, and the cause is under the row. unknown: "
                 "no limit or no floor is known" },
    { "energy", "what the whole card spends on one unit of work, such as a byte or an operation, "
                "where its power can be read" },
    { "cache",
      "stands in place of those two when the data is small enough for the cache, the fast memory "
      "on the chip. "
      "\"in cache\": it stayed there, so the row measures the cache, not the memory. "
      "\"partly in cache\": it is too near the cache's size to measure the memory alone. "
      "\"cache flushed\": much of it would fit, so the cache was emptied before each sample" },
    { 0 }
};

/* Where cells start or, if they are set to the right, end. */
enum {
    NAME_START = ASSAY_MARGIN,
    SIZE_END = 38,
    MEDIAN_END = 46,
    UNIT_START = 47,
    INTERVAL_END = 65,
    SHARE_END = 75,
    CHECK_START = 77,
    VERDICT_START = 85,
    ENERGY_END = 100
};

#define MAX_BURNING 16 /* ranks whose every round is shown */
#define SHORT_TEXT 60  /* a reason up to this long is repeated rather than referred to */

/* In the order of the closing line. The last stands for any other status. */
static const struct {
    assay_status status;
    const char *counted, *shown, *colour;
} statuses[] = {
    { ASSAY_STATUS_PASSED, "passed", "passed", ASSAY_GREEN },
    { ASSAY_STATUS_WRONG, "wrong", "WRONG", ASSAY_RED },
    { ASSAY_STATUS_ERROR, "error", "ERROR", ASSAY_RED },
    { ASSAY_STATUS_TIMEOUT, "timeout", "TIMEOUT", ASSAY_RED },
    { ASSAY_STATUS_UNSUPPORTED, "unsupported", "unsupported", ASSAY_FAINT },
    { 0, "of unknown status", "UNKNOWN", ASSAY_RED },
};

/* All but the first three members are of the present run. */
typedef struct {
    size_t doctor_runs;        /* whose steps have been listed */
    size_t reports;            /* of analyses, each of which opens with the headline */
    assay_alert_groups alerts; /* by run, and by device or else host; empty under -v */
    assay_arena arena;
    assay_cells cells;
    assay_rank_table *ranks; /* with several ranks, it writes the devices and the results */
    size_t counts[ASSAY_COUNT_OF(statuses)], slow;
    assay_unsupported_notes unsupported;
    ASSAY_MAP(const char *) labels; /* by the device's ID */
    assay_tally indices;            /* how many devices have each BACKEND:INDEX */
    const assay_device_run *device; /* of the last result */
    size_t streak;                  /* that device's results in a row; 0 while headings are due */
    const char *reason, *cause, *note; /* of the last result */
} table_state;

static bool lists_steps(const assay_printer *printer)
{
    return printer->lists_steps && printer->run->head->analysis == ASSAY_ANALYSIS_DOCTOR;
}

static void begin_run(assay_printer *printer)
{
    table_state *table = printer->state;
    const assay_run *head = printer->run->head;

    *table = (table_state){ table->doctor_runs, table->reports,
                            table->alerts,      .cells = assay_cells_start(printer->out),
                            .reason = "",       .cause = "",
                            .note = "" };
    if (lists_steps(printer)) {
        table->doctor_runs++;
        fputs(printer->runs > 1 ? "\n" : "", printer->out);
        assay_write_run_header(printer->out, printer->run);
        fputc('\n', printer->out);
    }
    if (head->analysis)
        return;
    if (head->ranks > 1) {
        table->ranks = assay_rank_table_new(&table->arena, printer, &table->cells);
        printer->streams = true;
    }
    if (!printer->quiet) {
        fputs(printer->runs - table->doctor_runs > 1 ? "\n" : "", printer->out);
        assay_write_run_header(printer->out, printer->run);
    }
}

/*
 * Returns the device's label, and writes its header the first time. Every host has a cuda:0, and so
 * has every rank of a batch job: the second is cuda:0#2.
 */
static const char *enter_device(assay_printer *printer, const assay_device_run *entry)
{
    table_state *table = printer->state;
    const assay_device *device = entry->device;
    const char **label = ASSAY_MAP_ENSURE(&table->arena, table->labels, device->id);
    size_t number;

    if (*label)
        return *label;
    *label = *device->backend ? device->backend : "?";
    if (device->index >= 0)
        *label = assay_internf("%s:%d", device->backend, device->index);
    number = assay_tally_add(&table->arena, &table->indices, *label);
    if (number > 1)
        *label = assay_internf("%s#%zu", *label, number);
    assay_cells_fit(&table->cells, *label);
    if (!printer->quiet && printer->run->head->stage.number <= 2) {
        fputc('\n', printer->out);
        assay_write_device_header(printer->out, *label, entry);
        table->streak = 0;
    }
    return *label;
}

static void write_headings(assay_cells *cells)
{
    assay_cells_end_line(cells);
    assay_cell_from(cells, 0, ASSAY_BOLD, "device");
    assay_cell_from(cells, NAME_START, ASSAY_BOLD, "benchmark");
    assay_cell_until(cells, SIZE_END, ASSAY_BOLD, "size");
    assay_cell_until(cells, MEDIAN_END, ASSAY_BOLD, "median");
    assay_cell_until(cells, INTERVAL_END, ASSAY_BOLD, "interval");
    assay_cell_until(cells, SHARE_END, ASSAY_BOLD, "of limit");
    assay_cell_from(cells, CHECK_START, ASSAY_BOLD, "check");
    assay_cell_from(cells, VERDICT_START, ASSAY_BOLD, "verdict");
    assay_cell_until(cells, ENERGY_END, ASSAY_BOLD, "energy");
    assay_cells_end_line(cells);
}

static void write_verdict(assay_cells *cells, const assay_result *result)
{
    if (assay_result_is_slow(result)) {
        assay_cell_from(cells, VERDICT_START, ASSAY_YELLOW, "SLOW");
    } else if (*assay_describe_cache(result)) {
        assay_cell_from(cells, VERDICT_START, NULL, assay_describe_cache(result));
        return;
    } else {
        assay_cell_from(cells, VERDICT_START,
                        result->verdict == ASSAY_SPEED_OK ? ASSAY_GREEN : ASSAY_FAINT,
                        assay_enum_word(assay_speed_words, result->verdict));
    }
    assay_cell_until(cells, ENERGY_END, NULL, assay_describe_energy(result).text);
}

static size_t status_index(const assay_result *result)
{
    size_t index = 0;

    while (statuses[index].status && statuses[index].status != result->status)
        index++;
    return index;
}

static void write_row(assay_cells *cells, const char *label, const assay_result *result)
{
    const assay_workload *workload = result->workload;
    size_t status = status_index(result);

    assay_cell_from(cells, 0, NULL, label);
    assay_cell_from(cells, NAME_START, NULL, workload->name);
    assay_cell_until(cells, SIZE_END, NULL, assay_describe_size(&workload->params));
    assay_cell_until(cells, MEDIAN_END, ASSAY_BOLD, assay_describe_figure(result->median).text);
    if (!isnan(result->median))
        assay_cell_from(cells, UNIT_START, NULL, workload->unit);
    assay_cell_until(cells, INTERVAL_END, NULL, assay_describe_interval(result).text);
    assay_cell_until(cells, SHARE_END, NULL, assay_describe_share(assay_result_share(result)).text);
    assay_cell_from(cells, CHECK_START, statuses[status].colour, statuses[status].shown);
    if (result->status == ASSAY_STATUS_PASSED)
        write_verdict(cells, result);
    assay_cells_end_line(cells);
}

static void write_remark(FILE *out, const char *text, const char **previous)
{
    bool repeated = strlen(text) > SHORT_TEXT && assay_equal(text, *previous);

    assay_labelled_line(out, "", "%s", repeated ? "as above" : text);
    *previous = text;
}

/* Writes a result of a run of one rank. */
static void write_result(assay_printer *printer, const assay_result *result,
                         const assay_device_run *device)
{
    table_state *table = printer->state;
    const char *label = enter_device(printer, device);
    FILE *out = printer->out;

    if (printer->quiet && !assay_status_is_failure(result->status) && !assay_result_is_slow(result))
        return;
    if (assay_peer_matrix_suffices(printer, result))
        return;
    if (assay_unsupported_is_noted(printer, result)) {
        assay_unsupported_add(&table->arena, &table->unsupported, label, result);
        return;
    }
    /* A blank line parts devices that take turns, but not results that are interleaved. */
    if (!printer->quiet && table->streak == 0)
        write_headings(&table->cells);
    else if (!printer->quiet && device != table->device && table->streak > 2)
        assay_cells_end_line(&table->cells);
    table->streak = device == table->device ? table->streak + 1 : 1;
    table->device = device;

    write_row(&table->cells, label, result);
    if (printer->quiet) /* there is no header to look the label up in */
        assay_labelled_line(out, "", "%s", result->device);
    write_remark(out, result->reason, &table->reason);
    write_remark(out, result->cause, &table->cause);
    write_remark(out, result->note, &table->note);
    assay_write_partners(out, result);
    assay_write_host_time(out, result);
    if (result->detail->burst > 0)
        assay_labelled_line(out, "", "burst %s %s",
                            assay_describe_figure(result->detail->burst).text,
                            result->workload->unit);
    if (printer->verbose)
        assay_write_result_details(out, result);
}

/* Whether to show of a burn only what needs attention: in a large job, or under -q. */
static bool is_brief(const assay_printer *printer)
{
    return printer->quiet || (printer->run->head->ranks > MAX_BURNING && !printer->verbose);
}

/* Rank 0's rounds show that a large job is alive. */
static void write_round(assay_printer *printer, const assay_round *round)
{
    table_state *table = printer->state;
    const char **label = ASSAY_MAP_FIND(table->labels, round->device);

    if (round->status == ASSAY_STATUS_PASSED && is_brief(printer) &&
        (printer->quiet || round->rank > 0))
        return;
    if (table->streak && !printer->quiet)
        fputc('\n', printer->out);
    assay_write_round(printer->out, label && !printer->quiet ? *label : round->device, round);
    table->streak = 0;
}

static void add_result(assay_printer *printer, const assay_result *result,
                       const assay_device_run *device)
{
    table_state *table = printer->state;
    size_t status = status_index(result);

    table->counts[status]++;
    table->slow += assay_result_is_slow(result);
    if (table->ranks)
        assay_rank_table_result(table->ranks, result, device->device, statuses[status].shown);
    else
        write_result(printer, result, device);
}

static void add_record(assay_printer *printer, const assay_record *record,
                       const assay_device_run *device)
{
    table_state *table = printer->state;

    if (!printer->run)
        return;
    if (lists_steps(printer))
        assay_steps_print(record, printer->quiet);
    if (printer->run->head->analysis)
        return;
    if (record->kind == ASSAY_RECORD_DEVICE && table->ranks)
        assay_rank_table_device(table->ranks, assay_as_device(record));
    else if (record->kind == ASSAY_RECORD_DEVICE)
        enter_device(printer, device);
    else if (record->kind == ASSAY_RECORD_RESULT)
        add_result(printer, assay_as_result(record), device);
    else if (record->kind == ASSAY_RECORD_ROUND)
        write_round(printer, assay_as_round(record));
    else if (record->kind == ASSAY_RECORD_NODE && assay_as_node(record)->check && !printer->quiet)
        assay_write_node(printer->out, printer->run, assay_as_node(record));
}

static void write_burns(const assay_printer *printer)
{
    ASSAY_EACH_RECORD (burn, assay_burn, printer->run) {
        assay_burn_outcome outcome = assay_burn_outcome_of(printer->judgement, printer->run, burn);

        if (!(is_brief(printer) && outcome.clean))
            assay_write_burn(printer->out, printer->run->head, burn, outcome);
    }
}

/* Whether the alerts give all of the growth. One on uncorrected errors gives only their count. */
static bool is_growth_in_alerts(const table_state *table, const char *run,
                                const assay_health *health)
{
    const assay_alert_group *alerts = ASSAY_MAP_FIND(table->alerts, run, health->device);

    ASSAY_EACH (field, assay_counters_fields) {
        int64_t growth = assay_field_value(field, &health->growth).integer;
        bool given = growth <= 0;

        for (size_t i = 0; alerts && i < alerts->count; i++)
            given |=
                assay_values_number(&alerts->items[i]->evidence, field->key) == (double)growth &&
                assay_rule_named(alerts->items[i]->code) != ASSAY_RULE_UNCORRECTED_ECC;
        if (!given)
            return false;
    }
    return true;
}

static bool is_problem_in_alerts(const table_state *table, const char *run, assay_problem problem)
{
    const assay_alert_group *alerts = ASSAY_MAP_FIND(table->alerts, run, problem.host);

    for (size_t i = 0; alerts && i < alerts->count; i++) {
        if (assay_equal(alerts->items[i]->text, problem.text))
            return true;
    }
    return false;
}

/* Without -v, this leaves out what an alert repeats. */
static void write_growth_and_problems(assay_printer *printer)
{
    table_state *table = printer->state;
    const assay_db_run *run = printer->run;

    if (*run->head->stage.accept) /* each live stage has a judgement of its own */
        memset(&table->alerts, 0, sizeof table->alerts);
    if (!printer->verbose && !table->alerts.count) {
        ASSAY_EACH_VALUE (alert, printer->judgement->alerts) {
            assay_alert_group *alerts =
                ASSAY_MAP_ENSURE(&printer->arena, table->alerts, alert->measured_in,
                                 *alert->device ? alert->device : alert->host);

            ASSAY_APPEND(&printer->arena, *alerts, alert);
        }
    }
    ASSAY_EACH_RECORD (health, assay_health, run) {
        if (!is_growth_in_alerts(table, run->id, health))
            assay_labelled_line(printer->out, "NOTICE", "%s, during the run: %s", health->device,
                                assay_describe_growth(health));
    }
    for (size_t i = 0; run->end && i < run->end->problems.count; i++) {
        if (!is_problem_in_alerts(table, run->id, assay_db_problem(run, i)))
            assay_labelled_line(printer->out, "PROBLEM", "%s", run->end->problems.items[i]);
    }
}

/* Writes nothing for a count of 0. `separator` goes before it, and is a comma afterwards. */
static void write_count(const assay_cells *cells, const char **separator, const char *colour,
                        size_t count, const char *what)
{
    if (count == 0)
        return;
    fputs(*separator, cells->out);
    assay_cells_paint(cells, colour, assay_internf("%zu %s", count, what));
    *separator = ", ";
}

static void write_closing_line(table_state *table, const assay_db_run *run)
{
    const assay_end *end = run->end;
    assay_cells *cells = &table->cells;
    size_t problems = end ? end->problems.count : 0;
    const char *separator = "";

    for (size_t i = 0; i < ASSAY_COUNT_OF(statuses); i++) {
        bool passed = statuses[i].status == ASSAY_STATUS_PASSED;

        /* Green is for the headline: a run can fail although all of its results passed. */
        write_count(cells, &separator, passed ? NULL : statuses[i].colour, table->counts[i],
                    statuses[i].counted);
        if (passed)
            write_count(cells, &separator, ASSAY_YELLOW, table->slow, "of them slow");
    }
    if (!*separator && run->is_check)
        fprintf(cells->out, "%zu device%s read", run->devices.count,
                assay_plural(run->devices.count));
    else if (!*separator)
        fputs("no results", cells->out);
    separator = ", ";
    write_count(cells, &separator, ASSAY_RED, problems, problems == 1 ? "problem" : "problems");
    if (!end)
        assay_cells_paint(cells, ASSAY_RED, "; the run was interrupted");
    else if (end->exit_status > 128)
        fprintf(cells->out, "; the run was interrupted by signal %d", end->exit_status - 128);
    else if (end->exit_status > 0)
        fprintf(cells->out, "; exit status %d", end->exit_status);
    assay_cells_end_line(cells);
}

static void end_run(assay_printer *printer)
{
    table_state *table = printer->state;

    if (printer->run->head->analysis) {
        if (!lists_steps(printer))
            assay_report_findings_as_text(printer, table->reports++);
        return;
    }
    if (table->ranks) {
        assay_rank_table_end(table->ranks);
    } else if (!printer->quiet) {
        assay_peer_matrices_write(printer);
        assay_report_backends_as_text(printer);
        assay_cells_end_line(&table->cells);
        assay_unsupported_write(printer->out, &table->unsupported);
    }
    write_burns(printer);
    write_growth_and_problems(printer);
    write_closing_line(table, printer->run);
    assay_arena_free(&table->arena);
}

/* The verdict is on all runs together, so it comes after the last. */
static void finish(assay_printer *printer)
{
    const table_state *table = printer->state;

    if (printer->runs == table->reports)
        return;
    if (!table->reports)
        assay_write_alerts(printer->out, printer->judgement, printer->verbose);
    assay_write_headline(printer->out, printer->judgement);
}

const assay_formatter assay_table_formatter = {
    .extension = ".txt",
    .parts = ASSAY_WITH_DETAILS,
    .state_size = sizeof(table_state),
    .begin_run = begin_run,
    .record = add_record,
    .end_run = end_run,
    .finish = finish,
};
