#include "analysis/history/history.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "analysis/history/changepoint.h"
#include "analysis/history/series.h"
#include "common/util.h"
#include "health/attribution.h"
#include "output/text/details.h"
#include "results/index.h"
#include "results/json.h"

enum {
    MIN_UUID_DIGITS = 4,
    MAX_IN_FULL = 16 /* devices; of more, only the series that changed are given */
};

/* From the best to the worst. A device has the worst of its series'. */
enum {
    UNDECIDED,
    STEADY,
    BETTER,
    WORSE,
    FAILING
};
static const char *const verdicts[] = { [UNDECIDED] = "undecided",
                                        [STEADY] = "steady",
                                        [BETTER] = "better",
                                        [WORSE] = "worse",
                                        [FAILING] = "failing" };

static size_t gravity(const json_t *record)
{
    size_t place = 0;

    while (!assay_record_is(record, "verdict", verdicts[place]))
        place++;
    return place;
}

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && strcasecmp(text + strlen(text) - strlen(end), end) == 0;
}

static bool is_named(const json_t *names, const char *word)
{
    const char *hardware = assay_record_text(names, "hardware"), *dash = strchr(hardware, '-');
    const char *digits =
        strncasecmp(word, hardware, 4) == 0 && dash == hardware + 3 ? word + 4 : word;
    const char *slash = strchr(hardware, '/');

    if (!strcasecmp(word, hardware) || !strcasecmp(word, assay_record_text(names, "device")) ||
        !strcasecmp(word, assay_record_text(names, "host")) ||
        (strchr(word, ':') && ends_with(assay_record_text(names, "pci"), word)))
        return true;
    if (slash)
        return !strcasecmp(word, slash + 1);
    return dash && strlen(digits) >= MIN_UUID_DIGITS &&
           !strncasecmp(digits, dash + 1, strlen(digits));
}

/* The hardware's IDs, as the keys of `chosen`. */
static int choose(const assay_history_query *inquiry, const json_t *all, json_t *chosen,
                  assay_err *err)
{
    const json_t *names;

    for (size_t i = 0; i < assay_max(inquiry->device_count, 1); i++) {
        const char *word = inquiry->device_count ? inquiry->devices[i] : NULL;
        bool found = false;

        ASSAY_JSON_EACH (names, all) {
            if (word && !is_named(names, word))
                continue;
            json_object_set_new(chosen, assay_record_text(names, "hardware"), json_true());
            found = true;
        }
        if (!found && word)
            return assay_fail_as(
                err, ASSAY_ERR_ABSENT,
                "'%s' is no file, nor a device or host in the runs; 'assay history' lists those",
                word);
        if (!found)
            return assay_fail_as(err, ASSAY_ERR_ABSENT,
                                 "the runs hold no device; 'assay run' saves one that does");
    }
    return 0;
}

static bool is_wanted(const json_t *row, const assay_history_query *inquiry)
{
    char *name = assay_prose_case(row);
    bool wanted = !inquiry->case_count;

    for (size_t i = 0; i < inquiry->case_count && !wanted; i++)
        wanted = !fnmatch(inquiry->cases[i], name, FNM_CASEFOLD) ||
                 !fnmatch(inquiry->cases[i], assay_record_text(row, "benchmark"), FNM_CASEFOLD);
    free(name);
    return wanted;
}

/* By run, the tally of its failures. */
static json_t *tally_runs(const json_t *failures)
{
    json_t *tallies = json_object();
    const json_t *row;

    ASSAY_JSON_EACH (row, failures)
        assay_failure_tally(assay_json_member(tallies, assay_record_text(row, "run"), json_object),
                            assay_failure_of(row));
    return tallies;
}

/* Not so a row of all ranks, nor one that failed by another device's fault. */
static bool is_own(const json_t *row, const json_t *tallies)
{
    const json_t *tally = json_object_get(tallies, assay_record_text(row, "run"));
    assay_failure failure = assay_failure_of(row);

    return !failure.joint && !assay_is_stand_in(failure.device) &&
           (assay_row_outcome_of(row) != ASSAY_ROW_FAILED ||
            assay_culprits_have(assay_failure_culprits(tally, failure), failure.device));
}

/*
 * By back end and work, the rows in order. Of ranks that shared the device, a run's first stands
 * for all.
 */
static json_t *sort_rows(const json_t *rows, const assay_history_query *inquiry,
                         const json_t *tallies)
{
    json_t *series = json_object(), *row;

    ASSAY_JSON_EACH (row, rows) {
        json_t *work = json_object(), *own;
        char *key;

        if (assay_record_number(row, "shared_by") <= 1)
            json_object_del(row, "shared_by");
        json_object_del(row, "total");
        ASSAY_COPY_KEYS(work, row, "backend", "benchmark", "case", "revision", "params", "unit",
                        "peer", "shared_by");
        key = json_dumps(work, JSON_COMPACT | JSON_SORT_KEYS);
        own = is_own(row, tallies) && is_wanted(row, inquiry)
                  ? assay_json_member(series, key, json_array)
                  : NULL;
        if (own &&
            !(assay_record_is(row, "status", "passed") &&
              json_equal(json_object_get(row, "run"),
                         json_object_get(json_array_get(own, json_array_size(own) - 1), "run"))))
            json_array_append(own, row);
        free(key);
        json_decref(work);
    }
    return series;
}

/* Leaves out what `told` has: by trait, the difference that was last reported of any back end. */
static void drop_repeats(json_t *differences, json_t *told)
{
    for (size_t i = json_array_size(differences); i-- > 0;) {
        json_t *difference = json_array_get(differences, i);
        const char *what = assay_record_text(difference, "what");

        if (json_equal(difference, json_object_get(told, what)))
            json_array_remove(differences, i);
        else
            json_object_set(told, what, difference);
    }
}

/* By back end and then by run, the visits. `events` gets each that differs from the one before. */
static json_t *sort_visits(const json_t *visits, json_t *events)
{
    json_t *sorted = json_object(), *latest = json_object(), *told = json_object(), *visit;

    ASSAY_JSON_EACH (visit, visits) {
        const char *backend = assay_record_text(visit, "backend"),
                   *run = assay_record_text(visit, "run");
        json_t *differences = assay_visit_differences(json_object_get(latest, backend), visit);

        drop_repeats(differences, told);
        if (json_array_size(differences))
            json_array_append_new(
                events, json_pack("{ss ss sO}", "time", assay_record_text(visit, "started"),
                                  "measured_in", run, "differences", differences));
        json_decref(differences);
        json_object_set(latest, backend, visit);
        json_object_set(assay_json_member(sorted, backend, json_object), run, visit);
    }
    json_decref(told);
    json_decref(latest);
    return sorted;
}

static json_t *add_tracked(assay_findings_list *list, const json_t *visits)
{
    const json_t *last = json_array_get(visits, json_array_size(visits) - 1), *visit;
    json_t *device = assay_device_told(last), *runs = json_object(), *record;

    json_object_update_missing(device, json_object_get(last, "described"));
    record = assay_json_finding(list, "tracked", device, NULL);
    ASSAY_JSON_EACH (visit, visits)
        json_object_set_new(runs, assay_record_text(visit, "run"), json_true());
    json_object_set_new(record, "runs", json_integer((json_int_t)json_object_size(runs)));
    assay_record_set_text(record, "first", assay_record_text(json_array_get(visits, 0), "started"));
    assay_record_set_text(record, "last", assay_record_text(last, "started"));
    json_decref(runs);
    json_decref(device);
    return record;
}

/* Returns how many series the device has. */
static size_t follow(const assay_history_query *inquiry, const json_t *visits, const json_t *rows,
                     const json_t *tallies, bool in_full, assay_findings_list *list)
{
    json_t *tracked = add_tracked(list, visits), *series = sort_rows(rows, inquiry, tallies), *own;
    json_t *sorted = sort_visits(visits, assay_json_member(tracked, "events", json_array));
    size_t worst = 0, count = json_object_size(series);

    ASSAY_JSON_EACH_VALUE (own, series) {
        const json_t *last = json_array_get(own, json_array_size(own) - 1);
        json_t *record = assay_json_finding(list, "series", tracked, last);

        ASSAY_COPY_KEYS(record, last, "device", "backend");
        assay_record_set_text(record, "peer", assay_record_text(last, "peer"));
        assay_series_fill(record, own, json_object_get(sorted, assay_record_text(last, "backend")),
                          inquiry->threshold);
        if (gravity(record) >= WORSE && assay_series_is_abandoned(own, series, visits))
            assay_record_set_text(record, "verdict", "abandoned");
        else
            worst = assay_max(worst, gravity(record));
        if (!in_full && !json_array_size(json_object_get(record, "shifts")))
            json_array_remove(list->records, json_array_size(list->records) - 1);
    }
    assay_finding_judge(list, tracked, verdicts[worst]);
    json_decref(sorted);
    json_decref(series);
    return count;
}

static void sum_up(assay_findings_list *list, size_t devices, double threshold)
{
    size_t bad = assay_findings_count(list, "worse") + assay_findings_count(list, "failing");
    size_t judged = devices - assay_findings_count(list, "undecided");

    assay_record_set_text(list->summary, "verdict", bad ? "worse" : judged ? "pass" : "undecided");
    if (bad)
        assay_set_sentence(list->summary, "text",
                           "%zu of %zu device%s %s slower than before, or failing.", bad, devices,
                           assay_plural(devices), bad == 1 ? "is" : "are");
    else if (judged)
        assay_set_sentence(list->summary, "text",
                           "No device has become slower; %zu of %zu could be judged.", judged,
                           devices);
    else
        assay_set_sentence(list->summary, "text",
                           "Too few runs to tell: it takes %d of a case, with the same parameters.",
                           ASSAY_TREND_LEAST_RUNS);
    assay_record_set_number(list->summary, "threshold", threshold);
    assay_findings_method(list,
                          "A case's medians are fitted with levels and slopes, each of which must "
                          "earn its place against the noise between runs. A level takes %d runs; "
                          "fewer are odd runs, unless they are the latest.",
                          ASSAY_TREND_LEVEL_RUNS);
    assay_findings_method(
        list,
        "Changes under %g%% are left out. What else changed at that time need not be the cause.",
        100 * threshold);
    if (devices > MAX_IN_FULL)
        assay_findings_method(list,
                              "With over %d devices, only the cases that changed are given; name a "
                              "device to see all of its own.",
                              MAX_IN_FULL);
}

static int follow_all(assay_index *index, const assay_history_query *inquiry, json_t *chosen,
                      assay_findings_list *list, assay_err *err)
{
    json_t *failures = assay_index_failures(index, err), *tallies = tally_runs(failures), *unused;
    int status = failures ? 0 : -1;
    const char *hardware;
    size_t series = 0;

    json_decref(failures);
    json_object_foreach (chosen, hardware, unused) {
        json_t *visits = status ? NULL : assay_index_visits(index, hardware, err);
        json_t *rows = visits ? assay_index_results(index, hardware, err) : NULL;

        if (rows)
            series += follow(inquiry, visits, rows, tallies,
                             json_object_size(chosen) <= MAX_IN_FULL, list);
        else
            status = -1;
        json_decref(visits);
        json_decref(rows);
    }
    json_decref(tallies);
    /* A name for one case is given as that case, since Triad is SHOC's and not memory/triad. */
    if (!status && !series && inquiry->case_count)
        return assay_fail_as(err, ASSAY_ERR_ABSENT,
                             "the runs have no row of %s; without --case, 'assay history' lists "
                             "those that they have",
                             inquiry->cases[inquiry->case_count == 2]);
    sum_up(list, json_object_size(chosen), inquiry->threshold);
    return status;
}

int assay_history(const assay_history_query *inquiry, assay_findings_list *list, assay_err *err)
{
    json_t *names = NULL, *chosen = json_object();
    assay_index *index;
    int status = inquiry->path_count
                     ? assay_index_open_files(inquiry->paths, inquiry->path_count, &index, err)
                     : assay_index_open_saved(&index, err);

    if (!status)
        names = assay_index_names(index, err);
    status = !names || choose(inquiry, names, chosen, err)
                 ? -1
                 : follow_all(index, inquiry, chosen, list, err);
    json_decref(chosen);
    json_decref(names);
    assay_index_close(index);
    return status;
}
