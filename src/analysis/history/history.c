#include "analysis/history/history.h"

#include <fnmatch.h>
#include <strings.h>

#include "analysis/config_diff.h"
#include "analysis/history/changepoint.h"
#include "analysis/history/device_health.h"
#include "analysis/history/series.h"
#include "common/util.h"
#include "health/attribution.h"
#include "results/describe.h"

enum {
    MIN_UUID_DIGITS = 4,
    MAX_IN_FULL = 16 /* devices; of more, only the series that changed are given */
};

typedef ASSAY_LIST(const assay_device_run *) device_runs;

/* One piece of hardware, through every back end and in every host that it has been in. */
typedef struct {
    device_runs runs;
    assay_observations observations;
    assay_alert_group failures; /* its alerts that fail, and are not waived */
} hardware;

typedef struct {
    const assay_history_query *query;
    assay_findings *findings;
    assay_arena arena;
    ASSAY_MAP(hardware) chosen;
    ASSAY_MAP(hardware *) by_id; /* the chosen, by each device ID that they have had */
    assay_tally hosts;           /* that are named, or now have chosen hardware */
    assay_past_alerts past;
} history;

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && strcasecmp(text + strlen(text) - strlen(end), end) == 0;
}

static bool is_named(const assay_device *device, const char *word)
{
    const char *id = assay_device_hardware(device), *dash = strchr(id, '-'),
               *slash = strchr(id, '/');
    const char *digits = strncasecmp(word, id, 4) == 0 && dash == id + 3 ? word + 4 : word;

    if (!strcasecmp(word, id) || !strcasecmp(word, device->id) ||
        assay_is_same_host(word, device->host) ||
        (strchr(word, ':') && ends_with(device->pci, word)))
        return true;
    if (slash)
        return !strcasecmp(word, slash + 1);
    return dash && strlen(digits) >= MIN_UUID_DIGITS &&
           !strncasecmp(digits, dash + 1, strlen(digits));
}

static bool wants_case(const assay_history_query *query, const assay_workload *workload)
{
    ASSAY_EACH_VALUE (glob, query->cases) {
        if (!fnmatch(glob, workload->name, FNM_CASEFOLD) ||
            !fnmatch(glob, workload->benchmark, FNM_CASEFOLD))
            return true;
    }
    return !query->cases.count;
}

static int by_host(const void *a, const void *b)
{
    const assay_device_run *x = *(const assay_device_run *const *)a;
    const assay_device_run *y = *(const assay_device_run *const *)b;
    int order = strcmp(x->device->host, y->device->host);

    return order ? order : strcmp(x->hardware, y->hardware);
}

/*
 * Chooses the hardware that has had this name, or all for NULL. Returns whether there is any, or a
 * host of that name, which may have lost all of its devices.
 */
static bool choose_named(history *h, const device_runs *all, const char *word)
{
    bool found = false;

    ASSAY_EACH_VALUE (entry, *all) {
        if (!word || is_named(entry->device, word)) {
            ASSAY_MAP_ENSURE(&h->arena, h->chosen, entry->hardware);
            found = true;
        }
    }
    ASSAY_EACH_VALUE (host, h->findings->judgement.timeline.hosts) {
        if (word && assay_is_same_host(word, host->name)) {
            assay_tally_add(&h->arena, &h->hosts, host->name);
            found = true;
        }
    }
    return found;
}

static int choose_hardware(history *h, const assay_db *db, assay_err *err)
{
    const assay_timeline *timeline = &h->findings->judgement.timeline;
    device_runs all = { 0 };

    ASSAY_EACH_VALUE (entry, db->device_runs) {
        if (entry->described || entry->measured || entry->healths.count || entry->burns.count)
            ASSAY_APPEND(&h->arena, all, entry);
    }
    ASSAY_SORT(all, by_host);
    if (!h->query->devices.count)
        choose_named(h, &all, NULL);
    ASSAY_EACH_VALUE (word, h->query->devices) {
        if (!choose_named(h, &all, word))
            return assay_fail_as(
                err, ASSAY_ERR_ABSENT,
                "'%s' is no file, nor a device or host in the runs; 'assay history' lists those",
                word);
    }
    ASSAY_EACH_VALUE (entry, all) {
        hardware *chosen = ASSAY_MAP_FIND(h->chosen, entry->hardware);

        if (!chosen)
            continue;
        if (!chosen->runs.count)
            assay_tally_add(
                &h->arena, &h->hosts,
                ASSAY_MAP_FIND(timeline->hardware, entry->hardware)->latest->device->host);
        ASSAY_APPEND(&h->arena, chosen->runs, entry);
        *ASSAY_MAP_ENSURE(&h->arena, h->by_id, entry->device->id) = chosen;
    }
    return 0;
}

/*
 * The judge has seen every device, as one is held against the others. Of devices that were named,
 * their own alerts stay, with those of their hosts and those of no host.
 */
static void keep_chosen_alerts(history *h)
{
    assay_judgement *judgement = &h->findings->judgement;
    size_t kept = 0;

    ASSAY_EACH_VALUE (alert, judgement->alerts) {
        hardware *const *device = ASSAY_MAP_FIND(h->by_id, alert->device);

        if (device && alert->severity == ASSAY_SEVERITY_FAIL && !assay_alert_is_waived(alert))
            ASSAY_APPEND(&h->arena, (*device)->failures, alert);
        if (!h->query->devices.count || device ||
            (!*alert->device && (!*alert->host || assay_tally_count(&h->hosts, alert->host))))
            judgement->alerts.items[kept++] = alert;
    }
    judgement->alerts.count = kept;
}

/* A result of all ranks says nothing of its device, nor does one that failed by another's fault. */
static bool is_own(const assay_result *result, const assay_failures *failures)
{
    if (!result->status || result->status == ASSAY_STATUS_UNSUPPORTED || result->workload->total ||
        assay_result_is_cooperative(result) || assay_is_stand_in(result->device))
        return false;
    return result->status == ASSAY_STATUS_PASSED ||
           (result->blame <= ASSAY_BLAME_DRIVER &&
            assay_attribution_includes(assay_attribute(failures, result), result->device));
}

static void collect_observations(history *h, const assay_db_run *run)
{
    assay_failures failures = assay_failures_of_run(&h->arena, run);

    ASSAY_EACH_VALUE (record, run->body) {
        const assay_result *result = assay_as_result(record);
        const assay_device_run *source =
            result ? ASSAY_MAP_FIND(run->devices, result->device) : NULL;
        hardware *chosen = source ? ASSAY_MAP_FIND(h->chosen, source->hardware) : NULL;

        /* The load of a check is too short for its rate to be held against a burn's. */
        if (chosen && !(run->head->check && result->status == ASSAY_STATUS_PASSED) &&
            is_own(result, &failures) && wants_case(h->query, result->workload))
            ASSAY_APPEND(&h->arena, chosen->observations, (assay_observation){ result, source });
    }
}

static int by_start(const void *a, const void *b)
{
    const assay_device_run *x = *(const assay_device_run *const *)a;
    const assay_device_run *y = *(const assay_device_run *const *)b;
    int order = strcmp(x->run->started, y->run->started);

    return order ? order : (x->index > y->index) - (x->index < y->index);
}

/* Compares pointers into one list, whose order decides between results of the same second. */
static int by_time(const void *a, const void *b)
{
    const assay_observation *x = *(const assay_observation *const *)a;
    const assay_observation *y = *(const assay_observation *const *)b;
    int order = strcmp(assay_observation_time(x), assay_observation_time(y));

    return order ? order : (x > y) - (x < y);
}

/* A link's case says how many directions it counts, which results of release 1.0 do not. */
static const assay_workload *series_workload(const assay_workload *workload)
{
    assay_workload plain = *workload;

    plain.directions = -1;
    return workload->directions > 0 ? assay_workload_intern(&plain) : workload;
}

/* Of ranks that shared the device, a run's first stands for all that passed. */
static bool is_repeat(const assay_observations *series, const assay_result *result)
{
    const assay_result *last = series->count ? series->items[series->count - 1].result : NULL;

    return last && assay_equal(last->base.run, result->base.run) &&
           (result->status == ASSAY_STATUS_PASSED || result->rank == last->rank);
}

static assay_series_set group_into_series(assay_arena *arena, const hardware *device)
{
    ASSAY_LIST(const assay_observation *) in_order = { 0 };
    assay_series_set set = { 0 };

    ASSAY_EACH (observation, device->observations)
        ASSAY_APPEND(arena, in_order, observation);
    ASSAY_SORT(in_order, by_time);
    ASSAY_EACH_VALUE (observation, in_order) {
        const assay_result *result = observation->result;
        assay_observations *series =
            ASSAY_MAP_ENSURE(arena, set.series, observation->source->device->backend,
                             series_workload(result->workload)->key, result->peer);

        if (!is_repeat(series, result))
            ASSAY_APPEND(arena, *series, *observation);
    }
    ASSAY_EACH_VALUE (entry, device->runs) {
        bool burn = assay_db_run_is_burn(entry->run);
        size_t *number;

        /* However many checks follow, they do not show that a case has been given up. */
        if (entry->run->head->check && entry->passed == entry->measured)
            continue;
        number = ASSAY_MAP_ENSURE(arena, set.run_numbers[burn], entry->run->id);
        *number = *number ? *number : set.run_numbers[burn].count;
    }
    return set;
}

/* Adds each run that differs from its back end's last, but no difference that another has shown. */
static void add_config_changes(assay_arena *arena, assay_arena *scratch, assay_tracked *tracked,
                               const device_runs *runs)
{
    ASSAY_MAP(assay_config) latest = { 0 };       /* by back end */
    ASSAY_MAP(assay_difference) reported = { 0 }; /* by what differs */

    ASSAY_EACH_VALUE (entry, *runs) {
        /* A check knows less of a device than a back end does. */
        assay_config *before = ASSAY_MAP_ENSURE(
            scratch, latest, entry->run->is_check ? "check" : entry->device->backend);
        assay_differences differences = assay_config_diff(scratch, *before, assay_config_of(entry));
        assay_config_change change = { .time = entry->run->started, .measured_in = entry->run->id };

        ASSAY_EACH (difference, differences) {
            assay_difference *last = ASSAY_MAP_ENSURE(scratch, reported, difference->what);

            if (!last->what || !assay_equal(last->a, difference->a) ||
                !assay_equal(last->b, difference->b))
                ASSAY_APPEND(arena, change.differences, *difference);
            *last = *difference;
        }
        if (change.differences.count)
            ASSAY_APPEND(arena, tracked->events, change);
        *before = assay_config_of(entry);
    }
}

/* One alert stands for all of a device's wrong answers, and names only the latest's workload. */
static bool has_failing_alert(const hardware *device, const assay_series *series)
{
    bool was_wrong = false;

    ASSAY_EACH (point, series->points)
        was_wrong |= point->status == ASSAY_STATUS_WRONG;
    ASSAY_EACH_VALUE (alert, device->failures) {
        if (assay_rule_named(alert->code) == ASSAY_RULE_WRONG_ANSWER
                ? was_wrong
                : alert->workload == series->workload &&
                      assay_equal(alert->device, series->device.id) &&
                      assay_equal(alert->peer, series->peer))
            return true;
    }
    return false;
}

static void raise_slowdown(assay_judgement *judgement, const assay_series *series,
                           const assay_device_run *source)
{
    const assay_shift *largest = NULL;

    ASSAY_EACH (shift, series->shifts) {
        if (shift->change < (largest ? largest->change : 0))
            largest = shift;
    }
    if (largest)
        assay_alert_add_evidence(
            judgement,
            assay_raise(judgement,
                        (assay_subject){ ASSAY_RULE_SLOWDOWN, source, .time = largest->began,
                                         .peer = series->peer, .workload = series->workload },
                        "%s, from %.10s: %s", assay_describe_case(series->workload), largest->began,
                        largest->text),
            "shortfall", -series->change);
}

/* Adds the series' record if it is to be shown, and gives the device its verdict on speed. */
static void add_series(history *h, const hardware *device, assay_tracked *tracked,
                       const assay_series_set *set, const assay_observations *observations)
{
    const assay_observation *last = &observations->items[observations->count - 1];
    assay_arena *arena = &h->findings->arena, scratch = { 0 };
    assay_series series = ASSAY_BLANK(assay_series);

    series.device = tracked->device;
    series.device.id = last->result->device;
    series.device.backend = last->source->device->backend;
    series.workload = last->result->workload;
    series.peer = last->result->peer;
    assay_series_judge(&scratch, &series, observations, h->query->threshold);
    if (series.verdict >= ASSAY_TREND_WORSE && assay_series_is_abandoned(set, observations))
        series.verdict = ASSAY_TREND_ABANDONED;
    if (series.verdict == ASSAY_TREND_WORSE)
        raise_slowdown(&h->findings->judgement, &series, last->source);
    if (series.verdict <= ASSAY_TREND_WORSE && series.verdict > tracked->verdict)
        tracked->verdict = series.verdict;
    if (has_failing_alert(device, &series))
        series.verdict = ASSAY_TREND_FAILING;
    series.workload = series_workload(series.workload);
    if (series.shifts.count || h->chosen.count <= MAX_IN_FULL)
        ASSAY_APPEND(arena, h->findings->records, assay_record_copy(arena, &series.base, 0));
    assay_arena_free(&scratch);
}

static void track(history *h, hardware *device)
{
    assay_tracked *tracked = ASSAY_ADD_FINDING(h->findings, assay_tracked);
    assay_arena scratch = { 0 };
    const assay_hardware *followed =
        ASSAY_MAP_FIND(h->findings->judgement.timeline.hardware, device->runs.items[0]->hardware);
    const assay_device_run *last;
    assay_series_set set;

    ASSAY_SORT(device->runs, by_start);
    set = group_into_series(&scratch, device);
    last = device->runs.items[device->runs.count - 1];
    tracked->device = assay_device_ref_of(last->device);
    tracked->runs = (int64_t)followed->runs.count;
    tracked->first = device->runs.items[0]->run->started;
    tracked->last = last->run->started;
    tracked->verdict = ASSAY_TREND_UNDECIDED;
    add_config_changes(&h->findings->arena, &scratch, tracked, &device->runs);
    assay_track_alerts(&h->findings->arena, tracked, followed, &h->past);
    assay_track_health(&h->findings->arena, tracked, followed, h->chosen.count <= MAX_IN_FULL);
    ASSAY_EACH_VALUE (observations, set.series)
        add_series(h, device, tracked, &set, observations);
    if (device->failures.count)
        tracked->verdict = ASSAY_TREND_FAILING;
    assay_findings_add_verdict(h->findings, assay_trend_words[tracked->verdict]);
    assay_arena_free(&scratch);
}

static size_t count_devices(const assay_findings *findings, assay_trend_verdict verdict)
{
    return assay_findings_with_verdict(findings, assay_trend_words[verdict]);
}

static void summarize(assay_findings *findings, size_t devices, double threshold)
{
    assay_summary *summary = &findings->summary;
    size_t bad =
        count_devices(findings, ASSAY_TREND_WORSE) + count_devices(findings, ASSAY_TREND_FAILING);
    size_t judged = devices - count_devices(findings, ASSAY_TREND_UNDECIDED);

    summary->verdict = bad      ? ASSAY_SUMMARY_WORSE
                       : judged ? ASSAY_SUMMARY_PASS
                                : ASSAY_SUMMARY_UNDECIDED;
    if (bad)
        summary->text = assay_internf("%zu of %zu device%s %s slower than before, or failing.", bad,
                                      devices, assay_plural(devices), bad == 1 ? "is" : "are");
    else if (judged)
        summary->text = assay_internf("No device has become slower; %zu of %zu could be judged.",
                                      judged, devices);
    else
        summary->text =
            assay_internf("Too few runs to tell: it takes %d of a case, with the same parameters.",
                          ASSAY_TREND_MIN_RUNS);
    summary->threshold = threshold;
    assay_findings_add_method(
        findings,
        "A case's medians are fitted with levels and slopes, each of which must "
        "earn its place against the noise between runs. A level takes %d runs; "
        "fewer are odd runs, unless they are the latest.",
        ASSAY_TREND_LEVEL_RUNS);
    assay_findings_add_method(
        findings,
        "Changes under %g%% are left out. What else changed at that time need not be the cause.",
        100 * threshold);
    if (devices > MAX_IN_FULL)
        assay_findings_add_method(
            findings,
            "With over %d devices, only the cases that changed are given; name a "
            "device to see all of its own.",
            MAX_IN_FULL);
}

static void track_all(history *h, const assay_db *db)
{
    assay_judgement *judgement = &h->findings->judgement;
    const assay_texts *cases = &h->query->cases;
    size_t observations = 0;

    ASSAY_EACH_VALUE (run, db->runs)
        collect_observations(h, run);
    ASSAY_EACH_VALUE (device, h->chosen) {
        track(h, device);
        observations += device->observations.count;
    }
    /* A name for one case is given as that case, since Triad is SHOC's and not memory/triad. */
    if (!observations && cases->count)
        assay_raise(judgement, (assay_subject){ .rule = ASSAY_RULE_NOT_JUDGED },
                    "the runs have no result of %s; without --case, 'assay history' lists those "
                    "that they have",
                    cases->items[cases->count == 2]);
    else if (!judgement->timeline.runs.count)
        assay_raise(judgement, (assay_subject){ .rule = ASSAY_RULE_NOT_JUDGED },
                    "the runs hold no device; 'assay run' saves one that does");
    summarize(h->findings, h->chosen.count, h->query->threshold);
}

int assay_history(const assay_db *db, const assay_history_query *query, assay_findings *findings,
                  assay_err *err)
{
    history h = { .query = query,
                  .findings = findings,
                  .past.strict = findings->judgement.policy.strict };
    int status;

    assay_judge(&findings->judgement, &db, 1);
    status = choose_hardware(&h, db, err);
    if (status == 0) {
        keep_chosen_alerts(&h);
        track_all(&h, db);
    }
    assay_arena_free(&h.past.arena);
    assay_arena_free(&h.arena);
    return status;
}
