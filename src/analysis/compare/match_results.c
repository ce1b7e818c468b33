/* Pairs the results of one device in A with those in B, and finds those that B has lost. */
#include "analysis/compare/private.h"

#include <math.h>

#include "common/util.h"
#include "results/describe.h"

#define MAX_NAMED 3 /* of the results that B lacks, in an alert */

/* One side's results of one workload, with one peer and, on a shared device, of one rank. */
typedef struct candidate {
    assay_result_series series;
    struct candidate *match;        /* on the other side */
    struct candidate *next_of_case; /* among those of A that have no match */
} candidate;
typedef ASSAY_MAP(candidate) candidates;

typedef struct {
    assay_comparison *c;
    const assay_device *device;
    const assay_device_run *in_b; /* the device, through any back end; NULL if B lacks it */
    assay_arena arena;
    size_t wanted, lost; /* of A's results that passed */
    assay_string lost_names;
    const assay_workload *first_lost;
} pair_state;

static const char *rank_key(const assay_result *result)
{
    return result->workload->shared_by > 1 && result->rank > 0 ? assay_internf("%d", result->rank)
                                                               : "";
}

/* A link's far end is known by its hardware, as its ID has some spelling of its host's name. */
static const char *peer_key(const assay_device_run *entry, const assay_device_result *result)
{
    const char *id = assay_device_result_peer(result);
    const assay_device_run *peer = *id ? ASSAY_MAP_FIND(entry->run->devices, id) : NULL;

    return peer ? peer->hardware : id;
}

#define CANDIDATE_KEY(entry, result)                                                               \
    (result)->record->workload->key, peer_key(entry, result), rank_key((result)->record)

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

/* Of the results that other devices wrote, only those count that fail by this device's fault. */
static candidates candidates_of(assay_arena *arena, const assay_fleet_device *device)
{
    candidates all = { 0 };

    for (size_t i = 0; device && i < device->results.count; i++) {
        const assay_device_result *result = &device->results.items[i];
        const assay_device_run *entry = device->runs.items[result->run];
        assay_result_series *series;

        if (result->borrowed && (!failed(result) || result->superseded))
            continue;
        series = &ASSAY_MAP_ENSURE(arena, all, CANDIDATE_KEY(entry, result))->series;
        series->latest = result;
        series->entry = entry;
        if (passed(result))
            ASSAY_APPEND(arena, series->logs,
                         log(assay_speed(result->record->workload, result->record->median)));
    }
    return all;
}

static const char *describe_mismatch(const assay_device_result *a, const assay_device_result *b)
{
    const char *in_a = assay_describe_workload(a->record->workload);
    const char *in_b = assay_describe_workload(b->record->workload);

    if (a->record->workload->parallel != b->record->workload->parallel)
        return assay_internf("only %s ran under --parallel",
                             a->record->workload->parallel ? "A" : "B");
    if (!assay_equal(in_a, in_b))
        return assay_internf("the parameters differ: %s in A, and %s in B", in_a, in_b);
    return assay_equal(assay_device_result_peer(a), assay_device_result_peer(b))
               ? "the revision or the unit differs"
               : "the peer differs";
}

/* Gives the verdict and the text where there are no two rates of one workload. */
static assay_change_verdict compare_statuses(assay_change *change, const assay_device_result *a,
                                             const assay_device_result *b)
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
    if (a && b && passed(a) && passed(b)) {
        change->text = describe_mismatch(a, b);
        return ASSAY_CHANGE_INCOMPARABLE;
    }
    if (a && b)
        change->text = passed(b) ? "unsupported in A"
                                 : assay_internf("unsupported in B%s%s",
                                                 *b->record->reason ? ": " : "", b->record->reason);
    return passed(b) ? ASSAY_CHANGE_ONLY_B : ASSAY_CHANGE_ONLY_A;
}

static assay_change_side side_of(const assay_result *r)
{
    return (assay_change_side){ r->status, r->median, r->low, r->high, r->peak, r->reason };
}

static bool is_burn(const assay_device_result *result)
{
    return assay_equal(result->record->workload->benchmark, "burn");
}

/*
 * Whether B should have a rate for a result of A's. A link needs its far end, a burn is no part of
 * an ordinary run, and another model of device may be unable to do the work.
 */
static bool is_wanted(const pair_state *p, const assay_result_series *a,
                      const assay_device_result *b)
{
    const char *peer = peer_key(a->entry, a->latest);

    return p->in_b && passed(a->latest) && !is_burn(a->latest) && (b || !a->latest->superseded) &&
           (!*peer || assay_compared_hardware(&p->c->b, peer)) &&
           (!b || assay_equal(a->entry->device->name, p->device->name));
}

/* A result that failed in B is not lost: the judge has an alert for it. */
static void count_loss(pair_state *p, const assay_change *change, const assay_device_result *b)
{
    bool lost = !b || b->record->status == ASSAY_STATUS_UNSUPPORTED ||
                (passed(b) && change->verdict == ASSAY_CHANGE_INCOMPARABLE);

    p->wanted++;
    if (!lost || ++p->lost > MAX_NAMED)
        return;
    p->first_lost = p->first_lost ? p->first_lost : change->workload;
    assay_string_join(&p->lost_names, ", ", "%s%s", change->workload->name,
                      b ? assay_internf(" (%s)", change->text) : "");
}

/* One side may be NULL. `alike` says that both measured the same thing. */
static void add_change(pair_state *p, const candidate *in_a, const candidate *in_b, bool alike)
{
    const assay_device_result *a = in_a ? in_a->series.latest : NULL;
    const assay_device_result *b = in_b ? in_b->series.latest : NULL;
    const assay_device_result *shown = b ? b : a;
    assay_change *change;

    if (!shown || (!passed(a) && !failed(a) && !passed(b) && !failed(b)))
        return;
    /* A burn is no part of an ordinary run, so the other side does not lack it. */
    if ((!a || !b) && passed(shown) && is_burn(shown))
        return;
    change = ASSAY_ADD_FINDING(p->c->findings, assay_change);
    change->device = assay_device_ref_of(p->device);
    change->workload = shown->record->workload;
    change->peer = assay_device_result_peer(shown);
    /* Rank 0 only wrote a result of all ranks, and its host is not to be drained for it. */
    if (assay_result_is_cooperative(shown->record) && !*shown->record->culprit)
        change->device.host = "";
    if (a)
        change->a = side_of(a->record);
    if (b)
        change->b = side_of(b->record);
    if (alike && passed(a) && passed(b))
        assay_compare_add_rates(p->c, change, &in_a->series, &in_b->series);
    else
        change->verdict = compare_statuses(change, a, b);
    if (b && failed(b) && change->verdict != ASSAY_CHANGE_ONLY_B)
        change->fault = assay_compare_claim_failure(p->c, in_b->series.entry, b->record);
    if (change->fault)
        change->device.host = p->device->host;
    if (a && is_wanted(p, &in_a->series, b))
        count_loss(p, change, b);
}

typedef ASSAY_MAP(candidate *) candidates_by_case;

/* Chains A's current results that have no match, by their case and in their order. */
static candidates_by_case chain_unmatched(assay_arena *arena, const candidates *in_a)
{
    candidates_by_case first = { 0 };

    for (size_t i = in_a->count; i-- > 0;) {
        candidate *a = in_a->items[i], **head;

        if (a->match || a->series.latest->superseded)
            continue;
        head = ASSAY_MAP_ENSURE(arena, first, a->series.latest->record->workload->name);
        a->next_of_case = *head;
        *head = a;
    }
    return first;
}

/* Matches a result of B's with an unmatched one of A's of the same case, and returns that. */
static const candidate *match_by_case(candidates_by_case *unmatched, candidate *b)
{
    candidate **head = ASSAY_MAP_FIND(*unmatched, b->series.latest->record->workload->name);
    candidate *a = head && !b->series.latest->superseded ? *head : NULL;

    if (a) {
        *head = a->next_of_case;
        a->match = b;
    }
    return a;
}

static void raise_lost(pair_state *p)
{
    assay_judgement *j = p->c->b.judgement;
    assay_subject subject = { ASSAY_RULE_NOT_JUDGED, p->in_b, .workload = p->first_lost };

    if (p->lost > MAX_NAMED)
        assay_string_add(&p->lost_names, " and %zu more", p->lost - MAX_NAMED);
    assay_alert_add_evidence(
        j,
        assay_raise(j, subject, "B lacks %zu of the %zu result%s that A has: %s", p->lost,
                    p->wanted, assay_plural(p->wanted), assay_string_finish(&p->lost_names)),
        "missing", (double)p->lost);
}

void assay_compare_match_results(assay_comparison *c, const assay_device *device,
                                 const assay_device_match *match)
{
    const assay_hardware *hardware =
        assay_compared_hardware(&c->b, (match->b ? match->b : match->a)->latest->hardware);
    pair_state p = { c, device, .in_b = hardware ? hardware->latest : NULL };
    candidates in_a = candidates_of(&p.arena, match->a), in_b = candidates_of(&p.arena, match->b);
    candidates_by_case unmatched;

    ASSAY_EACH_VALUE (b, in_b) {
        b->match = ASSAY_MAP_FIND(in_a, CANDIDATE_KEY(b->series.entry, b->series.latest));
        if (b->match)
            b->match->match = b;
    }
    unmatched = chain_unmatched(&p.arena, &in_a);
    ASSAY_EACH_VALUE (b, in_b)
        add_change(&p, b->match ? b->match : match_by_case(&unmatched, b), b, b->match != NULL);
    ASSAY_EACH_VALUE (a, in_a) {
        if (!a->match)
            add_change(&p, a, NULL, false);
    }
    if (p.lost)
        raise_lost(&p);
    assay_arena_free(&p.arena);
}
