#include "analysis/screen/screen.h"

#include <math.h>

#include "analysis/screen/outliers.h"
#include "analysis/screen/private.h"
#include "common/util.h"
#include "results/describe.h"

#define DATE_LENGTH 10 /* of 2026-01-31 */

assay_issue *assay_add_issue(assay_screening *screening, assay_screened_device *device,
                             assay_issue_kind kind, const assay_workload *workload,
                             const char *text)
{
    assay_issue *issue = ASSAY_PUSH(&screening->findings->arena, device->issues);

    assay_fields_blank(&assay_issue_fields, issue);
    issue->kind = kind;
    issue->workload = workload ? workload : issue->workload;
    issue->text = text;
    return issue;
}

/* Returns when the result's run began, if not on the day of the device's latest; or else NULL. */
static const char *earlier_time(const assay_screened_device *device,
                                const assay_device_result *result)
{
    const char *started = device->state->runs.items[result->run]->run->started;
    const char *latest = device->state->latest_ordinary->run->started;

    return strncmp(started, latest, DATE_LENGTH) != 0 ? started : NULL;
}

/* Returns " on 2026-01-31", or "" without a time. */
static const char *on_date(const char *time)
{
    return time && *time ? assay_internf(" on %.*s", DATE_LENGTH, time) : "";
}

/* Returns the case's name, with the other end of a link. */
static const char *name_with_peer(const assay_device_result *result)
{
    const char *peer = assay_device_result_peer(result);

    return assay_internf("%s%s%s", result->record->workload->name, *peer ? " with " : "", peer);
}

void assay_add_slow_issue(assay_screening *screening, assay_screened_device *device,
                          assay_issue_kind kind, const assay_device_result *result, double expected,
                          const char *what, const char *hint)
{
    const assay_result *record = result->record;
    const assay_workload *workload = record->workload;
    assay_issue *issue = assay_add_issue(screening, device, kind, workload, "");
    const char *earlier = earlier_time(device, result);
    assay_string cause = { 0 };

    /* That the run found no cause is no news beside one that the cohort shows. */
    assay_string_add(&cause, "%s",
                     *hint && record->cause_kind == ASSAY_CAUSE_NOT_FOUND ? "" : record->cause);
    assay_string_join(&cause, "; ", "%s", hint);
    issue->cause = assay_string_finish(&cause);
    issue->median = record->median;
    issue->expected = expected;
    issue->shortfall = 1 - assay_speed(workload, record->median) / assay_speed(workload, expected);
    issue->peer = assay_device_result_peer(result);
    issue->text = assay_internf(
        "%s %s %.1f%% slow%s: %s against %s %s %s%s%s", name_with_peer(result),
        earlier ? "was" : "is", 100 * issue->shortfall, on_date(earlier),
        assay_describe_figure(record->median).text, what, assay_describe_figure(expected).text,
        workload->unit, *issue->cause ? "; " : "", issue->cause);
    device->shortfall = fmax(device->shortfall, issue->shortfall);
}

static int outcome_order(assay_status status)
{
    return status == ASSAY_STATUS_PASSED ? 0 : status == ASSAY_STATUS_UNSUPPORTED ? 1 : 2;
}

static int by_workload_and_rate(const void *left, const void *right)
{
    const assay_result *a = ((const assay_device_result *)left)->record;
    const assay_result *b = ((const assay_device_result *)right)->record;
    int order = outcome_order(a->status) - outcome_order(b->status);

    if (a->workload != b->workload)
        return a->workload->id < b->workload->id ? -1 : 1;
    return order ? order : (a->median > b->median) - (a->median < b->median);
}

bool assay_next_result_group(const assay_screened_device *device, assay_result_group *group)
{
    const assay_device_result *all = device->state->results.items;
    size_t first = group->items ? (size_t)(group->items - all) + group->count : 0;
    size_t left = device->state->results.count - first, passed = 0;
    const assay_workload *workload;

    if (!left)
        return false;
    workload = all[first].record->workload;
    *group = (assay_result_group){ .items = all + first };
    while (group->count < left && group->items[group->count].record->workload == workload)
        passed += group->items[group->count++].record->status == ASSAY_STATUS_PASSED;
    if (passed)
        group->median = group->items + (passed - (workload->better == ASSAY_BETTER_LOWER)) / 2;
    return true;
}

/* Drops the superseded results. Returns how many of the device's earlier runs are left with none.
 */
static size_t keep_current_results(assay_fleet_device *device)
{
    size_t kept = 0, earlier_runs = device->runs.count - 1, unused_runs = earlier_runs;
    assay_device_result *results = device->results.items;

    ASSAY_EACH (result, device->results) {
        if (result->superseded)
            continue;
        unused_runs -=
            result->run < earlier_runs && (!kept || results[kept - 1].run != result->run);
        results[kept++] = *result;
    }
    device->results.count = kept;
    ASSAY_SORT(device->results, by_workload_and_rate);
    return unused_runs;
}

/* `listed` has each GPU's faults so far, since it may have them through several back ends. */
static void find_health_faults(assay_screening *s, assay_screened_device *device,
                               assay_tally *listed)
{
    ASSAY_EACH (fault, device->state->faults) {
        const assay_device_run *entry = device->state->runs.items[fault->run];
        const char *earlier = entry == device->state->latest_ordinary ? NULL : entry->run->started;

        if (!ASSAY_MAP_ENSURE(&s->scratch, *listed, entry->hardware, fault->text)->count++)
            assay_add_issue(
                s, device, ASSAY_ISSUE_FAILED, NULL,
                assay_internf("its health check failed%s: %s", on_date(earlier), fault->text))
                ->what = "health";
    }
}

/* A failure of all ranks that names none of them is not that of rank 0, which wrote it. */
static void find_failures(assay_screening *s, assay_screened_device *device)
{
    ASSAY_EACH (result, device->state->results) {
        const assay_result *record = result->record;
        const char *status = assay_enum_word(assay_status_words, record->status), *date;

        if (!assay_device_result_is_fault(result))
            continue;
        date = on_date(earlier_time(device, result));
        if (assay_result_is_cooperative(record) && !*record->culprit)
            assay_findings_add_notice(s->findings, ASSAY_NOTICE_RUN, "", true,
                                      "%s failed on all ranks together%s (%s): %s",
                                      record->workload->name, date, status, record->reason);
        else
            assay_add_issue(s, device, ASSAY_ISSUE_FAILED, record->workload,
                            assay_internf("%s failed%s (%s)%s%s", name_with_peer(result), date,
                                          status, *record->reason ? ": " : "", record->reason))
                ->peer = assay_device_result_peer(result);
    }
}

static void notice_gone(assay_screening *s, const assay_fleet_device *device)
{
    const char *host = device->latest->device->host;
    bool lost = device->presence == ASSAY_PRESENCE_LOST;

    assay_findings_add_notice(
        s->findings, ASSAY_NOTICE_ABSENT, host, lost,
        lost ? "%s has lost %s: a later run there would have measured it, and did not"
             : "%s has replaced %s, which is left out",
        host, device->latest->hardware);
}

/* Lists the devices with their own failures. Returns how many of their runs are superseded. */
static size_t add_devices(assay_screening *s, assay_fleet *fleet)
{
    assay_tally gone = { 0 }, faults = { 0 };
    size_t superseded = 0;

    ASSAY_EACH_VALUE (state, fleet->devices) {
        assay_screened_device device = { .state = state, .record = state->latest->device };

        if (state->presence != ASSAY_PRESENCE_PRESENT &&
            assay_tally_add(&s->scratch, &gone, state->latest->hardware) == 1)
            notice_gone(s, state);
        if (state->presence == ASSAY_PRESENCE_REPLACED)
            continue;
        superseded += keep_current_results(state);
        find_health_faults(s, &device, &faults);
        find_failures(s, &device);
        ASSAY_APPEND(&s->scratch, s->devices, device);
    }
    return superseded;
}

/* A GPU that is lost keeps what it did wrong, but has no part in what the others did since. */
static void excuse_lost(assay_screened_device *device)
{
    size_t kept = 0;

    ASSAY_EACH (issue, device->issues) {
        if (issue->kind != ASSAY_ISSUE_MISSING && issue->kind != ASSAY_ISSUE_DIFFERS)
            device->issues.items[kept++] = *issue;
    }
    device->issues.count = kept;
    device->judged = false;
}

/* A fault that most devices share makes none stand out, though their own runs have reported it. */
static void notice_common_slowness(assay_screening *s)
{
    const assay_result *example = NULL;
    size_t count = 0;

    ASSAY_EACH (device, s->devices) {
        if (device->issues.count || device->state->presence != ASSAY_PRESENCE_PRESENT)
            continue;
        ASSAY_EACH (result, device->state->results) {
            if (*result->record->cause) {
                example = result->record;
                count++;
                break;
            }
        }
    }
    if (example)
        assay_findings_add_notice(
            s->findings, ASSAY_NOTICE_RUN, "", false,
            "%zu device%s not suspect, but slow against the hardware's limit, as in %s: %s; "
            "'assay show -q' lists such rows, and a floor in --require fails them",
            count, count == 1 ? " is" : "s are", example->workload->name, example->cause);
}

/* A failure outranks any shortfall, and that a missing result, and that a mere difference. */
static double severity(const assay_issue *issue)
{
    switch (issue->kind) {
    case ASSAY_ISSUE_FAILED:
        return 2;
    case ASSAY_ISSUE_MISSING:
        return -1;
    case ASSAY_ISSUE_DIFFERS:
        return -2;
    default:
        return isfinite(issue->shortfall) ? issue->shortfall : 0;
    }
}

static int worst_issue_first(const void *left, const void *right)
{
    const assay_issue *a = left, *b = right;

    if (severity(a) != severity(b))
        return severity(a) > severity(b) ? -1 : 1;
    return strcmp(a->text, b->text);
}

static int worst_device_first(const void *left, const void *right)
{
    const assay_screened_device *a = left, *b = right;
    double one = a->issues.count ? severity(a->issues.items) : -HUGE_VAL;
    double other = b->issues.count ? severity(b->issues.items) : -HUGE_VAL;

    return one != other ? (one < other) - (one > other) : strcmp(a->record->id, b->record->id);
}

/* Names the worst issue, and a different driver or link, which may be the reason for it. */
static const char *describe_issues(const assay_issues *issues)
{
    const assay_issue *last = &issues->items[issues->count - 1];
    bool hint = issues->count > 1 && last->kind == ASSAY_ISSUE_DIFFERS;
    size_t others = issues->count - 1 - hint;
    assay_string text = { 0 };

    assay_string_add(&text, "%s", issues->items->text);
    if (hint)
        assay_string_add(&text, "; %s", last->text);
    if (others)
        assay_string_add(&text, "; and %zu more flaw%s", others, assay_plural(others));
    return assay_string_finish(&text);
}

static void add_screened(assay_findings *findings, const assay_screened_device *device)
{
    assay_screened *screened = ASSAY_ADD_FINDING(findings, assay_screened);

    screened->device = assay_device_ref_of(device->record);
    screened->verdict = device->issues.count ? ASSAY_SCREENED_SUSPECT
                        : device->judged     ? ASSAY_SCREENED_CLEAR
                                             : ASSAY_SCREENED_UNJUDGED;
    assay_findings_add_verdict(findings, assay_screened_words[screened->verdict]);
    screened->measured_in = device->state->latest_ordinary->run->id;
    screened->time = device->state->latest_ordinary->run->started;
    screened->results = (int64_t)device->state->results.count;
    screened->shortfall = device->shortfall;
    if (!device->issues.count)
        return;
    screened->fault = true;
    findings->faults++;
    screened->serial = device->record->serial;
    screened->firmware = device->record->firmware;
    screened->driver = device->record->driver;
    screened->link = device->record->link;
    screened->cause = describe_issues(&device->issues);
    screened->issues = device->issues;
}

/* The headline counts GPUs and CPUs, however many back ends reach each. */
static void summarize(assay_screening *s)
{
    assay_findings *findings = s->findings;
    assay_tally all = { 0 }, failed = { 0 }, clear = { 0 };
    size_t others = findings->faults;
    assay_string text = { 0 };

    ASSAY_EACH (device, s->devices) {
        const char *name = assay_device_on_host(device->record);

        assay_tally_add(&s->scratch, &all, name);
        if (device->issues.count || device->judged)
            assay_tally_add(&s->scratch, device->issues.count ? &failed : &clear, name);
        others -= device->issues.count > 0;
    }
    if (failed.count)
        assay_string_add(&text, "%zu of %zu device%s %s suspect%s.", failed.count, all.count,
                         assay_plural(all.count), failed.count == 1 ? "is" : "are",
                         others ? ", and there are other faults" : "");
    else if (others)
        assay_string_add(&text, "No device is suspect, but the fleet has %zu other fault%s.",
                         others, assay_plural(others));
    else if (clear.count)
        assay_string_add(&text, "No device is suspect; %zu of %zu could be judged.", clear.count,
                         all.count);
    else
        assay_string_add(&text, "No row failed, but there are too few peers to judge speed; give "
                                "more devices, or floors with --require.");
    if (s->devices.count > all.count)
        assay_string_add(&text, " Below, a device counts once for each back end.");
    findings->summary.text = assay_string_finish(&text);
    findings->summary.threshold = s->threshold;
    findings->summary.verdict = findings->faults ? ASSAY_SUMMARY_FAIL
                                : clear.count    ? ASSAY_SUMMARY_PASS
                                                 : ASSAY_SUMMARY_UNDECIDED;
}

static void describe_method(assay_findings *findings, size_t superseded, double threshold)
{
    assay_findings_add_method(
        findings,
        "Each device is judged by its latest run of each case (%zu earlier one%s left out), "
        "against those of the same model, back end, case and parameters.",
        superseded, superseded == 1 ? " is" : "s are");
    assay_findings_add_method(findings,
                              "It is slow if one case is below their median by %g%% and by 4 to 7 "
                              "robust standard deviations; or if several are below it by %g%%, and "
                              "together stand out among the other devices' worst cases.",
                              100 * threshold, 100 * ASSAY_SEVERAL_SHARE * threshold);
    assay_findings_add_method(
        findings,
        "With the default threshold and 1%% of noise, under 1%% of healthy fleets raise any "
        "alarm. A fault that most devices share is found only by a floor.");
}

static void raise_issues(assay_judgement *judgement, const assay_screened_device *device)
{
    ASSAY_EACH (issue, device->issues) {
        assay_subject subject = { ASSAY_RULE_NOT_JUDGED, device->state->latest_ordinary,
                                  .peer = issue->peer, .workload = issue->workload };

        if (issue->kind == ASSAY_ISSUE_SLOW)
            subject.rule = *issue->peer ? ASSAY_RULE_SLOW_LINK : ASSAY_RULE_OUTLIER;
        else if (issue->kind == ASSAY_ISSUE_REQUIREMENT)
            subject.rule = ASSAY_RULE_REQUIREMENT_UNMET;
        else if (issue->kind != ASSAY_ISSUE_MISSING)
            continue;
        assay_raise(judgement, subject, "%s", issue->text);
    }
}

void assay_screen(assay_fleet *fleet, const assay_requirements *requirements, double threshold,
                  assay_findings *findings)
{
    assay_screening s = { .fleet = fleet, .threshold = threshold, .findings = findings };
    size_t superseded = add_devices(&s, fleet);
    bool judged = false;

    assay_judge(&findings->judgement, &(const assay_db *){ &fleet->db }, 1);
    assay_screen_cohorts(&s);
    assay_screen_requirements(&s, requirements);
    ASSAY_EACH (problem, fleet->open_problems)
        assay_problem_notice(findings, problem, "", true);
    ASSAY_EACH (device, s.devices) {
        if (device->state->presence == ASSAY_PRESENCE_LOST)
            excuse_lost(device);
        ASSAY_SORT(device->issues, worst_issue_first);
        raise_issues(&findings->judgement, device);
        judged |= device->judged;
    }
    if (!judged)
        assay_raise(&findings->judgement, (assay_subject){ .rule = ASSAY_RULE_NOT_JUDGED },
                    "there are too few devices of one model to judge speed");
    ASSAY_SORT(s.devices, worst_device_first);
    notice_common_slowness(&s);
    ASSAY_EACH (device, s.devices)
        add_screened(findings, device);
    ASSAY_EACH_VALUE (cohort, s.cohorts)
        ASSAY_APPEND(&findings->arena, findings->records, &cohort->base);
    summarize(&s);
    describe_method(findings, superseded, threshold);
    assay_arena_free(&s.scratch);
}
