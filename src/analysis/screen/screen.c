#include "analysis/screen/screen.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/screen/outliers.h"
#include "analysis/screen/private.h"
#include "common/text.h"
#include "common/util.h"
#include "output/text/details.h"
#include "results/json.h"

json_t *assay_json_flaw(assay_subject *subject, const char *kind, const json_t *work)
{
    json_t *flaw = json_pack("{ss}", "kind", kind);

    if (!subject->flaws)
        subject->flaws = json_array();
    assay_set_about_case(flaw, work);
    json_array_append_new(subject->flaws, flaw);
    return flaw;
}

/* " on 2026-01-31" for what is not of the device's latest run, and else nothing. */
static assay_label day_of(const char *earlier)
{
    assay_label label = { "" };

    if (earlier && *earlier)
        assay_print_to(label.text, sizeof label.text, " on %.10s", earlier);
    return label;
}

json_t *assay_flaw_slow(assay_subject *subject, const char *kind, const json_t *work,
                        const assay_mark *mark, double expected, const char *what, const char *hint)
{
    double shortfall = 1 - assay_json_speed(work, mark->median) / assay_json_speed(work, expected);
    /* That the run found no cause is no news beside one that its peers show. */
    const char *own = *hint && strstr(mark->cause, "no cause was found") ? "" : mark->cause;
    char *cause = assay_format("%s%s%s", own, *own && *hint ? "; " : "", hint);
    json_t *flaw = assay_json_flaw(subject, kind, work);
    char *name = assay_prose_case(work);

    subject->shortfall = fmax(subject->shortfall, shortfall);
    assay_record_set_number(flaw, "median", mark->median);
    assay_record_set_number(flaw, "expected", expected);
    assay_record_set_number(flaw, "shortfall", shortfall);
    assay_record_set_text(flaw, "peer", mark->peer);
    assay_record_set_text(flaw, "cause", cause);
    assay_set_sentence(flaw, "text", "%s%s%s %s %.1f%% slow%s: %s against %s %s %s%s%s", name,
                       *mark->peer ? " with " : "", mark->peer, mark->earlier ? "was" : "is",
                       100 * shortfall, day_of(mark->earlier).text,
                       assay_prose_figure(mark->median).text, what,
                       assay_prose_figure(expected).text, assay_record_text(work, "unit"),
                       *cause ? "; " : "", cause);
    free(cause);
    free(name);
    return flaw;
}

static int by_work_and_rate(const void *left, const void *right)
{
    const assay_mark *a = left, *b = right;

    if (a->work != b->work)
        return a->work < b->work ? -1 : 1;
    if (a->outcome != b->outcome)
        return a->outcome < b->outcome ? -1 : 1;
    return (a->median > b->median) - (a->median < b->median);
}

const assay_mark *assay_rows_end(const assay_visit *visit, const assay_mark *first)
{
    const assay_mark *end = first;

    while (end < visit->marks + visit->count && end->work == first->work)
        end++;
    return end;
}

const assay_mark *assay_rows_middle(const json_t *work, const assay_mark *first,
                                    const assay_mark *end)
{
    size_t passed = 0;

    while (first + passed < end && first[passed].outcome == ASSAY_ROW_PASSED)
        passed++;
    return passed ? first + (passed - assay_record_is(work, "better", "lower")) / 2 : NULL;
}

/* Moves the rows that stand into the way's latest visit. Returns how many visits have none. */
static size_t gather_rows(const assay_ledger *ledger, const json_t *way, assay_subject *subject)
{
    assay_visit gathered = { 0 };
    size_t spent = 0;

    subject->visit = assay_ledger_visit(ledger, way, 0);
    subject->ordinary = assay_ledger_ordinary(ledger, way);
    for (size_t age = 0; age < json_array_size(way); age++) {
        assay_visit *visit = assay_ledger_visit(ledger, way, age);
        size_t before = gathered.count;

        for (size_t i = 0; i < visit->count; i++) {
            if (strncmp(visit->started, subject->ordinary->started, strlen("2026-01-31")) != 0)
                visit->marks[i].earlier = visit->started;
            if (!visit->marks[i].superseded)
                assay_visit_add(&gathered, visit->marks[i]);
        }
        spent += age && gathered.count == before;
        free(visit->marks);
        visit->marks = NULL;
        visit->count = 0;
    }
    if (gathered.count)
        qsort(gathered.marks, gathered.count, sizeof *gathered.marks, by_work_and_rate);
    subject->visit->marks = gathered.marks;
    subject->visit->count = gathered.count;
    return spent;
}

/* `listed` has the faults so far of each card, which may have them through several back ends. */
static void find_unhealthy(const assay_ledger *ledger, const json_t *way, assay_subject *subject,
                           json_t *listed)
{
    for (size_t age = 0; age < json_array_size(way); age++) {
        const assay_visit *visit = assay_ledger_visit(ledger, way, age);
        const json_t *unused;
        const char *text;

        json_object_foreach (visit->faults, text, unused) {
            json_t *known = assay_json_member(listed, visit->hardware, json_object), *flaw;

            if (json_object_get(known, text))
                continue;
            assay_count_up(known, text);
            flaw = assay_json_flaw(subject, "failed", NULL);
            assay_record_set_text(flaw, "what", "health");
            assay_set_sentence(flaw, "text", "its health check failed%s: %s",
                               day_of(visit == subject->ordinary ? NULL : visit->started).text,
                               text);
        }
    }
}

/* A failure of all ranks that names none of them is not that of rank 0, which wrote it. */
static void find_failed(const assay_ledger *ledger, assay_subject *subject,
                        assay_findings_list *notices)
{
    for (size_t i = 0; i < subject->visit->count; i++) {
        const assay_mark *mark = &subject->visit->marks[i];
        const json_t *work = assay_ledger_work(ledger, mark);
        json_t *flaw;
        char *name;

        if (mark->outcome != ASSAY_ROW_FAILED || mark->blameless)
            continue;
        name = assay_prose_case(work);
        if (mark->joint && !*mark->culprit) {
            assay_add_notice(notices, "run", "", true, "%s failed on all ranks together%s (%s): %s",
                             name, day_of(mark->earlier).text, mark->status, mark->reason);
        } else {
            flaw = assay_json_flaw(subject, "failed", work);
            assay_record_set_text(flaw, "peer", mark->peer);
            assay_set_sentence(flaw, "text", "%s%s%s failed%s (%s)%s%s", name,
                               *mark->peer ? " with " : "", mark->peer, day_of(mark->earlier).text,
                               mark->status, *mark->reason ? ": " : "", mark->reason);
        }
        free(name);
    }
}

/* A card that is gone keeps what it did wrong, but has no part in what the others did since. */
static void excuse_absent(assay_subject *subject)
{
    for (size_t i = json_array_size(subject->flaws); i-- > 0;) {
        const json_t *flaw = json_array_get(subject->flaws, i);

        if (assay_record_is(flaw, "kind", "missing") || assay_record_is(flaw, "kind", "differs"))
            json_array_remove(subject->flaws, i);
    }
    if (!json_array_size(subject->flaws)) {
        json_decref(subject->flaws);
        subject->flaws = NULL;
    }
    subject->judged = false;
}

/* A fault that most devices share makes none stand out, though their own runs have told of it. */
static void notice_slow_alike(const assay_ledger *ledger, const assay_subject *subjects,
                              size_t count, assay_findings_list *notices)
{
    const assay_mark *example = NULL;
    size_t devices = 0;
    char *name;

    for (size_t i = 0; i < count; i++) {
        const assay_visit *visit = subjects[i].visit;

        if (subjects[i].flaws || visit->fate != ASSAY_PRESENCE_PRESENT)
            continue;
        for (size_t k = 0; k < visit->count; k++) {
            if (*visit->marks[k].cause) {
                example = &visit->marks[k];
                devices++;
                break;
            }
        }
    }
    if (!example)
        return;
    name = assay_prose_case(assay_ledger_work(ledger, example));
    assay_add_notice(
        notices, "run", "", false,
        "%zu device%s not suspect, but slow against the hardware's limit, as in %s: %s; "
        "'assay show -q' lists such rows, and a floor in --require fails them",
        devices, devices == 1 ? " is" : "s are", name, example->cause);
    free(name);
}

/* `told` has the cards so far. */
static void notice_gone(const assay_visit *visit, json_t *told, assay_findings_list *notices)
{
    const char *host = assay_record_text(visit->device, "host");

    if (visit->fate == ASSAY_PRESENCE_PRESENT || json_object_get(told, visit->hardware))
        return;
    assay_count_up(told, visit->hardware);
    assay_add_notice(notices, "absent", host, visit->fate == ASSAY_PRESENCE_ABSENT,
                     visit->fate == ASSAY_PRESENCE_REPLACED
                         ? "%s has replaced %s, which is left out"
                         : "%s has lost %s: a later run there would have measured it, and did not",
                     host, visit->hardware);
}

static int compare_texts(const assay_subject *a, const assay_subject *b, const char *key)
{
    return strcmp(assay_record_text(a->visit->device, key),
                  assay_record_text(b->visit->device, key));
}

static int compare_models(const assay_subject *a, const assay_subject *b)
{
    int order = compare_texts(a, b, "name");

    return order ? order : compare_texts(a, b, "backend");
}

static int by_model(const void *left, const void *right)
{
    const assay_subject *a = *(assay_subject *const *)left, *b = *(assay_subject *const *)right;

    return compare_models(a, b) ? compare_models(a, b) : compare_texts(a, b, "device");
}

static void screen_models(const assay_ledger *ledger, assay_subject *subjects, size_t count,
                          double threshold, assay_findings_list *notices,
                          assay_findings_list *cohorts)
{
    assay_subject **sorted = assay_new(count, sizeof(assay_subject *));

    for (size_t i = 0; i < count; i++)
        sorted[i] = &subjects[i];
    qsort(sorted, count, sizeof(assay_subject *), by_model);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_models(sorted[first], sorted[end]) == 0)
            end++;
        assay_screen_peers(ledger, sorted + first, end - first, threshold, notices, cohorts);
    }
    free(sorted);
}

/* A failure outranks any shortfall, and that a missing row, and that a mere difference. */
static double gravity(const json_t *flaw)
{
    if (!flaw || assay_record_is(flaw, "kind", "differs"))
        return flaw ? -2 : -3;
    if (assay_record_is(flaw, "kind", "failed") || assay_record_is(flaw, "kind", "missing"))
        return assay_record_is(flaw, "kind", "failed") ? 2 : -1;
    return assay_record_number(flaw, "shortfall");
}

static int by_gravity(const void *left, const void *right)
{
    const json_t *a = *(json_t *const *)left, *b = *(json_t *const *)right;

    if (gravity(a) != gravity(b))
        return gravity(a) > gravity(b) ? -1 : 1;
    return strcmp(assay_record_text(a, "text"), assay_record_text(b, "text"));
}

static int worst_first(const void *left, const void *right)
{
    const assay_subject *a = left, *b = right;
    double one = gravity(json_array_get(a->flaws, 0)), other = gravity(json_array_get(b->flaws, 0));

    return one != other ? (one < other) - (one > other) : compare_texts(a, b, "device");
}

/* The worst flaw, and a different driver or link, which may be the reason for it. */
static void set_cause(json_t *record, const json_t *flaws)
{
    const json_t *last = json_array_get(flaws, json_array_size(flaws) - 1);
    bool hint = json_array_size(flaws) > 1 && assay_record_is(last, "kind", "differs");
    size_t others = json_array_size(flaws) - 1 - hint;
    char more[40] = "";

    if (others)
        assay_print_to(more, sizeof more, "; and %zu more flaw%s", others, assay_plural(others));
    assay_set_sentence(record, "cause", "%s%s%s%s",
                       assay_record_text(json_array_get(flaws, 0), "text"), hint ? "; " : "",
                       hint ? assay_record_text(last, "text") : "", more);
}

static void add_screened(assay_findings_list *list, const assay_subject *subject)
{
    const assay_visit *visit = subject->visit;
    json_t *record = assay_json_finding(list, "screened", visit->device, NULL);

    assay_finding_judge(list, record,
                        subject->flaws    ? "suspect"
                        : subject->judged ? "clear"
                                          : "unjudged");
    assay_record_set_text(record, "measured_in", assay_record_text(subject->ordinary->run, "run"));
    assay_record_set_text(record, "time", subject->ordinary->started);
    json_object_set_new(record, "rows", json_integer((json_int_t)visit->count));
    assay_record_set_number(record, "shortfall", subject->shortfall);
    if (!subject->flaws)
        return;
    assay_finding_blame(list, record);
    ASSAY_COPY_KEYS(record, visit->device, "serial", "firmware", "driver", "link");
    set_cause(record, subject->flaws);
    json_object_set_new(record, "flaws", subject->flaws);
}

/* Cards and CPUs, however many back ends reach each. */
typedef struct {
    size_t devices, suspects, judged;
} census;

static census take_census(const assay_subject *subjects, size_t count)
{
    json_t *all = json_object(), *suspects = json_object(), *judged = json_object();
    census c;

    for (size_t i = 0; i < count; i++) {
        char *key = assay_json_device_on_host(subjects[i].visit->device);

        assay_count_up(all, key);
        if (subjects[i].flaws || subjects[i].judged)
            assay_count_up(subjects[i].flaws ? suspects : judged, key);
        free(key);
    }
    c = (census){ json_object_size(all), json_object_size(suspects), json_object_size(judged) };
    json_decref(all);
    json_decref(suspects);
    json_decref(judged);
    return c;
}

static void sum_up(assay_findings_list *list, const assay_subject *subjects, size_t count,
                   size_t superseded, double threshold)
{
    census c = take_census(subjects, count);
    size_t devices = c.devices, suspects = c.suspects, clear = c.judged;
    size_t others = list->faults - assay_findings_count(list, "suspect");
    json_t *summary = list->summary;

    assay_record_set_text(summary, "verdict", list->faults ? "fail" : clear ? "pass" : "undecided");
    if (suspects)
        assay_set_sentence(summary, "text", "%zu of %zu device%s %s suspect%s.", suspects, devices,
                           assay_plural(devices), suspects == 1 ? "is" : "are",
                           others ? ", and there are other faults" : "");
    else if (others)
        assay_set_sentence(summary, "text",
                           "No device is suspect, but the fleet has %zu other fault%s.", others,
                           assay_plural(others));
    else if (clear)
        assay_set_sentence(summary, "text", "No device is suspect; %zu of %zu could be judged.",
                           clear, devices);
    else
        assay_set_sentence(summary, "text",
                           "No row failed, but there are too few peers to judge speed; give more "
                           "devices, or floors with --require.");
    if (count > devices)
        assay_set_sentence(summary, "text", "%s Below, a device counts once for each back end.",
                           assay_record_text(summary, "text"));
    assay_record_set_number(summary, "threshold", threshold);
    assay_findings_method(
        list,
        "Each device is judged by its latest run of each case (%zu earlier one%s left out), "
        "against those of the same model, back end, case and parameters.",
        superseded, superseded == 1 ? " is" : "s are");
    assay_findings_method(list,
                          "It is slow if one case is below their median by %g%% and by 4 to 7 "
                          "robust standard deviations; or if several are below it by %g%%, and "
                          "together stand out among the other devices' worst cases.",
                          100 * threshold, 100 * ASSAY_SEVERAL_SHARE * threshold);
    assay_findings_method(
        list, "With the default threshold and 1%% of noise, under 1%% of healthy fleets raise any "
              "alarm. A fault that most devices share is found only by a floor.");
}

void assay_screen(assay_ledger *ledger, const assay_requirements *contract, double threshold,
                  assay_findings_list *list)
{
    size_t count = 0, superseded = 0;
    assay_subject *subjects = assay_new(json_object_size(ledger->ways), sizeof *subjects);
    assay_findings_list cohorts = assay_findings_start();
    json_t *gone = json_object(), *faults = json_object();
    const json_t *way, *problem;

    ASSAY_JSON_EACH_VALUE (way, ledger->ways) {
        const assay_visit *visit = assay_ledger_visit(ledger, way, 0);

        notice_gone(visit, gone, list);
        if (visit->fate == ASSAY_PRESENCE_REPLACED)
            continue;
        superseded += gather_rows(ledger, way, &subjects[count]);
        find_unhealthy(ledger, way, &subjects[count], faults);
        find_failed(ledger, &subjects[count++], list);
    }
    screen_models(ledger, subjects, count, threshold, list, &cohorts);
    assay_screen_contract(ledger, subjects, count, contract, list);
    ASSAY_JSON_EACH (problem, ledger->problems)
        assay_problem_notice(list, problem, "", true);
    for (size_t i = 0; i < count; i++) {
        if (subjects[i].visit->fate == ASSAY_PRESENCE_ABSENT)
            excuse_absent(&subjects[i]);
        assay_json_sort(subjects[i].flaws, by_gravity);
    }
    qsort(subjects, count, sizeof *subjects, worst_first);
    notice_slow_alike(ledger, subjects, count, list);
    for (size_t i = 0; i < count; i++)
        add_screened(list, &subjects[i]);
    json_array_extend(list->records, cohorts.records);
    sum_up(list, subjects, count, superseded, threshold);
    json_decref(faults);
    json_decref(gone);
    assay_findings_free(&cohorts);
    free(subjects);
}
