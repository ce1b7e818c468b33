/* JUnit's XML, for CI systems: a test for each row, or for each finding that has a verdict. */
#include <stdlib.h>

#include "common/util.h"
#include "output/report/collect.h"
#include "output/text/details.h"
#include "output/xml_escape.h"
#include "results/json.h"

enum {
    PASSED,
    FAILURE,
    ERROR,
    SKIPPED,
    OUTCOMES
};

/* A suite's tests, held back until they are counted. */
typedef struct {
    const char *name;
    FILE *out;
    char *text;
    size_t size, counts[OUTCOMES];
} suite;

static void begin_suite(suite *s, const char *name)
{
    *s = (suite){ .name = name };
    s->out = open_memstream(&s->text, &s->size);
}

/* Frees `name`. */
static void add_test(suite *s, const char *owner, char *name, int outcome, const char *type,
                     const char *text)
{
    static const char *const elements[] = {
        [FAILURE] = "failure", [ERROR] = "error", [SKIPPED] = "skipped"
    };

    s->counts[outcome]++;
    assay_markup_between(s->out, "    <testcase classname=\"", *owner ? owner : s->name, "\"");
    assay_markup_between(s->out, " name=\"", name, "\" time=\"0\">");
    if (outcome == PASSED) {
        assay_markup_between(s->out, "<system-out>", text, "</system-out>");
    } else {
        fprintf(s->out, "<%s", elements[outcome]);
        if (outcome != SKIPPED)
            assay_markup_between(s->out, " type=\"", type, "\"");
        assay_markup_between(s->out, " message=\"", text, "\"/>");
    }
    fputs("</testcase>\n", s->out);
    free(name);
}

static void end_suite(suite *s, FILE *out)
{
    size_t tests = s->counts[PASSED] + s->counts[FAILURE] + s->counts[ERROR] + s->counts[SKIPPED];

    fclose(s->out);
    if (tests) {
        assay_markup_between(out, "  <testsuite name=\"", s->name, "\"");
        fprintf(
            out,
            " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n%s  </testsuite>\n",
            tests, s->counts[FAILURE], s->counts[ERROR], s->counts[SKIPPED], s->text);
    }
    free(s->text);
}

/* To free(). A record that is about no case is named by its kind. */
static char *test_name(const json_t *record)
{
    char *parts[] = { assay_prose_case(record), assay_json_work_text(record),
                      assay_json_seat_text(record) };
    char *name =
        assay_format("%s%s%s%s%s", *parts[0] ? parts[0] : assay_record_text(record, "record"),
                     *parts[1] ? " " : "", parts[1], *parts[2] ? " " : "", parts[2]);

    for (size_t i = 0; i < ASSAY_COUNT_OF(parts); i++)
        free(parts[i]);
    return name;
}

static void write_subject(const json_t *subject, FILE *out)
{
    const json_t *result;
    suite s;

    begin_suite(&s, assay_record_text(json_object_get(subject, "device"), "device"));
    ASSAY_JSON_EACH (result, json_object_get(subject, "results")) {
        assay_row_outcome row = assay_row_outcome_of(result);
        int outcome = row == ASSAY_ROW_PASSED                      ? PASSED
                      : row == ASSAY_ROW_UNSUPPORTED               ? SKIPPED
                      : assay_record_is(result, "status", "wrong") ? FAILURE
                                                                   : ERROR;
        char *rate = assay_format(
            "%s %s", assay_prose_figure(assay_json_result_figure(result, "median")).text,
            assay_record_text(result, "unit"));

        add_test(&s, "", test_name(result), outcome, assay_record_text(result, "status"),
                 outcome == PASSED ? rate : assay_record_text(result, "reason"));
        free(rate);
    }
    end_suite(&s, out);
}

static void write_run(const json_t *run, FILE *out)
{
    json_t *problems = assay_run_problems(run);
    const json_t *subject, *problem;
    suite s;

    ASSAY_JSON_EACH (subject, json_object_get(run, "subjects"))
        write_subject(subject, out);
    begin_suite(&s, "run");
    ASSAY_JSON_EACH (problem, problems)
        add_test(&s, assay_record_text(json_object_get(run, "head"), "host"),
                 assay_format("problem %zu", problem_at + 1), ERROR, "problem",
                 json_string_value(problem));
    end_suite(&s, out);
    json_decref(problems);
}

static int outcome_of_finding(const json_t *finding)
{
    static const char *const good[] = { "same", "faster", "fixed", "clear", "steady", "better" };

    if (assay_is_fault(finding) || assay_record_is(finding, "verdict", "worse") ||
        (assay_record_is(finding, "record", "series") &&
         assay_record_is(finding, "verdict", "failing")))
        return FAILURE;
    for (size_t i = 0; i < ASSAY_COUNT_OF(good); i++) {
        if (assay_record_is(finding, "verdict", good[i]))
            return PASSED;
    }
    return SKIPPED;
}

static void add_finding(suite *s, const json_t *finding)
{
    bool is_notice = assay_record_is(finding, "record", "notice");
    const char *verdict = assay_record_text(finding, is_notice ? "kind" : "verdict");
    const char *why =
        assay_record_text(finding, json_object_get(finding, "cause") ? "cause" : "text");
    char *text =
        json_object_get(finding, "change")
            ? assay_format("%s: %+.1f%%", verdict, 100 * assay_record_number(finding, "change"))
            : assay_format("%s", *why ? why : verdict);

    add_test(s, assay_record_text(finding, is_notice ? "host" : "device"),
             is_notice ? assay_format("%s", why) : test_name(finding), outcome_of_finding(finding),
             verdict, text);
    free(text);
}

static void write_analysis(const json_t *analysis, FILE *out)
{
    static const char *const kinds[] = { "notice", "change", "screened", "series" };
    const json_t *finding;
    suite s;

    begin_suite(&s, assay_record_text(json_object_get(analysis, "head"), "analysis"));
    for (size_t i = 0; i < ASSAY_COUNT_OF(kinds); i++) {
        ASSAY_JSON_EACH (finding, assay_findings(analysis, kinds[i]))
            add_finding(&s, finding);
    }
    end_suite(&s, out);
}

static void finish(assay_page *page)
{
    assay_dossier *dossier = page->state;
    const json_t *run;

    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"assay\">\n", page->out);
    ASSAY_JSON_EACH (run, dossier->analyses)
        write_analysis(run, page->out);
    ASSAY_JSON_EACH (run, dossier->runs)
        write_run(run, page->out);
    fputs("</testsuites>\n", page->out);
    assay_dossier_free(dossier);
}

const assay_view assay_view_junit = ASSAY_DOSSIER_VIEW(".xml", finish);

ASSAY_LEGACY_FORMATTER(junit, ".xml")
