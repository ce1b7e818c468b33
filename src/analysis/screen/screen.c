/* Runs the parts of a screening, and says of each device and of the fleet what the alerts imply. */
#include "analysis/screen/screen.h"

#include <math.h>

#include "analysis/screen/outliers.h"
#include "analysis/screen/private.h"
#include "common/util.h"
#include "results/describe.h"

/* The findings of an earlier screening may lie among the result files, and are no evidence. */
static void judge_measurements(assay_screening *s)
{
    assay_db *measured = assay_arena_copy(&s->scratch, s->db, sizeof *s->db);

    measured->runs.count = measured->runs.capacity = 0;
    ASSAY_EACH_VALUE (run, s->db->runs) {
        if (!run->head->analysis)
            ASSAY_APPEND(&s->scratch, measured->runs, run);
    }
    assay_judge(&s->findings->judgement, &(const assay_db *){ measured }, 1);
}

static bool has_threshold(const assay_screened_device *device)
{
    ASSAY_EACH_VALUE (result, device->results) {
        if (result->threshold > 0)
            return true;
    }
    return false;
}

/* One back end is enough. A CPU beside GPUs was not asked about. */
static void find_unjudged(assay_screening *s)
{
    assay_tally settled = { 0 };
    bool has_gpus = false, any_judged = false;

    ASSAY_EACH_VALUE (device, s->devices) {
        has_gpus |= assay_is_gpu(device->record);
        any_judged |= device->judged;
        if (device->judged || !assay_is_present(device))
            assay_tally_add(&s->scratch, &settled, assay_device_on_host(device->record));
        ASSAY_EACH (graded, device->issues) {
            if (graded->severity != ASSAY_SEVERITY_WARN)
                assay_tally_add(&s->scratch, &settled, assay_device_on_host(device->record));
        }
    }
    if (!any_judged) {
        assay_raise(&s->findings->judgement, (assay_subject){ .rule = ASSAY_RULE_NOT_JUDGED },
                    "no device could be compared: that takes %d of one model, or --require",
                    ASSAY_MIN_COHORT);
        return;
    }
    ASSAY_EACH_VALUE (device, s->devices) {
        if (has_gpus == assay_is_gpu(device->record) &&
            assay_tally_add(&s->scratch, &settled, assay_device_on_host(device->record)) == 1)
            assay_screen_add(
                s,
                (assay_subject){ ASSAY_RULE_NOT_JUDGED, device->latest,
                                 .severity = has_threshold(device) ? ASSAY_SEVERITY_WARN : 0 },
                "it could not be compared: under %d devices of its model, %s, did the same work",
                ASSAY_MIN_COHORT, device->record->name);
    }
    assay_screen_raise_pending(s);
}

/* A failure outranks any shortfall, and that a missing result, and that a mere difference. */
static double weight(const assay_issue *issue)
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

static int compare_weights(const assay_graded_issue *a, const assay_graded_issue *b)
{
    if (a->severity != b->severity)
        return a->severity < b->severity ? -1 : 1;
    return (weight(&a->issue) < weight(&b->issue)) - (weight(&a->issue) > weight(&b->issue));
}

static int worst_issue_first(const void *left, const void *right)
{
    const assay_graded_issue *a = left, *b = right;
    int order = compare_weights(a, b);

    return order ? order : strcmp(a->issue.text, b->issue.text);
}

static int worst_device_first(const void *left, const void *right)
{
    const assay_screened_device *a = *(assay_screened_device *const *)left;
    const assay_screened_device *b = *(assay_screened_device *const *)right;
    int order = a->issues.count && b->issues.count
                    ? compare_weights(a->issues.items, b->issues.items)
                    : !a->issues.count - !b->issues.count;

    return order ? order : strcmp(a->record->id, b->record->id);
}

/* The issues must be sorted. A device without any counts as one that only warns. */
static assay_severity severity_of(const assay_screened_device *device)
{
    return device->issues.count ? device->issues.items->severity : ASSAY_SEVERITY_WARN;
}

/* A GPU that has failed through one back end is clear through none. The worst must come first. */
static void share_failures(assay_screening *s)
{
    ASSAY_MAP(const assay_screened_device *) failed = { 0 };

    ASSAY_EACH_VALUE (device, s->devices) {
        const assay_screened_device **first =
            ASSAY_MAP_ENSURE(&s->scratch, failed, device->latest->hardware);

        if (!*first && severity_of(device) == ASSAY_SEVERITY_FAIL)
            *first = device;
        if (*first && severity_of(device) != ASSAY_SEVERITY_FAIL) {
            ASSAY_APPEND(&s->scratch, device->issues, (*first)->issues.items[0]);
            ASSAY_SORT(device->issues, worst_issue_first);
        }
    }
}

static assay_screened_verdict verdict_of(const assay_screening *s,
                                         const assay_screened_device *device)
{
    if (severity_of(device) == ASSAY_SEVERITY_FAIL)
        return ASSAY_SCREENED_SUSPECT;
    return device->judged && assay_is_present(device) &&
                   severity_of(device) == ASSAY_SEVERITY_WARN &&
                   !assay_tally_count(&s->doubtful_hosts, device->record->host)
               ? ASSAY_SCREENED_CLEAR
               : ASSAY_SCREENED_UNJUDGED;
}

/* Names the worst issue, and a difference of configuration, which may be the reason for it. */
static const char *describe_issues(const assay_issues *issues)
{
    size_t others = issues->count - 1;
    assay_string text = { 0 };

    assay_string_add(&text, "%s", issues->items->text);
    for (size_t i = 1; i < issues->count && others == issues->count - 1; i++) {
        if (issues->items[i].kind == ASSAY_ISSUE_DIFFERS) {
            assay_string_add(&text, "; %s", issues->items[i].text);
            others--;
        }
    }
    if (others)
        assay_string_add(&text, "; and %zu more", others);
    return assay_string_finish(&text);
}

static void add_screened(const assay_screening *s, const assay_screened_device *device)
{
    assay_findings *findings = s->findings;
    assay_screened *screened = ASSAY_ADD_FINDING(findings, assay_screened);

    screened->device = assay_device_ref_of(device->record);
    screened->verdict = verdict_of(s, device);
    screened->fault = screened->verdict == ASSAY_SCREENED_SUSPECT;
    assay_findings_add_verdict(findings, assay_screened_words[screened->verdict]);
    screened->measured_in = device->latest->run->id;
    screened->time = device->latest->run->started;
    screened->results = (int64_t)device->result_count;
    screened->shortfall = device->shortfall;
    if (!device->issues.count)
        return;
    screened->serial = device->record->serial;
    screened->firmware = device->record->firmware;
    screened->driver = device->record->driver;
    screened->link = device->record->link;
    ASSAY_EACH (graded, device->issues)
        ASSAY_APPEND(&findings->arena, screened->issues, graded->issue);
    screened->cause = describe_issues(&screened->issues);
}

static size_t count_other_faults(const assay_findings *findings)
{
    size_t count = 0;

    ASSAY_EACH_VALUE (record, findings->records)
        count += assay_as_notice(record) && assay_as_notice(record)->fault;
    return count;
}

/* The sentence counts GPUs and CPUs, however many back ends reach each. */
static void summarize(assay_screening *s)
{
    assay_findings *findings = s->findings;
    assay_tally all = { 0 }, failed = { 0 }, clear = { 0 };
    size_t others = count_other_faults(findings);
    assay_string text = { 0 };

    ASSAY_EACH_VALUE (device, s->devices) {
        const char *name = assay_device_on_host(device->record);
        assay_screened_verdict verdict = verdict_of(s, device);

        assay_tally_add(&s->scratch, &all, name);
        if (verdict != ASSAY_SCREENED_UNJUDGED)
            assay_tally_add(&s->scratch, verdict == ASSAY_SCREENED_CLEAR ? &clear : &failed, name);
    }
    if (failed.count)
        assay_string_add(&text, "%zu of %zu device%s %s suspect%s.", failed.count, all.count,
                         assay_plural(all.count), failed.count == 1 ? "is" : "are",
                         others ? ", and there are other faults" : "");
    else if (others)
        assay_string_add(&text, "No device is suspect, but the fleet has %zu other fault%s.",
                         others, assay_plural(others));
    else
        assay_string_add(&text, "No device is suspect; %zu of %zu could be judged.", clear.count,
                         all.count);
    if (s->devices.count > all.count)
        assay_string_add(&text, " Below, a device counts once for each back end.");
    findings->summary.text = assay_string_finish(&text);
    findings->summary.threshold = s->threshold;
}

static void describe_method(assay_findings *findings, size_t superseded, double threshold)
{
    assay_findings_add_method(
        findings,
        "Each device is judged by its latest run of each case (%zu earlier one%s left out), "
        "against those of the same model, back end, case and parameters. So is each link, each "
        "host's own collective, and each round of a burn.",
        superseded, superseded == 1 ? " is" : "s are");
    assay_findings_add_method(findings,
                              "It is slow if one case is below their median by %g%% and by 4 to 7 "
                              "robust standard deviations; or if several are below it by %g%%, and "
                              "together stand out among the other devices' worst cases.",
                              100 * threshold, 100 * ASSAY_SEVERAL_SHARE * threshold);
    assay_findings_add_method(
        findings, "With the default threshold and 1%% of noise, under 1%% of healthy fleets raise "
                  "any alarm. A fault that most devices share is found by each result's own "
                  "threshold, or by a requirement.");
}

void assay_screen(const assay_db *db, const assay_requirements *requirements, double threshold,
                  assay_findings *findings)
{
    assay_screening s = { db, &findings->judgement.timeline, threshold, .findings = findings };

    findings->judgement.policy.uniform = requirements->uniform;
    judge_measurements(&s);
    assay_screen_find_current(&s);
    assay_screen_excuse_required(&s, requirements);
    assay_screen_take_alerts(&s);
    assay_screen_models(&s);
    assay_screen_digests(&s);
    assay_screen_links(&s);
    assay_screen_rails(&s);
    assay_screen_requirements(&s, requirements);
    assay_screen_raise_pending(&s);
    find_unjudged(&s);
    ASSAY_EACH_VALUE (device, s.devices)
        ASSAY_SORT(device->issues, worst_issue_first);
    ASSAY_SORT(s.devices, worst_device_first);
    share_failures(&s);
    ASSAY_SORT(s.devices, worst_device_first);
    ASSAY_EACH_VALUE (device, s.devices)
        add_screened(&s, device);
    ASSAY_EACH_VALUE (cohort, s.cohorts)
        ASSAY_APPEND(&findings->arena, findings->records, &cohort->base);
    summarize(&s);
    describe_method(findings, s.superseded, threshold);
    assay_arena_free(&s.scratch);
}
