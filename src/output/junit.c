/* JUnit's XML, for CI systems: a test for each group of alerts, each result, and each finding that
 * has a verdict. Only what the judge holds against the input is a failure or an error. */
#include <math.h>

#include "common/util.h"
#include "output/alerts.h"
#include "output/format.h"
#include "output/xml_escape.h"
#include "results/describe.h"

typedef enum {
    PASSED,
    FAILURE,
    ERROR,
    SKIPPED,
    OUTCOMES
} outcome;

/* The alerts that stand in the way of "Passed", by what they can make fail. */
typedef struct {
    assay_alert_index wrong, errors; /* results of those statuses */
    assay_alert_index any;           /* findings */
} blocking_alerts;

/* A suite's tests are added twice: first to count them, while `out` is NULL, then to write them. */
typedef struct {
    const char *name;
    const assay_printer *printer;
    const char *headline; /* only of the alerts' suite, which is written even if it is empty */
    const assay_db_run *run;
    const assay_device_run *device;
    FILE *out;
    size_t counts[OUTCOMES];
} suite;

typedef struct {
    const char *owner; /* "" for the suite */
    const char *name;  /* unless the workload has one */
    outcome outcome;
    const char *type, *text;
    const assay_workload *workload; /* may be NULL; the rest goes with it */
    int32_t rank;
    const char *peer;
} test;

static void write_test_name(FILE *out, const test *t)
{
    assay_string name = { 0 };

    assay_string_add(&name, "%s", t->workload && *t->workload->name ? t->workload->name : t->name);
    if (t->workload) {
        assay_string_join(&name, " ", "%s", assay_describe_workload(t->workload));
        assay_string_join(&name, " ", "%s",
                          assay_describe_placement(t->workload, t->rank, t->peer));
    }
    assay_markup_between(out, " name=\"", name.text, "\"");
    free(name.text);
}

static void add_test(suite *s, test t)
{
    static const char *const elements[] = {
        [FAILURE] = "failure", [ERROR] = "error", [SKIPPED] = "skipped"
    };

    if (!s->out) {
        s->counts[t.outcome]++;
        return;
    }
    assay_markup_between(s->out, "    <testcase classname=\"", *t.owner ? t.owner : s->name, "\"");
    write_test_name(s->out, &t);
    fputs(" time=\"0\">", s->out);
    if (t.outcome == PASSED) {
        assay_markup_between(s->out, "<system-out>", t.text, "</system-out>");
    } else {
        fprintf(s->out, "<%s", elements[t.outcome]);
        if (t.outcome != SKIPPED)
            assay_markup_between(s->out, " type=\"", t.type, "\"");
        assay_markup_between(s->out, " message=\"", t.text, "\"/>");
    }
    fputs("</testcase>\n", s->out);
}

static void write_suite(FILE *out, suite s, void (*add_tests)(suite *s))
{
    size_t tests;

    add_tests(&s);
    tests = s.counts[PASSED] + s.counts[FAILURE] + s.counts[ERROR] + s.counts[SKIPPED];
    if (!tests && !s.headline)
        return;
    assay_markup_between(out, "  <testsuite name=\"", s.name, "\"");
    fprintf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n", tests,
            s.counts[FAILURE], s.counts[ERROR], s.counts[SKIPPED]);
    if (s.headline)
        assay_markup_between(out, "    <properties><property name=\"verdict\" value=\"", s.headline,
                             "\"/></properties>\n");
    s.out = out;
    add_tests(&s);
    fputs("  </testsuite>\n", out);
}

static outcome outcome_of(assay_severity severity)
{
    if (severity == ASSAY_SEVERITY_WARN)
        return SKIPPED;
    return severity == ASSAY_SEVERITY_FAIL ? FAILURE : ERROR;
}

/* JUnit has no warnings. They are skipped tests, whose messages CI systems show. */
static void add_alerts(suite *s)
{
    assay_arena arena = { 0 };
    assay_alert_lines lines = assay_alert_lines_of(&arena, s->printer->judgement, true);
    assay_tally names = { 0 };

    ASSAY_EACH (line, lines) {
        size_t number =
            assay_tally_add(&arena, &names, assay_internf("%s %s", line->host, line->code));

        add_test(s, (test){ line->host,
                            number > 1 ? assay_internf("%s %zu", line->code, number) : line->code,
                            line->waived ? SKIPPED : outcome_of(line->severity), line->code,
                            .text = assay_internf("%s: %s", assay_alert_line_label(line),
                                                  assay_alert_line_text(line)) });
    }
    assay_arena_free(&arena);
}

static void index_alerts(assay_printer *printer)
{
    blocking_alerts *alerts = printer->state;

    ASSAY_EACH_VALUE (alert, printer->judgement->alerts) {
        if (!assay_alert_blocks(alert))
            continue;
        assay_alert_index_add(&printer->arena, &alerts->any, alert);
        switch (assay_rule_named(alert->code)) {
        case ASSAY_RULE_WRONG_ANSWER:
        case ASSAY_RULE_COMMON_WRONG_ANSWER:
        case ASSAY_RULE_WRONG_MESSAGE:
            assay_alert_index_add(&printer->arena, &alerts->wrong, alert);
            break;
        case ASSAY_RULE_DEVICE_ERROR:
        case ASSAY_RULE_JOB_FAILED:
        case ASSAY_RULE_DEVICE_BUSY:
        case ASSAY_RULE_DEADLINE:
        case ASSAY_RULE_ASSAY_ERROR:
            assay_alert_index_add(&printer->arena, &alerts->errors, alert);
            break;
        default:
            break;
        }
    }
}

/* Without an alert, what went wrong is another device's fault, or is cleared or waived. */
static void follow_alert(test *t, const assay_alert_index *index, const char *host,
                         const char *device)
{
    const assay_alert *alert = assay_alert_index_find(index, host, device);

    alert = alert ? alert : assay_alert_index_find(index, host, "");
    if (!alert) {
        t->outcome = SKIPPED;
        return;
    }
    t->outcome = outcome_of(assay_alert_severity(alert));
    t->text = assay_internf("%s (%s%s%s)", t->text, alert->code, *host ? " on " : "", host);
}

static void add_results(suite *s)
{
    const blocking_alerts *alerts = s->printer->state;

    ASSAY_EACH_VALUE (result, s->device->results) {
        bool passed = result->status == ASSAY_STATUS_PASSED;
        char *rate = assay_format("%s %s", assay_describe_figure(result->median).text,
                                  result->workload->unit);
        test t = { "",
                   "result",
                   passed ? PASSED : SKIPPED,
                   assay_enum_word(assay_status_words, result->status),
                   passed ? rate : result->reason,
                   result->workload,
                   result->rank,
                   result->peer };

        if (assay_status_is_failure(result->status))
            follow_alert(&t,
                         result->status == ASSAY_STATUS_WRONG ? &alerts->wrong : &alerts->errors,
                         s->device->device->host, result->device);
        add_test(s, t);
        free(rate);
    }
}

/*
 * The test's type is the finding's verdict, and an outcome of FAILURE is for the judge to confirm.
 * `change` is NaN if the finding has none.
 */
static void add_finding(suite *s, test t, assay_device_ref device, double change)
{
    const blocking_alerts *alerts = s->printer->state;
    char *measured = isnan(change) ? NULL : assay_format("%s: %+.1f%%", t.type, 100 * change);

    t.text = measured ? measured : *t.text ? t.text : t.type;
    if (t.outcome == FAILURE)
        follow_alert(&t, &alerts->any, device.host, device.id);
    add_test(s, t);
    free(measured);
}

static outcome finding_outcome(bool bad, bool good)
{
    return bad ? FAILURE : good ? PASSED : SKIPPED;
}

static void add_findings(suite *s)
{
    ASSAY_EACH_RECORD (notice, assay_notice, s->run)
        add_finding(s,
                    (test){ notice->host, notice->text, finding_outcome(notice->fault, false),
                            assay_enum_word(assay_notice_words, notice->kind),
                            .text = notice->text },
                    (assay_device_ref){ .host = notice->host, .id = "" }, NAN);
    ASSAY_EACH_RECORD (change, assay_change, s->run) {
        bool good = change->verdict == ASSAY_CHANGE_SAME ||
                    change->verdict == ASSAY_CHANGE_FASTER || change->verdict == ASSAY_CHANGE_FIXED;

        add_finding(s,
                    (test){ change->device.id, "change", finding_outcome(change->fault, good),
                            assay_enum_word(assay_change_words, change->verdict), change->text,
                            change->workload, -1, change->peer },
                    change->device, change->change);
    }
    ASSAY_EACH_RECORD (screened, assay_screened, s->run) {
        bool good = screened->verdict == ASSAY_SCREENED_CLEAR;

        add_finding(s,
                    (test){ screened->device.id, "screened", finding_outcome(screened->fault, good),
                            assay_enum_word(assay_screened_words, screened->verdict),
                            .text = screened->cause },
                    screened->device, NAN);
    }
    ASSAY_EACH_RECORD (series, assay_series, s->run) {
        bool good = series->verdict == ASSAY_TREND_STEADY || series->verdict == ASSAY_TREND_BETTER;

        add_finding(s,
                    (test){ series->device.id, "series",
                            finding_outcome(series->verdict == ASSAY_TREND_FAILING, good),
                            assay_enum_word(assay_trend_words, series->verdict), "",
                            series->workload, -1, series->peer },
                    series->device, series->change);
    }
}

static void finish(assay_printer *printer)
{
    FILE *out = printer->out;

    index_alerts(printer);
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"assay\">\n", out);
    ASSAY_EACH_VALUE (run, printer->db->runs) {
        const char *analysis = assay_enum_word(assay_analysis_words, run->head->analysis);

        if (run->head->analysis)
            write_suite(out, (suite){ analysis, printer, .run = run }, add_findings);
    }
    ASSAY_EACH_VALUE (run, printer->db->runs) {
        if (!assay_db_run_is_measurement(run))
            continue;
        ASSAY_EACH_VALUE (entry, run->devices)
            write_suite(out, (suite){ entry->device->id, printer, .device = entry }, add_results);
    }
    write_suite(
        out, (suite){ "alerts", printer, .headline = assay_verdict_headline(printer->judgement) },
        add_alerts);
    fputs("</testsuites>\n", out);
}

const assay_formatter assay_junit_formatter = { ".xml", .state_size = sizeof(blocking_alerts),
                                                .finish = finish };
