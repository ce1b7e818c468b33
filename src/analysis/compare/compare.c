/* Takes a comparison through its steps, and sums it up. */
#include "analysis/compare/private.h"

#include "analysis/config_diff.h"
#include "common/util.h"
#include "results/describe.h"

#define INTERVAL                                                                                   \
    "A change's interval is at 95%%. It allows for noise between runs, which samples do not "      \
    "show: "

static assay_pair_side pair_side_of(const assay_device_run *entry)
{
    const assay_device *device = entry->device;
    const assay_run *head = entry->run->head;

    return (assay_pair_side){ device->id,     device->host,  device->name, device->uuid,
                              entry->run->id, head->started, head->tag };
}

/* Returns whether both sides of the pair are one run. */
static bool add_pair(assay_comparison *c, const assay_device_match *match)
{
    const assay_device_run *a = match->a ? match->a->latest_ordinary : NULL;
    const assay_device_run *b = match->b ? match->b->latest_ordinary : NULL;
    const assay_device_run *shown = b ? b : a;
    assay_pair *pair;

    if (!shown)
        return false;
    pair = ASSAY_ADD_FINDING(c->findings, assay_pair);
    pair->device = assay_device_ref_of(shown->device);
    if (a)
        pair->a = pair_side_of(a);
    if (b)
        pair->b = pair_side_of(b);
    if (a && b)
        pair->differences =
            assay_config_diff(&c->findings->arena, assay_config_of(a), assay_config_of(b));
    assay_compare_match_results(c, shown->device, match);
    assay_compare_add_health(c, shown->device, match);
    return a && b && assay_equal(a->run->id, b->run->id);
}

static size_t count(const assay_comparison *c, assay_change_verdict verdict)
{
    return assay_findings_with_verdict(c->findings, assay_change_words[verdict]);
}

static void add_headline(const assay_comparison *c, assay_string *text, size_t compared,
                         bool partly)
{
    size_t slower = count(c, ASSAY_CHANGE_SLOWER), faster = count(c, ASSAY_CHANGE_FASTER);
    size_t failures = count(c, ASSAY_CHANGE_FAILED);

    if (c->worst_pool) {
        assay_string_add(text, "B is worse than A: %s.",
                         assay_compare_describe_loss(c->worst_pool));
        if (c->slower_pools > 1)
            assay_string_add(text, " %zu cases are slower in all.", c->slower_pools);
    } else if (slower || failures || c->vanished) {
        assay_string_add(text, "B is worse than A: ");
        if (c->vanished)
            assay_string_add(text, "%zu device%s vanished, ", c->vanished,
                             c->vanished == 1 ? " has" : "s have");
        assay_string_add(text, "%zu result%s slower, and %zu new failure%s.", slower,
                         slower == 1 ? " is" : "s are", failures, assay_plural(failures));
    } else if (!compared) {
        assay_string_add(
            text,
            "Nothing could be compared: no device has a result with the same parameters in both.");
    } else if (faster) {
        assay_string_add(text, "Nothing is slower in B, and %zu of %zu results %s faster.", faster,
                         compared, faster == 1 ? "is" : "are");
    } else {
        assay_string_add(text,
                         "%s: none of %zu result%s differs by %g%% and by more than its noise.",
                         partly                                     ? "Compared in part"
                         : assay_exit_status(c->b.judgement, false) ? "No change of speed"
                                                                    : "Unchanged",
                         compared, assay_plural(compared), 100 * c->threshold);
    }
}

static void summarize(const assay_comparison *c)
{
    assay_findings *findings = c->findings;
    size_t compared, only_a, others = 0;
    assay_string text = { 0 };

    ASSAY_EACH_VALUE (record, findings->records) {
        const assay_change *change = assay_as_change(record);

        if (change)
            assay_findings_add_verdict(findings, assay_change_words[change->verdict]);
        others += change && change->verdict == ASSAY_CHANGE_FAILING && *change->workload->case_name;
    }
    compared = count(c, ASSAY_CHANGE_SLOWER) + count(c, ASSAY_CHANGE_FASTER) +
               count(c, ASSAY_CHANGE_UNDECIDED) + count(c, ASSAY_CHANGE_SAME);
    only_a = count(c, ASSAY_CHANGE_ONLY_A);
    others += only_a + count(c, ASSAY_CHANGE_ONLY_B) + count(c, ASSAY_CHANGE_INCOMPARABLE);
    if (!compared && assay_exit_status(c->b.judgement, false) == ASSAY_EXIT_OK)
        assay_raise(c->b.judgement, (assay_subject){ .rule = ASSAY_RULE_NOT_JUDGED },
                    "A and B have no result in common");
    add_headline(c, &text, compared, others > 0);
    if (others && compared)
        assay_string_add(&text, " %zu result%s not compared (%zu only in A).", others,
                         others == 1 ? " was" : "s were", only_a);
    findings->summary.text = assay_string_finish(&text);
    findings->summary.threshold = c->threshold;
}

static void describe_method(const assay_comparison *c)
{
    assay_findings_add_method(c->findings,
                              "Devices are paired by UUID, or as the one device of each side. Of "
                              "a result that was measured several times, the latest counts.");
    if (c->noise > 0)
        assay_findings_add_method(c->findings, INTERVAL "%g%%.", 100 * c->noise);
    else
        assay_findings_add_method(c->findings,
                                  INTERVAL "%g%% on a GPU, %g%% for gemm, %g%% by the host's "
                                           "clock, and %g%% over the bus. Where a side has "
                                           "several runs, their spread takes the place of that.",
                                  100 * ASSAY_NOISE_GPU, 100 * ASSAY_NOISE_CAPPED,
                                  100 * ASSAY_NOISE_HOST, 100 * ASSAY_NOISE_BUS);
    assay_findings_add_method(
        c->findings,
        "A result is faster or slower if it changed by %g%%, and by more than that "
        "noise gives any result in 1 comparison of 100. It is the same if its "
        "samples put the change below that threshold, and otherwise undecided.",
        100 * c->threshold);
    assay_findings_add_method(
        c->findings,
        "Each case is also tested by its median change over all paired devices of a model, which "
        "are taken to share %g%% of noise in a run. If they differ by more than their noise "
        "explains, each is judged by their spread.",
        100 * ASSAY_NOISE_COMMON);
}

void assay_compare(assay_fleet *a, assay_fleet *b, double threshold, double noise,
                   assay_findings *findings)
{
    assay_judgement of_a = { 0 };
    assay_comparison c = { findings, threshold, noise, .a = { a, .judgement = &of_a },
                           .b = { b, .judgement = &findings->judgement } };
    assay_device_matches matches;
    size_t self_compared = 0;

    assay_db_unify_hosts((assay_db *[]){ &a->db, &b->db }, 2, NULL);
    assay_compare_judge_sides(&c);
    matches = assay_compare_match_devices(&c);
    ASSAY_EACH (match, matches)
        self_compared += add_pair(&c, match);
    if (self_compared)
        assay_findings_add_notice(
            findings, ASSAY_NOTICE_RUN, "", false,
            "for %zu of %zu pairs, the latest run in A is also that in B, and is compared "
            "with itself; keep the earlier and the later runs in separate files",
            self_compared, matches.count);
    assay_compare_add_notices(&c);
    assay_compare_test_rates(&c);
    summarize(&c);
    describe_method(&c);
    assay_arena_free(&of_a.arena);
    assay_arena_free(&c.arena);
}
