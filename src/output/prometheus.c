/*
 * The format prometheus, for node_exporter's text files. A series may appear only once, so where
 * runs measured the same, the latest stands.
 */
#include "common/util.h"
#include "health/attribution.h"
#include "output/format.h"
#include "results/describe.h"

typedef enum {
    PASSED,
    MEDIAN,
    SHARE,
    SLOW,
    RUN_OK,
    STARTED,
    ANALYSIS_OK,
    CHANGE,
    SUSPECT,
    SHORTFALL,
    METRICS
} metric_id;

static const struct {
    const char *name, *help;
} metrics[METRICS] = {
    [PASSED] = { "result_passed", "1 if the output was correct, and 0 if the row failed." },
    [MEDIAN] = { "result_median", "The median rate or time, in the unit of its label." },
    [SHARE] = { "result_limit_ratio", "The median as a share of the hardware's limit." },
    [SLOW] = { "result_slow", "1 if the row is below its floor, and 0 if it is not." },
    [RUN_OK] = { "run_success", "1 if the run ended with exit status 0, or failed elsewhere." },
    [STARTED] = { "run_start_time_seconds", "When the run began, since 1970." },
    [ANALYSIS_OK] = { "analysis_success", "1 if compare, screen or history found nothing amiss." },
    [CHANGE] = { "change_ratio", "The change of speed; below 0 is slower." },
    [SUSPECT] = { "device_suspect", "1 if screen suspects the device, or misses the host." },
    [SHORTFALL] = { "device_shortfall_ratio",
                    "The most by which a row is below its peers or its floor." },
};

/*
 * One set of labels, and each metric's value for it. The labels come in two interned parts, as many
 * sets share each: those of the device, and those of what was measured. Each label follows a comma.
 */
typedef struct {
    const char *device, *topic;
    const char *blamed;     /* replaces `device` in PASSED, if the failure is another's; or NULL */
    double values[METRICS]; /* NaN is not written */
    const char *started[METRICS]; /* of the run that gave the value; NULL if none did */
} label_set;

typedef struct {
    ASSAY_MAP(label_set) sets;
    ASSAY_LIST(const label_set *) of_metric[METRICS]; /* in the order of their first value */
} exposition;

/* Leaves an empty label out, which Prometheus takes for the same. */
static void add_label(assay_string *labels, const char *name, const char *value)
{
    char *shown;

    if (!*value)
        return;
    shown = assay_text_printable(value);
    assay_string_add(labels, ",%s=\"", name);
    for (const char *at = shown; *at;) {
        int plain = (int)strcspn(at, "\\\"");

        assay_string_add(labels, "%.*s", plain, at);
        at += plain;
        if (*at)
            assay_string_add(labels, "\\%c", *at++);
    }
    assay_string_add(labels, "\"");
    free(shown);
}

static const char *one_label(const char *name, const char *value)
{
    assay_string labels = { 0 };

    add_label(&labels, name, value);
    return assay_string_finish(&labels);
}

/* `writer` is the device that wrote a result which is not its own, or "". */
static const char *device_labels(assay_device_ref device, const char *writer)
{
    assay_string labels = { 0 };

    add_label(&labels, "host", device.host);
    add_label(&labels, "backend", device.backend);
    add_label(&labels, "device", device.id);
    add_label(&labels, "name", device.name);
    add_label(&labels, "writer", writer);
    return assay_string_finish(&labels);
}

/* Only ranks that share a device need `rank` to tell them apart. It is -1 if unknown. */
static const char *workload_labels(const assay_workload *workload, const char *peer, int rank)
{
    assay_string labels = { 0 };

    add_label(&labels, "benchmark", workload->benchmark);
    add_label(&labels, "case", workload->case_name);
    add_label(&labels, "unit", workload->unit);
    add_label(&labels, "peer", peer);
    add_label(&labels, "params", assay_describe_params(&workload->params));
    if (workload->shared_by > 1 && rank >= 0)
        assay_string_add(&labels, ",rank=\"%d\"", rank);
    return assay_string_finish(&labels);
}

static label_set *find_labels(assay_printer *printer, const char *device, const char *topic)
{
    exposition *all = printer->state;
    label_set *labels = ASSAY_MAP_ENSURE(&printer->arena, all->sets, device, topic);

    labels->device = device;
    labels->topic = topic;
    return labels;
}

/* Returns false if a later run's value stands. NaN withdraws an earlier run's. */
static bool set(assay_printer *printer, metric_id metric, label_set *labels, double value)
{
    exposition *all = printer->state;
    const char *started = printer->run->head->started;

    if (!labels->started[metric])
        ASSAY_APPEND(&printer->arena, all->of_metric[metric], labels);
    else if (strcmp(started, labels->started[metric]) < 0)
        return false;
    labels->started[metric] = started;
    labels->values[metric] = value;
    return true;
}

/* Labels a result as that of another device than its writer. `owner` is NULL for no device. */
static const char *owner_labels(const assay_db_run *run, const assay_result *result,
                                const char *owner)
{
    const assay_device_run *known = owner ? ASSAY_MAP_FIND(run->devices, owner) : NULL;
    assay_device device = known ? *known->device : ASSAY_BLANK(assay_device);

    device.id = owner ? owner : "";
    assay_device_complete(&device);
    return device_labels(assay_device_ref_of(&device), result->device);
}

static label_set *result_labels(assay_printer *printer, const assay_result *result)
{
    const assay_device_run *writer = ASSAY_MAP_FIND(printer->run->devices, result->device);

    return find_labels(printer,
                       assay_result_is_cooperative(result)
                           ? owner_labels(printer->run, result, NULL)
                           : device_labels(assay_device_ref_of(writer->device), ""),
                       workload_labels(result->workload, result->peer, result->rank));
}

/* A failure's PASSED waits for add_failure. */
static void add_result(assay_printer *printer, const assay_result *result)
{
    label_set *labels = result_labels(printer, result);
    bool slow = assay_result_is_slow(result);

    if (!assay_status_is_failure(result->status) &&
        set(printer, PASSED, labels, result->status == ASSAY_STATUS_PASSED ? 1 : NAN))
        labels->blamed = NULL;
    set(printer, MEDIAN, labels, result->median);
    set(printer, SHARE, labels, assay_result_share(result));
    set(printer, SLOW, labels, slow || result->verdict == ASSAY_SPEED_OK ? (double)slow : NAN);
}

static void add_failure(assay_printer *printer, const assay_failures *failures,
                        const assay_result *result)
{
    assay_attribution at_fault = assay_attribute(failures, result);
    bool is_own = !assay_result_is_cooperative(result) &&
                  assay_attribution_includes(at_fault, result->device);
    label_set *labels = result_labels(printer, result);

    if (set(printer, PASSED, labels, 0))
        labels->blamed = is_own ? NULL : owner_labels(printer->run, result, at_fault.devices[0]);
}

static label_set *finding_labels(assay_printer *printer, assay_device_ref device,
                                 const assay_workload *workload, const char *peer)
{
    return find_labels(printer, device_labels(device, ""), workload_labels(workload, peer, -1));
}

static void add_suspicion(assay_printer *printer, const char *device, bool suspect,
                          double shortfall)
{
    label_set *labels = find_labels(printer, device, "");

    set(printer, SUSPECT, labels, suspect);
    set(printer, SHORTFALL, labels, shortfall);
}

static void add_finding(assay_printer *printer, const assay_record *record)
{
    const char *analysis = assay_enum_word(assay_analysis_words, printer->run->head->analysis);
    const assay_summary *summary = assay_as_summary(record);
    const assay_change *change = assay_as_change(record);
    const assay_series *series = assay_as_series(record);
    const assay_screened *screened = assay_as_screened(record);
    const assay_notice *notice = assay_as_notice(record);

    if (summary)
        set(printer, ANALYSIS_OK, find_labels(printer, "", one_label("analysis", analysis)),
            summary->verdict == ASSAY_SUMMARY_PASS);
    else if (change)
        set(printer, CHANGE,
            finding_labels(printer, change->device, change->workload, change->peer),
            change->change);
    else if (series)
        set(printer, CHANGE,
            finding_labels(printer, series->device, series->workload, series->peer),
            series->change);
    else if (screened)
        add_suspicion(printer, device_labels(screened->device, ""), screened->fault,
                      screened->shortfall);
    else if (notice && notice->fault && *notice->host)
        add_suspicion(printer, one_label("host", notice->host), true, NAN);
}

/* A burn has series of its own, so that it does not hide an ordinary run's outcome. */
static void add_host(assay_printer *printer, const char *host, bool success)
{
    const assay_db_run *run = printer->run;
    label_set *labels = find_labels(printer, one_label("host", host),
                                    one_label("command", assay_db_run_is_burn(run) ? "burn" : ""));

    set(printer, RUN_OK, labels, success);
    set(printer, STARTED, labels, assay_time_seconds(run->head->started));
}

/* A job's failure is that of the hosts at fault, and of all its hosts if none is known to be. */
static void add_hosts(assay_printer *printer, assay_arena *arena, const assay_failures *failures)
{
    const assay_db_run *run = printer->run;
    assay_tally hosts = assay_failures_by_host(arena, failures);
    int status = run->end ? (int)assay_count_or_zero(run->end->exit_status) : -1;
    size_t blamed; /* so many of the hosts, from the first */

    for (size_t i = 0; run->end && i < run->end->problems.count; i++) {
        if (*assay_db_problem(run, i).host)
            assay_tally_add(arena, &hosts, assay_db_problem(run, i).host);
    }
    blamed = hosts.count;
    if (*run->head->host || !run->devices.count)
        assay_tally_add(arena, &hosts, run->head->host);
    ASSAY_EACH_VALUE (entry, run->devices)
        assay_tally_add(arena, &hosts, entry->device->host);
    for (size_t i = 0; i < hosts.count; i++)
        add_host(printer, hosts.items[i]->name,
                 status == ASSAY_EXIT_OK || (status == ASSAY_EXIT_FAULT && blamed && i >= blamed));
}

static void add_run(assay_printer *printer)
{
    const assay_db_run *run = printer->run;
    assay_arena arena = { 0 };
    assay_failures failures = assay_failures_of_run(&arena, run);

    ASSAY_EACH_VALUE (record, run->body) {
        if (record->kind == ASSAY_RECORD_RESULT)
            add_result(printer, assay_as_result(record));
        else if (run->head->analysis)
            add_finding(printer, record);
    }
    ASSAY_EACH_VALUE (record, run->body) {
        const assay_result *result = assay_as_result(record);

        if (result && assay_status_is_failure(result->status))
            add_failure(printer, &failures, result);
    }
    if (!run->head->analysis)
        add_hosts(printer, &arena, &failures);
    assay_arena_free(&arena);
}

static void write_sample(FILE *out, metric_id metric, const label_set *labels)
{
    const char *device = metric == PASSED && labels->blamed ? labels->blamed : labels->device;
    char *text = assay_format("%s%s", device, labels->topic);

    fprintf(out, "assay_%s", metrics[metric].name);
    if (*text)
        fprintf(out, "{%s}", text + 1);
    fprintf(out, " %.10g\n", labels->values[metric]);
    free(text);
}

static void finish(assay_printer *printer)
{
    const exposition *all = printer->state;

    for (metric_id metric = 0; metric < METRICS; metric++) {
        size_t written = 0;

        ASSAY_EACH_VALUE (labels, all->of_metric[metric]) {
            if (!isfinite(labels->values[metric]))
                continue;
            if (!written++)
                fprintf(printer->out, "# HELP assay_%s %s\n# TYPE assay_%s gauge\n",
                        metrics[metric].name, metrics[metric].help, metrics[metric].name);
            write_sample(printer->out, metric, labels);
        }
    }
}

const assay_formatter assay_prometheus_formatter = {
    .extension = ".prom",
    .state_size = sizeof(exposition),
    .end_run = add_run,
    .finish = finish,
};
