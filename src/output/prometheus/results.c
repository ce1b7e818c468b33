/* The format prometheus, for node_exporter's text files: results, findings and alerts. */
#include "common/util.h"
#include "health/attribution.h"
#include "output/alerts.h"
#include "output/prometheus/exposition.h"
#include "output/text/columns.h"
#include "results/describe.h"

typedef struct {
    assay_exposition samples;
    const char *command; /* the last run's label, which the alerts get */
    /* These four are of the alerts that stand in the way of "Passed". */
    assay_alert_index blocking;
    assay_tally blocked_hosts;
    assay_tally runs_with_named_hosts, runs_with_no_host; /* by the run that has the evidence */
} prometheus;

static assay_exposition *samples_of(assay_printer *printer)
{
    prometheus *all = printer->state;

    all->samples.arena = &printer->arena;
    all->samples.started = printer->run ? printer->run->head->started : "";
    return &all->samples;
}

static assay_label_set *find_labels(assay_printer *printer, assay_owner_labels owner,
                                    const char *topic)
{
    return assay_exposition_labels(samples_of(printer), owner, topic);
}

static bool set(assay_printer *printer, assay_metric metric, assay_label_set *labels, double value)
{
    return assay_exposition_set(samples_of(printer), metric, labels, value);
}

/* Only ranks that share a device need `rank` to tell them apart. It is -1 if unknown. */
static const char *workload_labels(const assay_workload *workload, const char *peer, int rank)
{
    assay_string labels = { 0 };

    assay_metric_label_add(&labels, "benchmark", workload->benchmark);
    assay_metric_label_add(&labels, "case", workload->case_name);
    assay_metric_label_add(&labels, "unit", workload->unit);
    assay_metric_label_add(&labels, "peer", peer);
    assay_metric_label_add(&labels, "params", assay_describe_params(&workload->params));
    if (workload->shared_by > 1 && rank >= 0)
        assay_string_add(&labels, ",rank=\"%d\"", rank);
    return assay_string_finish(&labels);
}

/* Labels a result as that of another device than its writer. `owner` is NULL for no device. */
static assay_owner_labels owner_labels(const assay_db_run *run, const assay_result *result,
                                       const char *owner)
{
    const assay_device_run *known = owner ? ASSAY_MAP_FIND(run->devices, owner) : NULL;
    assay_device device = known ? *known->device : ASSAY_BLANK(assay_device);

    device.id = owner ? owner : "";
    assay_device_complete(&device);
    return assay_labels_of_device(assay_device_ref_of(&device), result->device);
}

static assay_label_set *result_labels(assay_printer *printer, const assay_result *result)
{
    const assay_device_run *writer = ASSAY_MAP_FIND(printer->run->devices, result->device);

    return find_labels(printer,
                       assay_result_is_cooperative(result)
                           ? owner_labels(printer->run, result, NULL)
                           : assay_labels_of_device(assay_device_ref_of(writer->device), ""),
                       workload_labels(result->workload, result->peer, result->rank));
}

/* A failure's PASSED waits for add_failure. */
static void add_result(assay_printer *printer, const assay_result *result)
{
    assay_label_set *labels = result_labels(printer, result);
    bool slow = assay_result_is_slow(result);

    if (!assay_status_is_failure(result->status) &&
        set(printer, ASSAY_METRIC_PASSED, labels, result->status == ASSAY_STATUS_PASSED ? 1 : NAN))
        labels->blamed = (assay_owner_labels){ 0 };
    set(printer, ASSAY_METRIC_MEDIAN, labels, result->median);
    set(printer, ASSAY_METRIC_SHARE, labels, assay_result_share(result));
    set(printer, ASSAY_METRIC_SLOW, labels,
        slow || result->verdict == ASSAY_SPEED_OK ? (double)slow : NAN);
}

static void add_failure(assay_printer *printer, const assay_failures *failures,
                        const assay_result *result)
{
    assay_attribution at_fault = assay_attribute(failures, result);
    bool is_own = !assay_result_is_cooperative(result) &&
                  assay_attribution_includes(at_fault, result->device);
    assay_label_set *labels = result_labels(printer, result);

    if (set(printer, ASSAY_METRIC_PASSED, labels, 0))
        labels->blamed = is_own ? (assay_owner_labels){ 0 }
                                : owner_labels(printer->run, result, at_fault.devices[0]);
}

static assay_owner_labels finding_owner(assay_printer *printer, assay_device_ref device)
{
    assay_exposition_name_card(samples_of(printer), device.id, device.uuid, -1);
    return assay_labels_of_device(device, "");
}

static assay_label_set *finding_labels(assay_printer *printer, assay_device_ref device,
                                       const assay_workload *workload, const char *peer)
{
    return find_labels(printer, finding_owner(printer, device),
                       workload_labels(workload, peer, -1));
}

static void add_suspicion(assay_printer *printer, assay_owner_labels owner, bool suspect,
                          double shortfall)
{
    assay_label_set *labels = find_labels(printer, owner, "");

    set(printer, ASSAY_METRIC_SUSPECT, labels, suspect);
    set(printer, ASSAY_METRIC_SHORTFALL, labels, shortfall);
}

static void add_finding(assay_printer *printer, const assay_record *record)
{
    const prometheus *all = printer->state;
    const assay_change *change = assay_as_change(record);
    const assay_series *series = assay_as_series(record);
    const assay_screened *screened = assay_as_screened(record);

    if (change) {
        set(printer, ASSAY_METRIC_CHANGE,
            finding_labels(printer, change->device, change->workload, change->peer),
            change->change);
    } else if (series) {
        set(printer, ASSAY_METRIC_CHANGE,
            finding_labels(printer, series->device, series->workload, series->peer),
            series->change);
    } else if (screened) {
        assay_device_ref device = screened->device;
        const assay_alert *alert = assay_alert_index_find(&all->blocking, device.host, device.id);

        if (!alert && screened->fault)
            alert = assay_alert_index_find(&all->blocking, device.host, "");
        add_suspicion(printer, finding_owner(printer, device),
                      alert && alert->severity == ASSAY_SEVERITY_FAIL, screened->shortfall);
    }
}

static void add_analysis(assay_printer *printer)
{
    const prometheus *all = printer->state;
    const char *analysis = assay_enum_word(assay_analysis_words, printer->run->head->analysis);

    set(printer, ASSAY_METRIC_ANALYSIS_OK,
        find_labels(printer, assay_labels_of_host(""), assay_metric_label("analysis", analysis)),
        all->blocking.count == 0);
    ASSAY_EACH_VALUE (record, printer->run->body)
        add_finding(printer, record);
    ASSAY_EACH_VALUE (worst, all->blocking) {
        const assay_alert *alert = *worst;

        if (alert->severity == ASSAY_SEVERITY_FAIL && *alert->host && !*alert->device)
            add_suspicion(printer, assay_labels_of_host(alert->host), true, NAN);
    }
}

/* Each command has series of its own, so that the files of several can lie side by side. */
static const char *command_label(const assay_db_run *run)
{
    if (run->head->analysis)
        return assay_metric_label("command",
                                  assay_enum_word(assay_analysis_words, run->head->analysis));
    if (*run->head->stage.accept)
        return assay_metric_label("command", "accept");
    if (run->head->check)
        return assay_metric_label("command", "check");
    return assay_metric_label("command", assay_db_run_is_burn(run) ? "burn" : "");
}

/* An alert on no host counts for all hosts of its run, unless another one names the culprit. */
static void add_hosts(assay_printer *printer, assay_arena *arena)
{
    const prometheus *all = printer->state;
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
        assay_label_set *labels =
            find_labels(printer, assay_labels_of_host(host->name), command_label(run));

        set(printer, ASSAY_METRIC_RUN_OK, labels,
            !all_blocked && !assay_tally_count(&all->blocked_hosts, host->name));
        set(printer, ASSAY_METRIC_STARTED, labels, assay_time_seconds(run->head->started));
    }
}

static void index_alerts(assay_printer *printer)
{
    prometheus *all = printer->state;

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
    prometheus *all = printer->state;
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
    assay_exposition_add_state(samples_of(printer), run, all->command);
    assay_arena_free(&arena);
}

static void add_alert(assay_printer *printer, const assay_alert *alert)
{
    const prometheus *all = printer->state;
    assay_string labels = { 0 };

    assay_metric_label_add(&labels, "code", alert->code);
    assay_metric_label_add(&labels, "severity",
                           assay_enum_word(assay_severity_words, assay_alert_severity(alert)));
    assay_metric_label_add(&labels, "host", alert->host);
    assay_metric_label_add(&labels, "device", alert->device);
    assay_metric_label_add(&labels, "action", alert->action);
    assay_metric_label_add(&labels, "until", alert->waiver.until);
    assay_metric_label_add(&labels, "reason", alert->waiver.reason);
    set(printer, assay_alert_is_waived(alert) ? ASSAY_METRIC_WAIVED : ASSAY_METRIC_ALERT,
        find_labels(printer, (assay_owner_labels){ assay_string_finish(&labels), alert->device },
                    all->command ? all->command : ""),
        1);
}

static void finish(assay_printer *printer)
{
    assay_unwrapped_line(printer->out, 0, "# %s", assay_verdict_headline(printer->judgement));
    ASSAY_EACH_VALUE (alert, printer->judgement->alerts)
        add_alert(printer, alert);
    assay_exposition_write(samples_of(printer), printer->out);
}

const assay_formatter assay_prometheus_formatter = {
    .extension = ".prom",
    .state_size = sizeof(prometheus),
    .end_run = add_run,
    .finish = finish,
};
