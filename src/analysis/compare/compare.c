#include "analysis/compare/compare.h"

#include "analysis/compare/match_devices.h"
#include "analysis/compare/significance.h"
#include "analysis/config_diff.h"
#include "common/util.h"
#include "results/describe.h"

#define INTERVAL                                                                                   \
    "A change's interval is at 95%%. It allows for noise between runs, which samples do not "      \
    "show: "

typedef struct {
    assay_findings *findings;
    double threshold, noise;
    size_t results_in_b;
    size_t vanished;      /* devices */
    size_t self_compared; /* pairs whose sides are one run */
    assay_arena scratch;  /* for one pair */
} comparison;

/* One side's latest result of one workload, with one peer and, on a shared device, of one rank. */
typedef struct candidate {
    const assay_device_result *result;
    struct candidate *match; /* on the other side */
} candidate;
typedef ASSAY_MAP(candidate) candidates;

static const char *rank_key(const assay_result *result)
{
    return result->workload->shared_by > 1 && result->rank > 0 ? assay_internf("%d", result->rank)
                                                               : "";
}

#define CANDIDATE_KEY(result)                                                                      \
    (result)->record->workload->key, assay_device_result_peer(result), rank_key((result)->record)

/* Of the results that other devices wrote, only those count that fail by this device's fault. */
static candidates candidates_of(assay_arena *arena, const assay_fleet_device *device)
{
    candidates all = { 0 };

    for (size_t i = 0; device && i < device->results.count; i++) {
        const assay_device_result *result = &device->results.items[i];

        if (!result->borrowed || (assay_device_result_is_fault(result) && !result->superseded))
            ASSAY_MAP_ENSURE(arena, all, CANDIDATE_KEY(result))->result = result;
    }
    return all;
}

/* These two take NULL, for a side that has no result. */
static bool passed(const assay_device_result *result)
{
    return result && result->record->status == ASSAY_STATUS_PASSED;
}

static bool failed(const assay_device_result *result)
{
    return result && assay_device_result_is_fault(result);
}

static const char *status_word(const assay_device_result *result)
{
    return assay_enum_word(assay_status_words, result->record->status);
}

static assay_estimate estimate_of(const assay_result *result)
{
    return (assay_estimate){ assay_speed(result->workload, result->median),
                             assay_speed(result->workload, result->low),
                             assay_speed(result->workload, result->high) };
}

static double usual_noise(const char *benchmark, bool on_host)
{
    if (assay_equal(benchmark, "bus") || assay_equal(benchmark, "pipeline") ||
        assay_equal(benchmark, "contention"))
        return ASSAY_NOISE_BUS;
    if (on_host)
        return ASSAY_NOISE_HOST;
    return assay_equal(benchmark, "gemm") ? ASSAY_NOISE_CAPPED : ASSAY_NOISE_GPU;
}

static assay_change_verdict compare_rates(const comparison *c, assay_change *change,
                                          const assay_result *a, const assay_result *b, bool on_cpu)
{
    bool on_host = on_cpu || a->timer == ASSAY_TIMER_HOST || b->timer == ASSAY_TIMER_HOST;
    double noise = c->noise > 0 ? c->noise : usual_noise(b->workload->benchmark, on_host);
    assay_significance found =
        assay_significance_of(estimate_of(a), estimate_of(b), noise, c->threshold, c->results_in_b);

    change->change = found.change;
    change->low = found.low;
    change->high = found.high;
    return found.verdict;
}

static const char *describe_mismatch(const assay_device_result *a, const assay_device_result *b)
{
    const char *in_a = assay_describe_workload(a->record->workload);
    const char *in_b = assay_describe_workload(b->record->workload);

    if (!assay_equal(in_a, in_b))
        return assay_internf("the parameters differ: %s in A, and %s in B", in_a, in_b);
    return assay_equal(assay_device_result_peer(a), assay_device_result_peer(b))
               ? "the revision or the unit differs"
               : "the peer differs";
}

/* Gives the verdict and the text where there are no two rates of one workload. */
static assay_change_verdict compare_statuses(assay_change *change, const assay_device_result *a,
                                             const assay_device_result *b, bool alike)
{
    const assay_device_result *blameless = b && b->blameless                 ? b
                                           : a && a->blameless && !failed(b) ? a
                                                                             : NULL;

    if (blameless) {
        change->text = assay_internf("%s in %s, by another device's fault", status_word(blameless),
                                     blameless == b ? "B" : "A");
        return !a ? ASSAY_CHANGE_ONLY_B : !b ? ASSAY_CHANGE_ONLY_A : ASSAY_CHANGE_INCOMPARABLE;
    }
    if (!a && b && failed(b) && b->superseded) {
        change->text = assay_internf("%s in B, but the case has since run with other parameters",
                                     status_word(b));
        return ASSAY_CHANGE_ONLY_B;
    }
    if (b && failed(b)) {
        change->text = assay_internf("%s in B: %s", status_word(b), b->record->reason);
        return failed(a) ? ASSAY_CHANGE_FAILING : ASSAY_CHANGE_FAILED;
    }
    if (a && failed(a) && passed(b)) {
        change->text = assay_internf("%s in A: %s", status_word(a), a->record->reason);
        return ASSAY_CHANGE_FIXED;
    }
    if (a && b && !alike) {
        change->text = describe_mismatch(a, b);
        return ASSAY_CHANGE_INCOMPARABLE;
    }
    if (a && b)
        change->text = passed(b) ? "unsupported in A" : "unsupported in B";
    return passed(b) ? ASSAY_CHANGE_ONLY_B : ASSAY_CHANGE_ONLY_A;
}

static assay_change_side side_of(const assay_result *r)
{
    return (assay_change_side){ r->status, r->median, r->low, r->high, r->peak, r->reason };
}

static void set_verdict(const comparison *c, assay_change *change, assay_change_verdict verdict)
{
    change->verdict = verdict;
    change->fault = verdict == ASSAY_CHANGE_SLOWER || verdict == ASSAY_CHANGE_FAILED;
    assay_findings_add_verdict(c->findings, assay_change_words[verdict]);
    c->findings->faults += change->fault;
}

/* One side may be NULL. `alike` says that both measured the same thing. */
static void add_change(const comparison *c, const assay_device *device,
                       const assay_device_result *a, const assay_device_result *b, bool alike)
{
    const assay_device_result *shown = b ? b : a;
    assay_change *change;

    if (!passed(a) && !failed(a) && !passed(b) && !failed(b))
        return;
    /* A burn is no part of an ordinary run, so the other side does not lack it. */
    if ((!a || !b) && passed(shown) && assay_equal(shown->record->workload->benchmark, "burn"))
        return;
    change = ASSAY_ADD_FINDING(c->findings, assay_change);
    change->device = assay_device_ref_of(device);
    change->workload = shown->record->workload;
    change->peer = assay_device_result_peer(shown);
    /* Rank 0 only wrote a result of all ranks, and its host is not to be drained for it. */
    if (assay_result_is_cooperative(shown->record) && !*shown->record->culprit)
        change->device.host = "";
    if (a)
        change->a = side_of(a->record);
    if (b)
        change->b = side_of(b->record);
    set_verdict(c, change,
                alike && passed(a) && passed(b) ? compare_rates(c, change, a->record, b->record,
                                                                device->kind == ASSAY_DEVICE_CPU)
                                                : compare_statuses(change, a, b, alike));
    if (change->verdict == ASSAY_CHANGE_SLOWER)
        assay_raise(&c->findings->judgement,
                    (assay_subject){ ASSAY_RULE_REGRESSION, .host = device->host,
                                     .workload = change->workload },
                    "%s is %.1f%% slower in B", change->workload->name, -100 * change->change);
}

/* Matches a result of B's with an unmatched one of A's of the same case, and returns that. */
static const assay_device_result *match_by_case(const candidates *in_a, candidate *b)
{
    ASSAY_EACH_VALUE (a, *in_a) {
        if (!a->match && !a->result->superseded && !b->result->superseded &&
            a->result->record->workload->name == b->result->record->workload->name) {
            a->match = b;
            return a->result;
        }
    }
    return NULL;
}

static void add_changes(comparison *c, const assay_device *device, const assay_device_match *pair)
{
    candidates in_a = candidates_of(&c->scratch, pair->a);
    candidates in_b = candidates_of(&c->scratch, pair->b);

    ASSAY_EACH_VALUE (b, in_b) {
        b->match = ASSAY_MAP_FIND(in_a, CANDIDATE_KEY(b->result));
        if (b->match)
            b->match->match = b;
    }
    ASSAY_EACH_VALUE (b, in_b)
        add_change(c, device, b->match ? b->match->result : match_by_case(&in_a, b), b->result,
                   b->match != NULL);
    ASSAY_EACH_VALUE (a, in_a) {
        if (!a->match)
            add_change(c, device, a->result, NULL, false);
    }
}

static assay_tally faults_of(assay_arena *arena, const assay_fleet_device *device)
{
    assay_tally faults = { 0 };

    for (size_t i = 0; device && i < device->faults.count; i++)
        assay_tally_add(arena, &faults, device->faults.items[i].text);
    return faults;
}

static void add_fault(const comparison *c, const assay_device *device, const char *text, bool in_a,
                      bool in_b)
{
    assay_change *change = ASSAY_ADD_FINDING(c->findings, assay_change);
    assay_change_side fault = change->a;

    fault.status = ASSAY_STATUS_ERROR;
    fault.reason = assay_intern(text);
    change->device = assay_device_ref_of(device);
    change->workload = assay_workload_intern(&(assay_workload){ .benchmark = "health" });
    change->a = in_a ? fault : change->a;
    change->b = in_b ? fault : change->b;
    change->text = assay_internf("in %s: %s", in_b ? "B" : "A", text);
    set_verdict(c, change,
                !in_b  ? ASSAY_CHANGE_FIXED
                : in_a ? ASSAY_CHANGE_FAILING
                       : ASSAY_CHANGE_FAILED);
}

static void add_faults(comparison *c, const assay_device *device, const assay_device_match *pair)
{
    assay_tally a = faults_of(&c->scratch, pair->a), b = faults_of(&c->scratch, pair->b);

    ASSAY_EACH_VALUE (fault, b)
        add_fault(c, device, fault->name, assay_tally_count(&a, fault->name) > 0, true);
    ASSAY_EACH_VALUE (fault, a) {
        if (pair->b && !assay_tally_count(&b, fault->name))
            add_fault(c, device, fault->name, true, false);
    }
}

static assay_pair_side pair_side_of(const assay_device_run *entry)
{
    const assay_device *device = entry->device;
    const assay_run *head = entry->run->head;

    return (assay_pair_side){ device->id,     device->host,  device->name, device->uuid,
                              entry->run->id, head->started, head->tag };
}

static void add_pair(comparison *c, const assay_device_match *match)
{
    const assay_device_run *a = match->a ? match->a->latest_ordinary : NULL;
    const assay_device_run *b = match->b ? match->b->latest_ordinary : NULL;
    const assay_device_run *shown = b ? b : a;
    assay_pair *pair;

    if (!shown)
        return;
    pair = ASSAY_ADD_FINDING(c->findings, assay_pair);
    pair->device = assay_device_ref_of(shown->device);
    if (a)
        pair->a = pair_side_of(a);
    if (b)
        pair->b = pair_side_of(b);
    if (a && b) {
        pair->differences =
            assay_config_diff(&c->findings->arena, assay_config_of(a), assay_config_of(b));
        c->self_compared += assay_equal(a->run->id, b->run->id);
    }
    add_changes(c, shown->device, match);
    add_faults(c, shown->device, match);
    assay_arena_free(&c->scratch);
}

/* A problem of B's is a new failure unless the same host had it in A, on whichever rank. */
static void notice_problems(comparison *c, const assay_fleet *a, const assay_fleet *b)
{
    ASSAY_MAP(bool) known = { 0 };

    ASSAY_EACH (problem, a->open_problems) {
        const assay_problem *p = &problem->detail;

        ASSAY_MAP_ENSURE(&c->scratch, known, p->host, p->hardware, p->text);
        assay_problem_notice(c->findings, problem, " in A", false);
    }
    ASSAY_EACH (problem, b->open_problems) {
        const assay_problem *p = &problem->detail;

        assay_problem_notice(c->findings, problem, " in B",
                             !ASSAY_MAP_FIND(known, p->host, p->hardware, p->text));
    }
    assay_arena_free(&c->scratch);
}

static size_t count(const comparison *c, assay_change_verdict verdict)
{
    return assay_findings_with_verdict(c->findings, assay_change_words[verdict]);
}

static void add_headline(const comparison *c, assay_string *text, size_t compared, bool partly)
{
    size_t slower = count(c, ASSAY_CHANGE_SLOWER), faster = count(c, ASSAY_CHANGE_FASTER);
    size_t failures = c->findings->faults - slower - c->vanished;

    if (c->findings->faults) {
        assay_string_add(text, "B is worse than A: ");
        if (c->vanished)
            assay_string_add(text, "%zu device%s vanished, ", c->vanished,
                             c->vanished == 1 ? " has" : "s have");
        assay_string_add(text, "%zu row%s slower, and %zu new failure%s.", slower,
                         slower == 1 ? " is" : "s are", failures, assay_plural(failures));
    } else if (!compared) {
        assay_string_add(
            text,
            "Nothing could be compared: no device has a row with the same parameters in both.");
    } else if (faster) {
        assay_string_add(text, "Nothing is slower in B, and %zu of %zu rows %s faster.", faster,
                         compared, faster == 1 ? "is" : "are");
    } else {
        assay_string_add(text, "%s: none of %zu row%s differs by %g%% and by more than its noise.",
                         partly ? "Compared in part" : "Unchanged", compared,
                         assay_plural(compared), 100 * c->threshold);
    }
}

static void summarize(const comparison *c)
{
    assay_findings *findings = c->findings;
    size_t compared = count(c, ASSAY_CHANGE_SLOWER) + count(c, ASSAY_CHANGE_FASTER) +
                      count(c, ASSAY_CHANGE_UNDECIDED) + count(c, ASSAY_CHANGE_SAME);
    size_t only_a = count(c, ASSAY_CHANGE_ONLY_A);
    size_t others = only_a + count(c, ASSAY_CHANGE_ONLY_B) + count(c, ASSAY_CHANGE_INCOMPARABLE) +
                    count(c, ASSAY_CHANGE_FAILING);
    assay_string text = { 0 };

    if (!compared)
        assay_raise(&findings->judgement, (assay_subject){ .rule = ASSAY_RULE_NOT_JUDGED },
                    "nothing could be compared");
    add_headline(c, &text, compared, others > 0);
    if (others && (compared || findings->faults))
        assay_string_add(&text, " %zu row%s not compared (%zu only in A).", others,
                         others == 1 ? " was" : "s were", only_a);
    findings->summary.text = assay_string_finish(&text);
    findings->summary.threshold = c->threshold;
    findings->summary.verdict = findings->faults ? ASSAY_SUMMARY_FAIL
                                : compared       ? ASSAY_SUMMARY_PASS
                                                 : ASSAY_SUMMARY_UNDECIDED;
}

static void describe_method(const comparison *c)
{
    assay_findings_add_method(c->findings,
                              "Devices are paired by UUID, or as the one device of each side. Of "
                              "a row that was measured several times, the latest counts.");
    if (c->noise > 0)
        assay_findings_add_method(c->findings, INTERVAL "%g%%.", 100 * c->noise);
    else
        assay_findings_add_method(
            c->findings,
            INTERVAL
            "%g%% on a GPU, %g%% for gemm, %g%% by the host's clock, and %g%% over the bus.",
            100 * ASSAY_NOISE_GPU, 100 * ASSAY_NOISE_CAPPED, 100 * ASSAY_NOISE_HOST,
            100 * ASSAY_NOISE_BUS);
    assay_findings_add_method(
        c->findings,
        "A row is faster or slower if it changed by %g%%, and by more than that "
        "noise gives any row in 1 comparison of 100. It is the same if its "
        "samples put the change below that threshold, and otherwise undecided.",
        100 * c->threshold);
}

void assay_compare(const assay_fleet *a, const assay_fleet *b, double threshold, double noise,
                   assay_findings *findings)
{
    assay_arena arena = { 0 };
    assay_device_matches matches = assay_match_devices(&arena, a, b, findings);
    comparison c = { findings, threshold, noise, .vanished = findings->faults };

    assay_judge(&findings->judgement, &(const assay_db *){ &b->db }, 1);
    ASSAY_EACH (match, matches) {
        c.results_in_b += candidates_of(&c.scratch, match->b).count;
        assay_arena_free(&c.scratch);
    }
    ASSAY_EACH (match, matches)
        add_pair(&c, match);
    if (c.self_compared)
        assay_findings_add_notice(
            findings, ASSAY_NOTICE_RUN, "", false,
            "for %zu of %zu pairs, the latest run in A is also that in B, and is compared "
            "with itself; keep the earlier and the later runs in separate files",
            c.self_compared, matches.count);
    notice_problems(&c, a, b);
    summarize(&c);
    describe_method(&c);
    assay_arena_free(&arena);
}
