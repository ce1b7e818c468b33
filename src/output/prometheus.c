/*
 * The format prometheus, for node_exporter's text files. A series may appear only once, so where
 * runs measured the same, the latest stands.
 */
#include "common/util.h"
#include "health/attribution.h"
#include "output/alerts.h"
#include "output/format.h"
#include "output/text/columns.h"
#include "results/describe.h"

typedef enum {
    ALERT,
    WAIVED,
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
    [ALERT] = { "alert", "1 for each alert that stands. 'assay list alerts' explains the codes." },
    [WAIVED] = { "alert_waived", "1 for each alert that a waiver clears." },
    [PASSED] = { "result_passed", "1 if the output was correct, and 0 if the row failed." },
    [MEDIAN] = { "result_median", "The median rate or time, in the unit of its label." },
    [SHARE] = { "result_limit_ratio", "The median as a share of the hardware's limit." },
    [SLOW] = { "result_slow", "1 if the row is below its floor, and 0 if it is not." },
    [RUN_OK] = { "run_success", "1 if the host has no alert that stands, other than warnings." },
    [STARTED] = { "run_start_time_seconds", "When the run began, since 1970." },
    [ANALYSIS_OK] = { "analysis_success",
                      "1 if the verdict of compare, screen, history or doctor is Passed." },
    [CHANGE] = { "change_ratio", "The change of speed; below 0 is slower." },
    [SUSPECT] = { "device_suspect",
                  "1 if screen finds a fail on the device, or on the host itself." },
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
    const char *command; /* the last run's label, which the alerts get */
    /* These four are of the alerts that stand in the way of "Passed". */
    assay_alert_index blocking;
    assay_tally blocked_hosts;
    assay_tally runs_with_named_hosts, runs_with_no_host; /* by the run that has the evidence */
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
    const char *started = printer->run ? printer->run->head->started : "";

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
    const exposition *all = printer->state;
    const assay_change *change = assay_as_change(record);
    const assay_series *series = assay_as_series(record);
    const assay_screened *screened = assay_as_screened(record);

    if (change) {
        set(printer, CHANGE,
            finding_labels(printer, change->device, change->workload, change->peer),
            change->change);
    } else if (series) {
        set(printer, CHANGE,
            finding_labels(printer, series->device, series->workload, series->peer),
            series->change);
    } else if (screened) {
        assay_device_ref device = screened->device;
        const assay_alert *alert = assay_alert_index_find(&all->blocking, device.host, device.id);

        if (!alert && screened->fault)
            alert = assay_alert_index_find(&all->blocking, device.host, "");
        add_suspicion(printer, device_labels(device, ""),
                      alert && alert->severity == ASSAY_SEVERITY_FAIL, screened->shortfall);
    }
}

static void add_analysis(assay_printer *printer)
{
    const exposition *all = printer->state;
    const char *analysis = assay_enum_word(assay_analysis_words, printer->run->head->analysis);

    set(printer, ANALYSIS_OK, find_labels(printer, "", one_label("analysis", analysis)),
        all->blocking.count == 0);
    ASSAY_EACH_VALUE (record, printer->run->body)
        add_finding(printer, record);
    ASSAY_EACH_VALUE (worst, all->blocking) {
        const assay_alert *alert = *worst;

        if (alert->severity == ASSAY_SEVERITY_FAIL && *alert->host && !*alert->device)
            add_suspicion(printer, one_label("host", alert->host), true, NAN);
    }
}

/* Each command has series of its own, so that the files of several can lie side by side. */
static const char *command_label(const assay_db_run *run)
{
    if (run->head->analysis)
        return one_label("command", assay_enum_word(assay_analysis_words, run->head->analysis));
    return one_label("command", assay_db_run_is_burn(run) ? "burn" : "");
}

/* An alert on no host counts for all hosts of its run, unless another one names the culprit. */
static void add_hosts(assay_printer *printer, assay_arena *arena)
{
    const exposition *all = printer->state;
    const assay_db_run *run = printer->run;
    bool all_blocked = assay_tally_count(&all->runs_with_no_host, "") ||
                       (assay_tally_count(&all->runs_with_no_host, run->id) &&
                        !assay_tally_count(&all->runs_with_named_hosts, run->id));
    assay_tally hosts = { 0 };

    if (*run->head->host || !run->devices.count)
        assay_tally_add(arena, &hosts, run->head->host);
    ASSAY_EACH_VALUE (entry, run->devices)
        assay_tally_add(arena, &hosts, entry->device->host);
    for (size_t i = 0; run->end && i < run->end->problems.count; i++) {
        if (*assay_db_problem(run, i).host)
            assay_tally_add(arena, &hosts, assay_db_problem(run, i).host);
    }
    ASSAY_EACH_VALUE (host, hosts) {
        label_set *labels = find_labels(printer, one_label("host", host->name), command_label(run));

        set(printer, RUN_OK, labels,
            !all_blocked && !assay_tally_count(&all->blocked_hosts, host->name));
        set(printer, STARTED, labels, assay_time_seconds(run->head->started));
    }
}

static void index_alerts(assay_printer *printer)
{
    exposition *all = printer->state;

    ASSAY_EACH_VALUE (alert, printer->judgement->alerts) {
        if (!assay_alert_blocks(alert))
            continue;
        assay_alert_index_add(&printer->arena, &all->blocking, alert);
        if (*alert->host)
            assay_tally_add(&printer->arena, &all->blocked_hosts, alert->host);
        assay_tally_add(&printer->arena,
                        *alert->host ? &all->runs_with_named_hosts : &all->runs_with_no_host,
                        alert->measured_in);
    }
}

static void add_run(assay_printer *printer)
{
    exposition *all = printer->state;
    const assay_db_run *run = printer->run;
    assay_arena arena = { 0 };
    assay_failures failures = assay_failures_of_run(&arena, run);

    if (printer->runs == 1)
        index_alerts(printer);
    all->command = command_label(run);
    ASSAY_EACH_RECORD (result, assay_result, run)
        add_result(printer, result);
    ASSAY_EACH_RECORD (result, assay_result, run) {
        if (assay_status_is_failure(result->status))
            add_failure(printer, &failures, result);
    }
    if (run->head->analysis)
        add_analysis(printer);
    else
        add_hosts(printer, &arena);
    assay_arena_free(&arena);
}

static void add_alert(assay_printer *printer, const assay_alert *alert)
{
    const exposition *all = printer->state;
    assay_string labels = { 0 };

    add_label(&labels, "code", alert->code);
    add_label(&labels, "severity",
              assay_enum_word(assay_severity_words, assay_alert_severity(alert)));
    add_label(&labels, "host", alert->host);
    add_label(&labels, "device", alert->device);
    add_label(&labels, "action", alert->action);
    add_label(&labels, "until", alert->waiver.until);
    add_label(&labels, "reason", alert->waiver.reason);
    set(printer, assay_alert_is_waived(alert) ? WAIVED : ALERT,
        find_labels(printer, assay_string_finish(&labels), all->command ? all->command : ""), 1);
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

    assay_unwrapped_line(printer->out, 0, "# %s", assay_verdict_headline(printer->judgement));
    ASSAY_EACH_VALUE (alert, printer->judgement->alerts)
        add_alert(printer, alert);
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
