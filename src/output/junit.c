/* JUnit's XML, for CI systems: a test for each result, or for each finding that has a verdict. */
#include <math.h>

#include "common/util.h"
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

/* A suite's tests are added twice: first to count them, while `out` is NULL, then to write them. */
typedef struct {
    const char *name;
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
    if (!tests)
        return;
    assay_markup_between(out, "  <testsuite name=\"", s.name, "\"");
    fprintf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n", tests,
            s.counts[FAILURE], s.counts[ERROR], s.counts[SKIPPED]);
    s.out = out;
    add_tests(&s);
    fputs("  </testsuite>\n", out);
}

static void add_results(suite *s)
{
    ASSAY_EACH_VALUE (result, s->device->results) {
        outcome o = result->status == ASSAY_STATUS_PASSED        ? PASSED
                    : result->status == ASSAY_STATUS_UNSUPPORTED ? SKIPPED
                    : result->status == ASSAY_STATUS_WRONG       ? FAILURE
                                                                 : ERROR;
        char *rate = assay_format("%s %s", assay_describe_figure(result->median).text,
                                  result->workload->unit);

        add_test(s, (test){ "", "result", o, assay_enum_word(assay_status_words, result->status),
                            o == PASSED ? rate : result->reason, result->workload, result->rank,
                            result->peer });
        free(rate);
    }
}

static void add_problems(suite *s)
{
    assay_arena arena = { 0 };
    assay_texts problems = assay_describe_problems(&arena, s->run);

    for (size_t i = 0; i < problems.count; i++)
        add_test(s, (test){ s->run->head->host, assay_arena_format(&arena, "problem %zu", i + 1),
                            ERROR, "problem", .text = problems.items[i] });
    assay_arena_free(&arena);
}

static outcome finding_outcome(bool bad, bool good)
{
    return bad ? FAILURE : good ? PASSED : SKIPPED;
}

/* The test's type is the finding's verdict. `change` is NaN if the finding has none. */
static void add_finding(suite *s, test t, double change)
{
    char *measured = isnan(change) ? NULL : assay_format("%s: %+.1f%%", t.type, 100 * change);

    t.text = measured ? measured : *t.text ? t.text : t.type;
    add_test(s, t);
    free(measured);
}

static void add_findings(suite *s)
{
    ASSAY_EACH_RECORD (notice, assay_notice, s->run)
        add_finding(s,
                    (test){ notice->host, notice->text, finding_outcome(notice->fault, false),
                            assay_enum_word(assay_notice_words, notice->kind),
                            .text = notice->text },
                    NAN);
    ASSAY_EACH_RECORD (change, assay_change, s->run) {
        bool good = change->verdict == ASSAY_CHANGE_SAME ||
                    change->verdict == ASSAY_CHANGE_FASTER || change->verdict == ASSAY_CHANGE_FIXED;

        add_finding(s,
                    (test){ change->device.id, "change", finding_outcome(change->fault, good),
                            assay_enum_word(assay_change_words, change->verdict), change->text,
                            change->workload, -1, change->peer },
                    change->change);
    }
    ASSAY_EACH_RECORD (screened, assay_screened, s->run) {
        bool good = screened->verdict == ASSAY_SCREENED_CLEAR;

        add_finding(s,
                    (test){ screened->device.id, "screened", finding_outcome(screened->fault, good),
                            assay_enum_word(assay_screened_words, screened->verdict),
                            .text = screened->cause },
                    NAN);
    }
    ASSAY_EACH_RECORD (series, assay_series, s->run) {
        bool bad = series->verdict == ASSAY_TREND_WORSE || series->verdict == ASSAY_TREND_FAILING;
        bool good = series->verdict == ASSAY_TREND_STEADY || series->verdict == ASSAY_TREND_BETTER;

        add_finding(s,
                    (test){ series->device.id, "series", finding_outcome(bad, good),
                            assay_enum_word(assay_trend_words, series->verdict), "",
                            series->workload, -1, series->peer },
                    series->change);
    }
}

static void finish(assay_printer *printer)
{
    FILE *out = printer->out;

    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"assay\">\n", out);
    ASSAY_EACH_VALUE (run, printer->db->runs) {
        const char *analysis = assay_enum_word(assay_analysis_words, run->head->analysis);

        if (run->head->analysis)
            write_suite(out, (suite){ analysis, .run = run }, add_findings);
    }
    ASSAY_EACH_VALUE (run, printer->db->runs) {
        if (!assay_db_run_is_measurement(run))
            continue;
        ASSAY_EACH_VALUE (entry, run->devices)
            write_suite(out, (suite){ entry->device->id, .device = entry }, add_results);
        write_suite(out, (suite){ "run", .run = run }, add_problems);
    }
    fputs("</testsuites>\n", out);
}

const assay_formatter assay_junit_formatter = { ".xml", .finish = finish };
