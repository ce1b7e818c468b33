/*
 * Prometheus's text format, for node_exporter's text files. A series may appear only once, so where
 * runs measured the same, the latest stands.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/util.h"
#include "health/attribution.h"
#include "output/legacy_view.h"
#include "results/fields.h"
#include "results/json.h"

enum {
    PASSED,
    MEDIAN,
    SHARE,
    SLOW,
    RUN_OK,
    STARTED,
    FAULTS,
    CHANGE,
    SUSPECT,
    SHORTFALL,
    METRICS
};

static const struct {
    const char *name, *help;
} metrics[METRICS] = {
    [PASSED] = { "result_passed", "1 if the output was correct, and 0 if the row failed." },
    [MEDIAN] = { "result_median", "The median rate or time, in the unit of its label." },
    [SHARE] = { "result_limit_ratio", "The median as a share of the hardware's limit." },
    [SLOW] = { "result_slow", "1 if the row is below its floor, and 0 if it is not." },
    [RUN_OK] = { "run_success", "1 if the run ended with exit status 0, or failed elsewhere." },
    [STARTED] = { "run_start_time_seconds", "When the run began, since 1970." },
    [FAULTS] = { "analysis_success", "1 if compare, screen or history found nothing amiss." },
    [CHANGE] = { "change_ratio", "The change of speed; below 0 is slower." },
    [SUSPECT] = { "device_suspect", "1 if screen suspects the device, or misses the host." },
    [SHORTFALL] = { "device_shortfall_ratio",
                    "The most by which a row is below its peers or its floor." },
};

typedef struct {
    /* By what was measured: [the start of its run, its value or null, its labels if other]. */
    json_t *samples[METRICS];
    /* Of the present run. Whose fault a link's failure is shows only at its end. */
    json_t *tally, *failures;
} exposition;

/* Leaves an empty one out, which Prometheus takes for the same. */
static void add_label(FILE *out, const char *name, const char *value)
{
    char *shown = assay_text_printable(value);

    if (*shown)
        fprintf(out, ",%s=\"", name);
    for (const char *at = shown; *at; at++)
        fprintf(out, "%s%c%s", strchr("\\\"", *at) ? "\\" : "", *at, at[1] ? "" : "\"");
    free(shown);
}

/* To free(); each label follows a comma. */
static char *labels_of(const json_t *device, const json_t *record)
{
    static const char *const of_device[] = { "host", "backend", "device",
                                             "name", "writer",  "command" };
    static const char *const of_record[] = { "analysis", "benchmark", "case", "unit", "peer" };
    char *text = NULL, *params = assay_json_params_text(record), rank[32] = "";
    size_t size;
    FILE *out = open_memstream(&text, &size);

    for (size_t i = 0; i < ASSAY_COUNT_OF(of_device); i++)
        add_label(out, of_device[i], assay_record_text(device, of_device[i]));
    for (size_t i = 0; i < ASSAY_COUNT_OF(of_record); i++)
        add_label(out, of_record[i], assay_record_text(record, of_record[i]));
    add_label(out, "params", params);
    if (json_object_get(record, "shared_by") && json_object_get(record, "rank"))
        assay_print_to(rank, sizeof rank, "%g", assay_record_number(record, "rank"));
    add_label(out, "rank", rank);
    fclose(out);
    free(params);
    return text;
}

/* NaN withdraws an earlier run's value. Any `shown` is written in place of the labels. */
static void set_as(assay_page *page, int metric, const char *labels, const char *shown,
                   double value)
{
    exposition *all = page->state;
    const char *started = assay_record_text(page->run, "started"), *before;

    if (!all->samples[metric])
        all->samples[metric] = json_object();
    before = json_string_value(json_array_get(json_object_get(all->samples[metric], labels), 0));
    if (!before || strcmp(started, before) >= 0)
        json_object_set_new_nocheck(
            all->samples[metric], labels,
            json_pack("[sos*]", started, isfinite(value) ? json_real(value) : json_null(), shown));
}

static void set(assay_page *page, int metric, const char *labels, double value)
{
    set_as(page, metric, labels, NULL, value);
}

static void begin_run(assay_page *page)
{
    exposition *all = page->state;

    all->tally = json_object();
    all->failures = json_array();
}

/* To free(): the labels of a row that is not its writer's own. `owner` is NULL for no device. */
static char *labels_for(const assay_page *page, const json_t *result, const char *owner)
{
    json_t *named = json_pack("{ss}", "device", owner ? owner : ""),
           *device = assay_device_told(named);
    char *labels;

    ASSAY_COPY_KEYS(device, json_object_get(page->devices, owner), "host", "name");
    assay_record_set_text(device, "writer", assay_record_text(result, "device"));
    labels = labels_of(device, result);
    json_decref(device);
    json_decref(named);
    return labels;
}

static char *row_labels(const assay_page *page, const json_t *result)
{
    return assay_row_is_joint(result)
               ? labels_for(page, result, NULL)
               : labels_of(json_object_get(page->devices, assay_record_text(result, "device")),
                           result);
}

static void add_result(assay_page *page, const json_t *result, const json_t *device)
{
    assay_row_outcome outcome = assay_row_outcome_of(result);
    bool slow = assay_row_is_slow(result);
    char *labels = row_labels(page, result);
    exposition *all = page->state;

    (void)device;
    if (outcome == ASSAY_ROW_FAILED) {
        assay_failure_tally(all->tally, assay_failure_of(result));
        json_array_append_new(all->failures, json_deep_copy(result));
    } else {
        set(page, PASSED, labels, outcome == ASSAY_ROW_PASSED ? 1 : NAN);
    }
    set(page, MEDIAN, labels, assay_json_result_figure(result, "median"));
    set(page, SHARE, labels, assay_json_result_share(result));
    set(page, SLOW, labels, slow || assay_record_is(result, "verdict", "ok") ? (double)slow : NAN);
    free(labels);
}

static void add_failure(assay_page *page, const json_t *result)
{
    assay_failure failure = assay_failure_of(result);
    assay_culprits culprits = assay_failure_culprits(((exposition *)page->state)->tally, failure);
    char *labels = row_labels(page, result), *shown = NULL;

    if (failure.joint || !assay_culprits_have(culprits, failure.device))
        shown = labels_for(page, result, culprits.devices[0]);
    set_as(page, PASSED, labels, shown, 0);
    free(shown);
    free(labels);
}

static void add_finding(assay_page *page, const json_t *record)
{
    bool fault = json_is_true(json_object_get(record, "fault"));
    char *labels;

    if (!json_object_get(page->run, "analysis"))
        return;
    labels = labels_of(record, assay_record_is(record, "record", "summary") ? page->run : record);
    if (assay_record_is(record, "record", "summary"))
        set(page, FAULTS, labels, assay_record_is(record, "verdict", "pass"));
    if (assay_record_is(record, "record", "change") || assay_record_is(record, "record", "series"))
        set(page, CHANGE, labels, assay_number_or_nan(record, "change"));
    if (assay_record_is(record, "record", "screened") ||
        (fault && assay_record_is(record, "record", "notice") && *labels)) {
        set(page, SUSPECT, labels, fault);
        set(page, SHORTFALL, labels, assay_number_or_nan(record, "shortfall"));
    }
    free(labels);
}

/* A new object: the hosts at fault, as keys. */
static json_t *blamed_hosts(const assay_page *page, const json_t *end)
{
    json_t *hosts = assay_failure_hosts(((exposition *)page->state)->tally);
    const json_t *problem;

    ASSAY_JSON_EACH (problem, json_object_get(end, "problems")) {
        char *host = assay_problem_host(page->run, problem);

        if (*host)
            assay_count_up(hosts, host);
        free(host);
    }
    return hosts;
}

/* A burn has series of its own, so that it does not hide an ordinary run's outcome. */
static void add_host(assay_page *page, const char *host, bool success)
{
    json_t *about = json_object();
    char *labels;

    assay_record_set_text(about, "host", host);
    assay_record_set_text(about, "command", assay_head_is_burn(page->run) ? "burn" : "");
    labels = labels_of(about, NULL);
    set(page, RUN_OK, labels, success);
    set(page, STARTED, labels, assay_time_or_nan(page->run, "started"));
    free(labels);
    json_decref(about);
}

/* A job's failure is that of the hosts at fault, and of all its hosts if none is known to be. */
static void add_hosts(assay_page *page, const json_t *end)
{
    json_t *blamed = blamed_hosts(page, end), *hosts = json_copy(blamed);
    double status = end ? assay_record_number(end, "exit") : NAN;
    bool placed = status == ASSAY_EXIT_FAULT && json_object_size(blamed);
    const json_t *item;
    const char *host;

    if (*assay_record_text(page->run, "host") || !json_object_size(page->devices))
        assay_count_up(hosts, assay_record_text(page->run, "host"));
    ASSAY_JSON_EACH_VALUE (item, page->devices)
        assay_count_up(hosts, assay_record_text(item, "host"));
    json_object_foreach (hosts, host, item)
        add_host(page, host, status == 0 || (placed && !json_object_get(blamed, host)));
    json_decref(hosts);
    json_decref(blamed);
}

static void end_run(assay_page *page, const json_t *end)
{
    exposition *all = page->state;
    const json_t *result;

    ASSAY_JSON_EACH (result, all->failures)
        add_failure(page, result);
    if (!json_object_get(page->run, "analysis"))
        add_hosts(page, end);
    json_decref(all->failures);
    json_decref(all->tally);
}

static void finish(assay_page *page)
{
    exposition *all = page->state;

    for (int i = 0; i < METRICS; i++) {
        const json_t *sample;
        const char *key;
        size_t written = 0;

        json_object_foreach (all->samples[i], key, sample) {
            const char *shown = json_string_value(json_array_get(sample, 2));
            const char *labels = shown ? shown : key;

            if (json_is_null(json_array_get(sample, 1)))
                continue;
            if (!written++)
                fprintf(page->out, "# HELP assay_%s %s\n# TYPE assay_%s gauge\n", metrics[i].name,
                        metrics[i].help, metrics[i].name);
            fprintf(page->out, "assay_%s%s%s%s %.10g\n", metrics[i].name, *labels ? "{" : "",
                    labels + (*labels != '\0'), *labels ? "}" : "",
                    json_number_value(json_array_get(sample, 1)));
        }
        json_decref(all->samples[i]);
    }
}

const assay_view assay_view_prometheus = {
    .extension = ".prom",
    .state_size = sizeof(exposition),
    .record = add_finding,
    .begin_run = begin_run,
    .result = add_result,
    .end_run = end_run,
    .finish = finish,
};

ASSAY_LEGACY_FORMATTER(prometheus, ".prom")
