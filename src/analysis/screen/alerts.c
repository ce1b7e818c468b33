/* Raises screen's own alerts, and repeats every alert as a device's issue or as a notice. */
#include <math.h>

#include "analysis/screen/private.h"
#include "common/util.h"
#include "results/describe.h"

#define DATE_LENGTH 10 /* of 2026-01-31 */

static double shortfall_of(const assay_workload *workload, double median, double expected)
{
    return 1 - assay_speed(workload, median) / assay_speed(workload, expected);
}

void assay_screen_add(assay_screening *s, assay_subject subject, const char *format, ...)
{
    assay_string text = { 0 };
    va_list args;

    va_start(args, format);
    text.text = assay_vformat(format, args);
    va_end(args);
    ASSAY_APPEND(
        &s->scratch, s->pending,
        (assay_pending_alert){ subject, assay_string_finish(&text), "", "", NAN, NAN, NAN });
}

assay_subject assay_subject_of_result(const assay_screening *s, assay_rule_id rule,
                                      const assay_result *result)
{
    const assay_db_run *run = ASSAY_MAP_FIND(s->db->runs, result->base.run);

    return (assay_subject){ rule, ASSAY_MAP_FIND(run->devices, result->device),
                            .workload = result->workload };
}

/* Returns " on 2026-01-31" if the subject's run is not of the day of its device's latest. */
static const char *earlier_date(const assay_screening *s, assay_subject subject)
{
    const assay_screened_device *device =
        subject.device ? assay_screened_device_of(s, subject.device->device->id) : NULL;
    const char *started = device ? subject.device->run->started : "";

    return *started && strncmp(started, device->latest->run->started, DATE_LENGTH) != 0
               ? assay_internf(" on %.*s", DATE_LENGTH, started)
               : "";
}

void assay_screen_add_shortfall(assay_screening *s, assay_subject subject, assay_shortfall slow)
{
    const assay_result *result = slow.result;
    const assay_workload *workload = result->workload;
    const char *date = earlier_date(s, subject), *hint = assay_intern(slow.hint);
    assay_pending_alert alert = { subject, .peer = assay_intern(slow.peer),
                                  .median = result->median, .expected = slow.expected,
                                  .shortfall =
                                      shortfall_of(workload, result->median, slow.expected) };
    assay_string cause = { 0 };

    /* That the run found no cause is no news beside one that the cohort shows. */
    assay_string_add(&cause, "%s",
                     *hint && result->cause_kind == ASSAY_CAUSE_NOT_FOUND ? "" : result->cause);
    assay_string_join(&cause, "; ", "%s", hint);
    alert.cause = assay_string_finish(&cause);
    alert.subject.workload = workload;
    alert.text = assay_internf("%s%s%s %s %.1f%% slow%s: %s against %s %s %s%s%s",
                               assay_describe_case(workload), *alert.peer ? " with " : "",
                               alert.peer, *date ? "was" : "is", 100 * alert.shortfall, date,
                               assay_describe_figure(result->median).text, slow.what,
                               assay_describe_figure(slow.expected).text, workload->unit,
                               *alert.cause ? "; " : "", alert.cause);
    ASSAY_APPEND(&s->scratch, s->pending, alert);
}

static assay_issue issue_of(const assay_alert *alert)
{
    assay_issue issue = ASSAY_BLANK(assay_issue);
    const char *usual = assay_values_find(&alert->evidence, "floor") ? "floor" : "expected";

    issue.kind = ASSAY_ISSUE_DIFFERS;
    issue.workload = alert->workload;
    issue.peer = alert->peer;
    issue.text = alert->text;
    if (assay_values_find(&alert->evidence, usual)) {
        issue.median = assay_values_number(&alert->evidence, "median");
        issue.expected = assay_values_number(&alert->evidence, usual);
        issue.shortfall = shortfall_of(alert->workload, issue.median, issue.expected);
    }
    switch (assay_rule_named(alert->code)) {
    case ASSAY_RULE_SLOW:
    case ASSAY_RULE_SLOW_UNCONFIRMED:
    case ASSAY_RULE_SLOW_SHARED:
    case ASSAY_RULE_OUTLIER:
    case ASSAY_RULE_SLOW_LINK:
        issue.kind = ASSAY_ISSUE_SLOW;
        break;
    case ASSAY_RULE_REQUIREMENT_UNMET:
        issue.kind = ASSAY_ISSUE_REQUIREMENT;
        break;
    case ASSAY_RULE_NOT_JUDGED:
    case ASSAY_RULE_BURN_COVERAGE:
        issue.kind = ASSAY_ISSUE_MISSING;
        break;
    case ASSAY_RULE_NARROW_LINK:
        issue.what = "link";
        break;
    case ASSAY_RULE_DRIVER_DIFFERS:
        issue.what = "driver";
        break;
    case ASSAY_RULE_NVLINK_DOWN:
    case ASSAY_RULE_FEWER_SMS:
    case ASSAY_RULE_LESS_MEMORY:
    case ASSAY_RULE_ECC_OFF:
    case ASSAY_RULE_VBIOS_DIFFERS:
    case ASSAY_RULE_POWER_LIMIT_DIFFERS:
    case ASSAY_RULE_CONFIG_DIFFERS:
        issue.what = alert->code;
        break;
    default:
        issue.kind = ASSAY_ISSUE_FAILED;
        issue.what = *alert->workload->name ? "" : "health";
    }
    return issue;
}

static assay_notice_kind notice_kind_of(const assay_alert *alert)
{
    switch (assay_rule_named(alert->code)) {
    case ASSAY_RULE_HOST_MISSING:
        return ASSAY_NOTICE_ABSENT;
    case ASSAY_RULE_DEVICE_MISSING:
        return *alert->device ? ASSAY_NOTICE_ABSENT : ASSAY_NOTICE_COUNT;
    case ASSAY_RULE_REQUIREMENT_UNMET:
    case ASSAY_RULE_NOT_JUDGED:
        return ASSAY_NOTICE_REQUIREMENT;
    default:
        return ASSAY_NOTICE_RUN;
    }
}

/* Returns the issue that the alert has become, or NULL if it is waived or about no device. */
static assay_issue *take_alert(assay_screening *s, const assay_alert *alert)
{
    assay_screened_device *device = assay_screened_device_of(s, alert->device);
    bool is_about_count = assay_rule_named(alert->code) == ASSAY_RULE_DEVICE_MISSING;
    assay_graded_issue *graded;

    if (assay_alert_is_waived(alert))
        return NULL;
    if (!device || is_about_count) {
        assay_findings_add_notice(s->findings, notice_kind_of(alert), alert->host,
                                  alert->severity == ASSAY_SEVERITY_FAIL, "%s%s%s", alert->device,
                                  *alert->device ? ": " : "", alert->text);
        if (alert->severity != ASSAY_SEVERITY_WARN && !is_about_count)
            assay_tally_add(&s->scratch, &s->doubtful_hosts, alert->host);
        return NULL;
    }
    graded = ASSAY_PUSH(&s->scratch, device->issues);
    *graded = (assay_graded_issue){ issue_of(alert), alert->severity };
    device->shortfall = fmax(device->shortfall, graded->issue.shortfall);
    return &graded->issue;
}

/* One alert stands for all of a device's wrong answers, but a vendor will ask for each. */
static void add_other_failures(assay_screening *s, const assay_alert *alert, assay_status status)
{
    assay_screened_device *device = assay_screened_device_of(s, alert->device);

    ASSAY_EACH_VALUE (result, device->results) {
        assay_graded_issue graded = { issue_of(alert), alert->severity };

        if (result->status != status || result->workload->name == alert->workload->name ||
            *result->culprit || result->blame > ASSAY_BLAME_DRIVER)
            continue;
        graded.issue.workload = result->workload;
        graded.issue.text = assay_internf("%s: %s", result->workload->name, result->reason);
        ASSAY_APPEND(&s->scratch, device->issues, graded);
    }
}

void assay_screen_take_alerts(assay_screening *s)
{
    ASSAY_EACH_VALUE (alert, s->findings->judgement.alerts) {
        assay_rule_id rule = assay_rule_named(alert->code);

        if (!take_alert(s, alert) || alert->count <= 1)
            continue;
        if (rule == ASSAY_RULE_WRONG_ANSWER)
            add_other_failures(s, alert, ASSAY_STATUS_WRONG);
        if (rule == ASSAY_RULE_DEVICE_ERROR) {
            add_other_failures(s, alert, ASSAY_STATUS_ERROR);
            add_other_failures(s, alert, ASSAY_STATUS_TIMEOUT);
        }
    }
}

static int greatest_shortfall_first(const void *left, const void *right)
{
    const assay_pending_alert *a = left, *b = right;
    double one = assay_real_or_zero(a->shortfall), other = assay_real_or_zero(b->shortfall);

    return one != other ? (one < other) - (one > other) : strverscmp(a->text, b->text);
}

/* Of one run's alerts that are merged, the first stands for all, so that must be the worst. */
void assay_screen_raise_pending(assay_screening *s)
{
    assay_judgement *judgement = &s->findings->judgement;

    ASSAY_SORT(s->pending, greatest_shortfall_first);
    ASSAY_EACH (pending, s->pending) {
        assay_alert *alert = assay_raise(judgement, pending->subject, "%s", pending->text);
        assay_issue *issue;

        assay_alert_add_evidence(judgement, alert, "median", pending->median);
        assay_alert_add_evidence(judgement, alert, "expected", pending->expected);
        issue = take_alert(s, alert);
        if (issue) {
            issue->cause = pending->cause;
            issue->peer = pending->peer;
        }
    }
    s->pending.count = 0;
}
