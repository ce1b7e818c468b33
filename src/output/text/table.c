/* The view for people. Rows are written as they come, so the columns have fixed places. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"
#include "common/util.h"
#include "output/legacy_view.h"
#include "output/report/report.h"
#include "output/text/burn.h"
#include "output/text/columns.h"
#include "output/text/details.h"
#include "output/text/table_ranks.h"
#include "output/text/unsupported.h"
#include "results/fields.h"
#include "results/json.h"
#include "results/results.h"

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
    NAME_START = ASSAY_PROSE_INDENT,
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

static const struct {
    const char *name;
    const char *shown;
    const char *colour;
    bool failed;
} statuses[] = {
    { "passed", "passed", ASSAY_GREEN, false },
    { "wrong", "WRONG", ASSAY_RED, true },
    { "error", "ERROR", ASSAY_RED, true },
    { "timeout", "TIMEOUT", ASSAY_RED, true },
    { "unsupported", "unsupported", ASSAY_FAINT, false },
    { "of unknown status", "UNKNOWN", ASSAY_RED, true }, /* any other */
};

/* Of the present run. */
typedef struct {
    assay_cells cells;
    assay_rank_table *fleet; /* with several ranks, it writes the devices and the rows */
    bool findings;           /* the run is an analysis, whose report writes all */
    size_t counts[ASSAY_COUNT_OF(statuses)];
    size_t slow;
    json_t *notices;             /* texts for the end */
    json_t *burns;               /* `burn` records, likewise */
    json_t *skipped;             /* unsupported rows, likewise */
    json_t *labels;              /* a device's ID: its label */
    json_t *holders;             /* BACKEND:INDEX: how many devices have it */
    const json_t *device;        /* of the last row */
    size_t streak;               /* rows in a row of that device; 0 while headings are due */
    char *reason, *cause, *note; /* of the last row */
} table;

static assay_cells *cells_of(const assay_page *page)
{
    return &((table *)page->state)->cells;
}

static void begin_run(assay_page *page)
{
    table *t = page->state;

    if (*assay_record_text(page->run, "analysis")) {
        *t = (table){ .findings = true };
        return;
    }
    *t = (table){ assay_cells_start(page->out), .labels = json_object(), .holders = json_object(),
                  .notices = json_array(),      .burns = json_array(),   .skipped = json_object() };
    if (assay_record_number(page->run, "ranks") > 1)
        t->fleet = assay_rank_table_new(page, &t->cells);
    page->summarizes = t->fleet != NULL;
    if (page->quiet)
        return;
    if (page->runs > 1)
        fputc('\n', page->out);
    assay_prose_run(page->out, page->run);
}

/* Every host has a cuda:0, and so has every rank of a batch job: the second is cuda:0#2. */
static char *make_label(table *t, const json_t *device)
{
    const char *backend = assay_record_text(device, "backend");
    const json_t *index = json_object_get(device, "index");
    char *plain = json_is_number(index) ? assay_format("%s:%g", backend, json_number_value(index))
                                        : assay_format("%s", *backend ? backend : "?");
    json_int_t holders = json_integer_value(json_object_get(t->holders, plain)) + 1;
    char *label = holders > 1 ? assay_format("%s#%" JSON_INTEGER_FORMAT, plain, holders)
                              : assay_format("%s", plain);

    json_object_set_new(t->holders, plain, json_integer(holders));
    free(plain);
    return label;
}

static void write_device(assay_page *page, const json_t *device)
{
    table *t = page->state;
    char *label;

    if (t->fleet || t->findings)
        return;
    label = make_label(t, device);
    assay_record_set_text(t->labels, assay_record_text(device, "device"), label);
    assay_cells_fit(&t->cells, label);
    if (!page->quiet) {
        fputc('\n', page->out);
        assay_prose_device(page->out, label, device, page->run);
        t->streak = 0;
    }
    free(label);
}

static void write_headings(assay_page *page)
{
    assay_cells_end_line(cells_of(page));
    assay_cell_from(cells_of(page), 0, ASSAY_BOLD, "device");
    assay_cell_from(cells_of(page), NAME_START, ASSAY_BOLD, "benchmark");
    assay_cell_until(cells_of(page), SIZE_END, ASSAY_BOLD, "size");
    assay_cell_until(cells_of(page), MEDIAN_END, ASSAY_BOLD, "median");
    assay_cell_until(cells_of(page), INTERVAL_END, ASSAY_BOLD, "interval");
    assay_cell_until(cells_of(page), SHARE_END, ASSAY_BOLD, "of limit");
    assay_cell_from(cells_of(page), CHECK_START, ASSAY_BOLD, "check");
    assay_cell_from(cells_of(page), VERDICT_START, ASSAY_BOLD, "verdict");
    assay_cell_until(cells_of(page), ENERGY_END, ASSAY_BOLD, "energy");
    assay_cells_end_line(cells_of(page));
}

static void figure_cells(assay_page *page, const json_t *result)
{
    double median = assay_json_result_figure(result, "median"),
           share = assay_json_result_share(result);
    assay_label percent = { "-" };

    if (!isnan(share))
        assay_print_to(percent.text, sizeof percent.text, "%.1f%%", 100 * share);
    assay_cell_until(cells_of(page), MEDIAN_END, ASSAY_BOLD, assay_prose_figure(median).text);
    if (!isnan(median))
        assay_cell_from(cells_of(page), UNIT_START, NULL, assay_record_text(result, "unit"));
    assay_cell_until(cells_of(page), INTERVAL_END, NULL, assay_json_result_interval(result).text);
    assay_cell_until(cells_of(page), SHARE_END, NULL, percent.text);
}

static void verdict_cells(assay_cells *cells, const json_t *result)
{
    if (assay_row_is_slow(result)) {
        assay_cell_from(cells, VERDICT_START, ASSAY_YELLOW, "SLOW");
    } else if (*assay_prose_cache(result)) {
        assay_cell_from(cells, VERDICT_START, NULL, assay_prose_cache(result));
        return;
    } else {
        assay_cell_from(cells, VERDICT_START,
                        assay_record_is(result, "verdict", "ok") ? ASSAY_GREEN : ASSAY_FAINT,
                        assay_record_text(result, "verdict"));
    }
    assay_cell_until(cells, ENERGY_END, NULL, assay_prose_energy(result).text);
}

static void write_row(assay_page *page, const json_t *result, size_t status)
{
    const table *t = page->state;
    char *name = assay_prose_case(result);
    char *size = assay_prose_size(json_object_get(result, "params"));

    assay_cell_from(cells_of(page), 0, NULL,
                    assay_record_text(t->labels, assay_record_text(result, "device")));
    assay_cell_from(cells_of(page), NAME_START, NULL, name);
    assay_cell_until(cells_of(page), SIZE_END, NULL, size);
    figure_cells(page, result);
    assay_cell_from(cells_of(page), CHECK_START, statuses[status].colour, statuses[status].shown);
    if (assay_record_is(result, "status", "passed"))
        verdict_cells(cells_of(page), result);
    assay_cells_end_line(cells_of(page));
    free(size);
    free(name);
}

static void write_remark(FILE *out, const char *text, char **previous)
{
    bool repeated = *previous && strlen(text) > SHORT_TEXT && strcmp(text, *previous) == 0;

    assay_prose_line(out, "", repeated ? "as above" : text);
    free(*previous);
    *previous = assay_format("%s", text);
}

static void write_result(assay_page *page, const json_t *result, const json_t *device)
{
    table *t = page->state;
    size_t status = 0;

    if (t->findings)
        return;
    while (status + 1 < ASSAY_COUNT_OF(statuses) &&
           !assay_record_is(result, "status", statuses[status].name))
        status++;
    t->counts[status]++;
    t->slow += assay_row_is_slow(result);
    if (t->fleet) {
        assay_rank_table_result(t->fleet, result, device, statuses[status].shown,
                                statuses[status].failed);
        return;
    }
    if (page->quiet && !statuses[status].failed && !assay_row_is_slow(result))
        return;
    if (assay_is_skipped(page, result)) {
        assay_skipped_add(
            t->skipped, assay_record_text(t->labels, assay_record_text(result, "device")), result);
        return;
    }
    /* A blank line parts devices that take turns, but not rows that are interleaved. */
    if (!page->quiet && t->streak == 0)
        write_headings(page);
    else if (!page->quiet && device != t->device && t->streak > 2)
        assay_cells_end_line(cells_of(page));
    t->streak = device == t->device ? t->streak + 1 : 1;
    t->device = device;

    write_row(page, result, status);
    if (page->quiet) /* there is no header to look the label up in */
        assay_prose_line(page->out, "", assay_record_text(device, "device"));
    write_remark(page->out, assay_record_text(result, "reason"), &t->reason);
    write_remark(page->out, assay_record_text(result, "cause"), &t->cause);
    write_remark(page->out, assay_record_text(result, "note"), &t->note);
    assay_prose_team(page->out, result);
    assay_prose_host(page->out, result);
    if (page->verbose)
        assay_prose_details(page->out, result);
}

static void write_count(const assay_page *page, const char *colour, size_t count, const char *what,
                        size_t *written)
{
    char text[64];

    if (count == 0)
        return;
    assay_print_to(text, sizeof text, "%zu %s", count, what);
    fputs((*written)++ ? ", " : "", page->out);
    assay_cells_paint(cells_of(page), colour, text);
}

/* Of a large job, or under -q, only what needs attention. */
static bool is_brief(const assay_page *page)
{
    return page->quiet || (assay_record_number(page->run, "ranks") > MAX_BURNING && !page->verbose);
}

static void end_run(assay_page *page, const json_t *end)
{
    table *t = page->state;
    const json_t *problems = json_object_get(end, "problems"), *burn, *notice;
    size_t problem_count = json_array_size(problems), written = 0;
    double status = assay_record_number(end, "exit");

    if (t->findings) {
        assay_report_findings_as_text(&page->printer);
        return;
    }
    if (t->fleet) {
        assay_rank_table_end(t->fleet);
    } else if (!page->quiet) {
        assay_report_backends_as_text(&page->printer);
        assay_cells_end_line(cells_of(page));
        assay_skipped_write(page->out, t->skipped);
    }
    ASSAY_JSON_EACH (burn, t->burns)
        if (!is_brief(page) || assay_burn_needs_attention(burn))
            assay_burn_write_summary(page->out, burn);
    ASSAY_JSON_EACH (notice, t->notices)
        assay_prose_line(page->out, "NOTICE", json_string_value(notice));
    for (size_t i = 0; i < problem_count; i++) {
        char *text = assay_prose_param(json_array_get(problems, i));

        assay_prose_line(page->out, "PROBLEM", text);
        free(text);
    }
    for (size_t i = 0; i < ASSAY_COUNT_OF(statuses); i++) {
        write_count(page, statuses[i].colour, t->counts[i], statuses[i].name, &written);
        write_count(page, ASSAY_YELLOW, i ? 0 : t->slow, "of them slow", &written);
    }
    if (written++ == 0)
        fputs("no results", page->out);
    write_count(page, ASSAY_RED, problem_count, problem_count == 1 ? "problem" : "problems",
                &written);
    if (!end)
        assay_cells_paint(cells_of(page), ASSAY_RED, "; the run was interrupted");
    else if (status > 128)
        fprintf(page->out, "; the run was interrupted by signal %g", status - 128);
    else if (status != 0)
        fprintf(page->out, "; exit status %g", status);
    assay_cells_end_line(cells_of(page));

    json_decref(t->labels);
    json_decref(t->holders);
    json_decref(t->notices);
    json_decref(t->burns);
    json_decref(t->skipped);
    t->notices = t->burns = NULL;
    free(t->reason);
    free(t->cause);
    free(t->note);
    t->fleet = NULL;
}

static void notice_growth(table *t, const json_t *health)
{
    char *growth = assay_prose_growth(health);

    if (*growth)
        json_array_append_new(
            t->notices,
            json_sprintf("%s, during the run: %s", assay_record_text(health, "device"), growth));
    free(growth);
}

/* Rank 0's rounds show that a large job is alive. */
static void write_round(assay_page *page, const json_t *round)
{
    table *t = page->state;
    const char *device = assay_record_text(round, "device");
    const char *label = assay_record_text(t->labels, device);

    if (assay_record_is(round, "status", "passed") && is_brief(page) &&
        (page->quiet || assay_record_number(round, "rank") > 0))
        return;
    if (t->streak && !page->quiet)
        fputc('\n', page->out);
    assay_burn_write_round(page->out, *label && !page->quiet ? label : device, round);
    t->streak = 0;
}

static void pass_on(assay_page *page, const json_t *record)
{
    table *t = page->state;

    /* Ranks that share a device each have a record of it, which the page gives only once. */
    if (t->fleet && assay_record_is(record, "record", "device"))
        assay_rank_table_device(t->fleet, record);
    if (!page->run || !assay_record_is(page->run, "run", assay_record_text(record, "run")))
        return;
    if (t->findings)
        return;
    if (assay_record_is(record, "record", "health"))
        notice_growth(t, record);
    else if (assay_record_is(record, "record", "round"))
        write_round(page, record);
    else if (assay_record_is(record, "record", "burn"))
        json_array_append(t->burns, (json_t *)record);
}

const assay_view assay_view_table = {
    .extension = ".txt",
    .state_size = sizeof(table),
    .record = pass_on,
    .begin_run = begin_run,
    .device = write_device,
    .result = write_result,
    .end_run = end_run,
};

ASSAY_LEGACY_FORMATTER(table, ".txt")
