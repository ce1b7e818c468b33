#include "analysis/compare/compare.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/compare/match_devices.h"
#include "analysis/compare/significance.h"
#include "analysis/config_diff.h"
#include "common/util.h"
#include "results/json.h"

#define INTERVAL                                                                                   \
    "A change's interval is at 95%%. It allows for noise between runs, which samples do not "      \
    "show: "

enum {
    A,
    B
};

typedef struct {
    assay_findings_list *list;
    double threshold, noise;
    size_t rows;
    size_t vanished; /* devices */
    size_t mirrored; /* pairs whose sides are one run */
} comparison;

/* To free(): what the row measured. */
static char *key_of(const json_t *work, const assay_mark *mark)
{
    char *text = assay_json_work_text(work);
    char *key = assay_format("%s/%s\n%s\n%g %s %s %d", assay_record_text(work, "benchmark"),
                             assay_record_text(work, "case"), text,
                             fmax(assay_record_number(work, "revision"), 1),
                             assay_record_text(work, "unit"), mark->peer,
                             json_object_get(work, "shared_by") ? mark->rank : 0);

    free(text);
    return key;
}

static json_t *row_of(json_t *work, const assay_mark *mark)
{
    bool failed = mark->outcome == ASSAY_ROW_FAILED;
    json_t *row = json_pack("{sO ss ss sb sb sb sb sb}", "work", work, "status", mark->status,
                            "peer", mark->peer, "failed", failed && !mark->blameless, "blameless",
                            mark->blameless, "host", mark->host_timed, "superseded",
                            mark->superseded, "of_all", mark->joint && !*mark->culprit);

    assay_record_set_number(row, "median", mark->median);
    assay_record_set_number(row, "low", mark->low);
    assay_record_set_number(row, "high", mark->high);
    assay_record_set_number(row, "limit", mark->limit);
    assay_record_set_text(row, "reason", mark->reason);
    return row;
}

/*
 * Each row as { work, ... }, by what it measured; of the same, only the latest. Of the rows that
 * others wrote, it has those that fail by this device's fault.
 */
static json_t *rows_of(assay_side s)
{
    json_t *rows = json_object();

    for (size_t age = json_array_size(s.way); age-- > 0;) {
        const assay_visit *visit = assay_ledger_visit(s.ledger, s.way, age);

        for (size_t i = 0; i < visit->count; i++) {
            const assay_mark *mark = &visit->marks[i];
            json_t *work = assay_ledger_work(s.ledger, mark);
            char *key;

            if (mark->borrowed &&
                (mark->outcome != ASSAY_ROW_FAILED || mark->blameless || mark->superseded))
                continue;
            key = key_of(work, mark);
            json_object_set_new_nocheck(rows, key, row_of(work, mark));
            free(key);
        }
    }
    return rows;
}

static bool has(const json_t *row, const char *flag)
{
    return json_is_true(json_object_get(row, flag));
}

static assay_estimate estimate_of(const json_t *row)
{
    const json_t *work = json_object_get(row, "work");

    return (assay_estimate){ assay_json_speed(work, assay_number_or_nan(row, "median")),
                             assay_json_speed(work, assay_number_or_nan(row, "low")),
                             assay_json_speed(work, assay_number_or_nan(row, "high")) };
}

static double usual_noise(const json_t *record, bool on_host)
{
    if (assay_record_is(record, "benchmark", "bus") ||
        assay_record_is(record, "benchmark", "pipeline") ||
        assay_record_is(record, "benchmark", "contention"))
        return ASSAY_NOISE_BUS;
    if (on_host)
        return ASSAY_NOISE_HOST;
    return assay_record_is(record, "benchmark", "gemm") ? ASSAY_NOISE_CAPPED : ASSAY_NOISE_GPU;
}

static const char *weigh(const comparison *c, json_t *record, const json_t *a, const json_t *b,
                         bool on_cpu)
{
    double noise =
        c->noise > 0 ? c->noise : usual_noise(record, on_cpu || has(a, "host") || has(b, "host"));
    assay_significance found =
        assay_significance_of(estimate_of(a), estimate_of(b), noise, c->threshold, c->rows);

    assay_record_set_number(record, "change", found.change);
    assay_record_set_number(record, "low", found.low);
    assay_record_set_number(record, "high", found.high);
    return found.verdict;
}

static void explain_unlike(json_t *record, const json_t *a, const json_t *b)
{
    const json_t *works[] = { json_object_get(a, "work"), json_object_get(b, "work") };
    char *texts[] = { assay_json_work_text(works[A]), assay_json_work_text(works[B]) };

    if (strcmp(texts[A], texts[B]) != 0)
        assay_set_sentence(record, "text", "the parameters differ: %s in A, and %s in B", texts[A],
                           texts[B]);
    else
        assay_set_sentence(record, "text", "the %s differs",
                           assay_record_is(a, "peer", assay_record_text(b, "peer"))
                               ? "revision or the unit"
                               : "peer");
    free(texts[A]);
    free(texts[B]);
}

/* For rows that cannot be weighed. */
static const char *explain(json_t *record, const json_t *a, const json_t *b, bool alike)
{
    if (has(b, "blameless") || (has(a, "blameless") && !has(b, "failed"))) {
        const json_t *failed = has(b, "blameless") ? b : a;

        assay_set_sentence(record, "text", "%s in %s, by another device's fault",
                           assay_record_text(failed, "status"), failed == b ? "B" : "A");
        return !a ? "only_b" : !b ? "only_a" : "incomparable";
    }
    if (has(b, "failed") && has(b, "superseded") && !a) {
        assay_set_sentence(record, "text",
                           "%s in B, but the case has since run with other parameters",
                           assay_record_text(b, "status"));
        return "only_b";
    }
    if (has(b, "failed") || (has(a, "failed") && json_object_get(b, "median"))) {
        const json_t *failed = has(b, "failed") ? b : a;

        assay_set_sentence(record, "text", "%s in %s: %s", assay_record_text(failed, "status"),
                           failed == b ? "B" : "A", assay_record_text(failed, "reason"));
        return failed == a ? "fixed" : has(a, "failed") ? "failing" : "failed";
    }
    if (a && b && !alike) {
        explain_unlike(record, a, b);
        return "incomparable";
    }
    if (a && b)
        assay_set_sentence(record, "text", "unsupported in %s",
                           json_object_get(b, "median") ? "A" : "B");
    return json_object_get(b, "median") ? "only_b" : "only_a";
}

static void set_side(json_t *record, const char *key, const json_t *row)
{
    if (row)
        ASSAY_COPY_KEYS(assay_json_member(record, key, json_object), row, "status", "median", "low",
                        "high", "limit", "reason");
}

static bool tells_something(const json_t *row)
{
    return has(row, "failed") || json_object_get(row, "median");
}

/* It is no part of an ordinary run, so the other side does not lack it. */
static bool is_good_burn(const json_t *row)
{
    return assay_record_is(json_object_get(row, "work"), "benchmark", "burn") &&
           !has(row, "failed");
}

static void add_change(const comparison *c, const json_t *device, const json_t *a, const json_t *b,
                       bool alike)
{
    const char *verdict;
    json_t *record;

    if ((!tells_something(a) && !tells_something(b)) || ((!a || !b) && is_good_burn(a ? a : b)))
        return;
    record = assay_json_finding(c->list, "change", device, json_object_get(b ? b : a, "work"));
    assay_record_set_text(record, "peer", assay_record_text(b ? b : a, "peer"));
    if (has(b ? b : a, "of_all")) /* rank 0 only wrote it, and its host is not to be drained */
        json_object_del(record, "host");
    set_side(record, "a", a);
    set_side(record, "b", b);
    verdict = alike && json_object_get(a, "median") && json_object_get(b, "median")
                  ? weigh(c, record, a, b, assay_record_is(device, "kind", "cpu"))
                  : explain(record, a, b, alike);
    assay_finding_judge(c->list, record, verdict);
    if (strcmp(verdict, "slower") == 0 || strcmp(verdict, "failed") == 0)
        assay_finding_blame(c->list, record);
}

/* The key of a row of `theirs` that is of the same case, and has no match in `ours`; or NULL. */
static const char *find_unlike(const json_t *row, json_t *theirs, const json_t *ours)
{
    const char *key;
    json_t *other;

    json_object_foreach (theirs, key, other) {
        if (!json_object_get(ours, key) && !has(row, "superseded") && !has(other, "superseded") &&
            assay_json_is_same_case(json_object_get(row, "work"), json_object_get(other, "work")))
            return key;
    }
    return NULL;
}

static void add_changes(const comparison *c, const json_t *device, json_t *a, json_t *b)
{
    const char *key;
    json_t *row;

    json_object_foreach (b, key, row) {
        const char *match = json_object_get(a, key) ? key : find_unlike(row, a, b);

        add_change(c, device, json_object_get(a, match), row, match == key);
        json_object_del(a, match);
    }
    ASSAY_JSON_EACH_VALUE (row, a)
        add_change(c, device, row, NULL, false);
}

/* Those of the device's health, as keys. */
static json_t *faults_of(assay_side s)
{
    json_t *faults = json_object();

    for (size_t age = 0; age < json_array_size(s.way); age++)
        json_object_update(faults, assay_ledger_visit(s.ledger, s.way, age)->faults);
    return faults;
}

static void add_fault(const comparison *c, const json_t *device, const char *text, bool in_a,
                      bool in_b)
{
    json_t *record = assay_json_finding(c->list, "change", device, NULL);
    json_t *row = json_pack("{ss ss}", "status", "error", "reason", text);

    assay_record_set_text(record, "benchmark", "health");
    set_side(record, "a", in_a ? row : NULL);
    set_side(record, "b", in_b ? row : NULL);
    assay_set_sentence(record, "text", "in %s: %s", in_b ? "B" : "A", text);
    assay_finding_judge(c->list, record, !in_b ? "fixed" : in_a ? "failing" : "failed");
    if (!in_a)
        assay_finding_blame(c->list, record);
    json_decref(row);
}

static void add_faults(const comparison *c, const json_t *device, const assay_device_match *p)
{
    json_t *a = faults_of(p->sides[A]), *b = faults_of(p->sides[B]), *unused;
    const char *text;

    json_object_foreach (b, text, unused)
        add_fault(c, device, text, json_object_get(a, text) != NULL, true);
    json_object_foreach (a, text, unused) {
        if (p->sides[B].way && !json_object_get(b, text))
            add_fault(c, device, text, true, false);
    }
    json_decref(a);
    json_decref(b);
}

static void describe_side(json_t *record, const char *key, const assay_visit *visit)
{
    json_t *about;

    if (!visit)
        return;
    about = assay_json_member(record, key, json_object);
    ASSAY_COPY_KEYS(about, visit->device, "device", "host", "name", "uuid");
    ASSAY_COPY_KEYS(about, visit->run, "run");
    ASSAY_COPY_KEYS(about, json_object_get(visit->run, "head"), "started", "tag");
}

static void add_pair(comparison *c, const assay_device_match *p)
{
    const assay_visit *a = assay_ledger_ordinary(p->sides[A].ledger, p->sides[A].way);
    const assay_visit *b = assay_ledger_ordinary(p->sides[B].ledger, p->sides[B].way);
    json_t *rows[] = { rows_of(p->sides[A]), rows_of(p->sides[B]) };
    const json_t *device = b ? b->device : a ? a->device : NULL;
    json_t *record = assay_json_finding(c->list, "pair", device, NULL);

    c->mirrored += a && b && assay_record_is(a->run, "run", assay_record_text(b->run, "run"));
    describe_side(record, "a", a);
    describe_side(record, "b", b);
    json_object_set_new(record, "differences",
                        a && b ? assay_json_differences(json_object_get(a->run, "head"), a->device,
                                                        json_object_get(b->run, "head"), b->device)
                               : json_array());
    add_changes(c, device, rows[A], rows[B]);
    add_faults(c, device, p);
    json_decref(rows[A]);
    json_decref(rows[B]);
}

/* To free(). A rank's number may change from job to job. */
static char *problem_key(const json_t *problem)
{
    return assay_format("%s\n%s", assay_record_text(problem, "host"),
                        assay_problem_text(assay_record_text(problem, "text")));
}

/* A problem of B's is a new failure unless the same host had it in A. */
static void notice_problems(assay_findings_list *list, const assay_ledger *a, const assay_ledger *b)
{
    json_t *known = json_object();
    const json_t *problem;

    ASSAY_JSON_EACH (problem, a->problems) {
        char *key = problem_key(problem);

        assay_count_up(known, key);
        assay_problem_notice(list, problem, " in A", false);
        free(key);
    }
    ASSAY_JSON_EACH (problem, b->problems) {
        char *key = problem_key(problem);

        assay_problem_notice(list, problem, " in B", !json_object_get(known, key));
        free(key);
    }
    json_decref(known);
}

/* To free(), without its full stop. */
static char *headline(const comparison *c, size_t compared, bool partly)
{
    size_t slower = assay_findings_count(c->list, "slower");
    size_t faster = assay_findings_count(c->list, "faster");
    size_t failures = c->list->faults - slower - c->vanished;
    char vanished[64] = "";

    if (c->vanished)
        assay_print_to(vanished, sizeof vanished, "%zu device%s vanished, ", c->vanished,
                       c->vanished == 1 ? " has" : "s have");
    if (c->list->faults)
        return assay_format("B is worse than A: %s%zu row%s slower, and %zu new failure%s",
                            vanished, slower, slower == 1 ? " is" : "s are", failures,
                            assay_plural(failures));
    if (!compared)
        return assay_format(
            "Nothing could be compared: no device has a row with the same parameters in both");
    if (faster)
        return assay_format("Nothing is slower in B, and %zu of %zu rows %s faster", faster,
                            compared, faster == 1 ? "is" : "are");
    return assay_format("%s: none of %zu row%s differs by %g%% and by more than its noise",
                        partly ? "Compared in part" : "Unchanged", compared, assay_plural(compared),
                        100 * c->threshold);
}

static void sum_up(const comparison *c)
{
    assay_findings_list *list = c->list;
    size_t compared = assay_findings_count(list, "slower") + assay_findings_count(list, "faster") +
                      assay_findings_count(list, "undecided") + assay_findings_count(list, "same");
    size_t only_a = assay_findings_count(list, "only_a");
    size_t others = only_a + assay_findings_count(list, "only_b") +
                    assay_findings_count(list, "incomparable") +
                    assay_findings_count(list, "failing");
    char *text = headline(c, compared, others > 0), rest[96] = "";

    assay_record_set_text(list->summary, "verdict",
                          list->faults ? "fail"
                          : compared   ? "pass"
                                       : "undecided");
    if (others && (compared || list->faults))
        assay_print_to(rest, sizeof rest, " %zu row%s not compared (%zu only in A).", others,
                       others == 1 ? " was" : "s were", only_a);
    assay_set_sentence(list->summary, "text", "%s.%s", text, rest);
    free(text);
    assay_record_set_number(list->summary, "threshold", c->threshold);
    assay_findings_method(list, "Devices are paired by UUID, or as the one device of each side. Of "
                                "a row that was measured several times, the latest counts.");
    if (c->noise > 0)
        assay_findings_method(list, INTERVAL "%g%%.", 100 * c->noise);
    else
        assay_findings_method(
            list,
            INTERVAL
            "%g%% on a GPU, %g%% for gemm, %g%% by the host's clock, and %g%% over the bus.",
            100 * ASSAY_NOISE_GPU, 100 * ASSAY_NOISE_CAPPED, 100 * ASSAY_NOISE_HOST,
            100 * ASSAY_NOISE_BUS);
    assay_findings_method(list,
                          "A row is faster or slower if it changed by %g%%, and by more than that "
                          "noise gives any row in 1 comparison of 100. It is the same if its "
                          "samples put the change below that threshold, and otherwise undecided.",
                          100 * c->threshold);
}

void assay_compare(const assay_ledger *a, const assay_ledger *b, double threshold, double noise,
                   assay_findings_list *list)
{
    size_t count, rows = 0;
    assay_device_match *pairs = assay_pair_devices(a, b, &count, list);
    comparison c = { list, threshold, noise, 1, list->faults, 0 };

    for (size_t i = 0; i < count; i++) {
        json_t *own = rows_of(pairs[i].sides[B]);

        rows += json_object_size(own);
        json_decref(own);
    }
    c.rows = assay_max(rows, 1);
    for (size_t i = 0; i < count; i++)
        add_pair(&c, &pairs[i]);
    if (c.mirrored)
        assay_add_notice(
            list, "run", "", false,
            "for %zu of %zu pairs, the latest run in A is also that in B, and is compared "
            "with itself; keep the earlier and the later runs in separate files",
            c.mirrored, count);
    notice_problems(list, a, b);
    sum_up(&c);
    free(pairs);
}
