#include "analysis/history/history.h"

#include <fnmatch.h>
#include <strings.h>

#include "analysis/config_diff.h"
#include "analysis/history/changepoint.h"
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
} hardware;

typedef struct {
    const assay_history_query *query;
    assay_findings *findings;
    assay_arena arena;
    ASSAY_MAP(hardware) chosen;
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

    if (!strcasecmp(word, id) || !strcasecmp(word, device->id) || !strcasecmp(word, device->host) ||
        (strchr(word, ':') && ends_with(device->pci, word)))
        return true;
    if (slash)
        return !strcasecmp(word, slash + 1);
    return dash && strlen(digits) >= MIN_UUID_DIGITS &&
           !strncasecmp(digits, dash + 1, strlen(digits));
}

static bool wants_device(const void *context, const assay_device *device)
{
    const assay_history_query *query = context;

    ASSAY_EACH_VALUE (word, query->devices) {
        if (is_named(device, word))
            return true;
    }
    return !query->devices.count;
}

assay_device_filter assay_history_filter(const assay_history_query *query)
{
    return (assay_device_filter){ wants_device, query };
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

/* Chooses the hardware that has had this name, or all for NULL. Returns whether there is any. */
static bool choose_named(history *h, const device_runs *all, const char *word)
{
    bool found = false;

    ASSAY_EACH_VALUE (entry, *all) {
        if (!word || is_named(entry->device, word)) {
            ASSAY_MAP_ENSURE(&h->arena, h->chosen, entry->hardware);
            found = true;
        }
    }
    return found;
}

static int choose_hardware(history *h, const assay_db *db, assay_err *err)
{
    device_runs all = { 0 };

    ASSAY_EACH_VALUE (entry, db->device_runs) {
        if (entry->described || entry->results.count)
            ASSAY_APPEND(&h->arena, all, entry);
    }
    ASSAY_SORT(all, by_host);
    if (!h->query->devices.count && !choose_named(h, &all, NULL))
        return assay_fail_as(err, ASSAY_ERR_ABSENT,
                             "the runs hold no device; 'assay run' saves one that does");
    ASSAY_EACH_VALUE (word, h->query->devices) {
        if (!choose_named(h, &all, word))
            return assay_fail_as(
                err, ASSAY_ERR_ABSENT,
                "'%s' is no file, nor a device or host in the runs; 'assay history' lists those",
                word);
    }
    ASSAY_EACH_VALUE (entry, all) {
        hardware *chosen = ASSAY_MAP_FIND(h->chosen, entry->hardware);

        if (chosen)
            ASSAY_APPEND(&h->arena, chosen->runs, entry);
    }
    return 0;
}

/* A result of all ranks says nothing of its device, nor does one that failed by another's fault. */
static bool is_own(const assay_result *result, const assay_failures *failures)
{
    if (!result->status || result->status == ASSAY_STATUS_UNSUPPORTED || result->workload->total ||
        assay_result_is_cooperative(result) || assay_is_stand_in(result->device))
        return false;
    return result->status == ASSAY_STATUS_PASSED ||
           assay_attribution_includes(assay_attribute(failures, result), result->device);
}

static void collect_observations(history *h, const assay_db_run *run)
{
    assay_failures failures = { 0 };

    ASSAY_EACH_VALUE (record, run->body) {
        const assay_result *result = assay_as_result(record);

        if (result && result->status && assay_status_is_failure(result->status))
            assay_failures_add(&h->arena, &failures, result);
    }
    ASSAY_EACH_VALUE (record, run->body) {
        const assay_result *result = assay_as_result(record);
        const assay_device_run *source =
            result ? ASSAY_MAP_FIND(run->devices, result->device) : NULL;
        hardware *chosen = source ? ASSAY_MAP_FIND(h->chosen, source->hardware) : NULL;

        if (chosen && is_own(result, &failures) && wants_case(h->query, result->workload))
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

/* A link's case says how many directions it counts, and the index has no column for that. */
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
        size_t *number = ASSAY_MAP_ENSURE(arena, set.run_numbers[burn], entry->run->id);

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
        assay_config *before = ASSAY_MAP_ENSURE(scratch, latest, entry->device->backend);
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

/* Adds the series' record if it is to be shown, and raises the device's verdict to its own. */
static void add_series(history *h, assay_tracked *tracked, const assay_series_set *set,
                       const assay_observations *observations)
{
    const assay_observation *last = &observations->items[observations->count - 1];
    assay_arena *arena = &h->findings->arena, scratch = { 0 };
    assay_series series = ASSAY_BLANK(assay_series);

    series.device = tracked->device;
    series.device.id = last->result->device;
    series.device.backend = last->source->device->backend;
    series.workload = series_workload(last->result->workload);
    series.peer = last->result->peer;
    assay_series_judge(&scratch, &series, observations, h->query->threshold);
    if (series.verdict >= ASSAY_TREND_WORSE && assay_series_is_abandoned(set, observations))
        series.verdict = ASSAY_TREND_ABANDONED;
    else if (series.verdict > tracked->verdict)
        tracked->verdict = series.verdict;
    if (series.shifts.count || h->chosen.count <= MAX_IN_FULL)
        ASSAY_APPEND(arena, h->findings->records, assay_record_copy(arena, &series.base, 0));
    assay_arena_free(&scratch);
}

static void track(history *h, hardware *device)
{
    assay_tracked *tracked = ASSAY_ADD_FINDING(h->findings, assay_tracked);
    assay_arena scratch = { 0 };
    const assay_device_run *last;
    assay_series_set set;

    ASSAY_SORT(device->runs, by_start);
    set = group_into_series(&scratch, device);
    last = device->runs.items[device->runs.count - 1];
    tracked->device = assay_device_ref_of(last->device);
    tracked->runs = (int64_t)(set.run_numbers[false].count + set.run_numbers[true].count);
    tracked->first = device->runs.items[0]->run->started;
    tracked->last = last->run->started;
    tracked->verdict = ASSAY_TREND_UNDECIDED;
    add_config_changes(&h->findings->arena, &scratch, tracked, &device->runs);
    ASSAY_EACH_VALUE (observations, set.series)
        add_series(h, tracked, &set, observations);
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

static int track_all(history *h, const assay_db *db, assay_err *err)
{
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
        return assay_fail_as(err, ASSAY_ERR_ABSENT,
                             "the runs have no row of %s; without --case, 'assay history' lists "
                             "those that they have",
                             cases->items[cases->count == 2]);
    summarize(h->findings, h->chosen.count, h->query->threshold);
    return 0;
}

int assay_history(const assay_db *db, const assay_history_query *query, assay_findings *findings,
                  assay_err *err)
{
    history h = { .query = query, .findings = findings };
    int status = choose_hardware(&h, db, err) ? -1 : track_all(&h, db, err);

    assay_arena_free(&h.arena);
    return status;
}
