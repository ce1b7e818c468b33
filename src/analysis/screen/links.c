/* Holds each link, and each host's own collective, against the others of its kind. */
#include <math.h>

#include "analysis/screen/cohorts.h"
#include "common/stats.h"
#include "common/util.h"
#include "health/attribution.h"
#include "health/rail_survey.h"

#define MAX_LATENCY_RATIO 2.5 /* more switches between two hosts explain this much */
#define MIN_FOR_GROSS 3       /* links, to tell one that has under ASSAY_GROSS_SHARE */

/* The speeds of some links. The median is found when it is first needed. */
typedef struct {
    assay_reals speeds;
    double median;
} speed_set;

/* The links that devices of one model wrote, either within hosts or between them. */
typedef struct {
    ASSAY_LIST(const assay_link *) links; /* that passed */
    assay_cohorts cohorts;
    ASSAY_MAP(speed_set) sets; /* by workload, and by workload and pair of slots */
} link_kind;

static bool is_pair(const assay_link *link)
{
    return link->ends[1].id != NULL;
}

static double speed_of(const assay_link *link)
{
    return assay_speed(link->result->workload, link->result->median);
}

static speed_set *pooled_set(link_kind *kind, const assay_link *link)
{
    return ASSAY_MAP_ENSURE(&kind->cohorts.arena, kind->sets, link->result->workload->key);
}

/* Returns the links between the same two slots of any host; NULL if this one has no such slots. */
static speed_set *slot_set(link_kind *kind, const assay_link *link)
{
    const assay_device_run *near = link->ends[0].entry, *far = link->ends[1].entry;

    if (!link->within_host || !far || !*near->device->pci || !*far->device->pci)
        return NULL;
    return ASSAY_MAP_ENSURE(&kind->cohorts.arena, kind->sets, link->result->workload->key,
                            near->run->head->cpu, near->device->pci, far->device->pci);
}

static double median_of(speed_set *set)
{
    if (set->median == 0)
        set->median = assay_median(set->speeds.items, set->speeds.count);
    return set->median;
}

/* A host's pairs of GPUs may differ by design, which the same pair in enough other hosts shows. */
static speed_set *usual_set(link_kind *kind, const assay_link *link)
{
    speed_set *slots = slot_set(kind, link);

    return slots && slots->speeds.count >= ASSAY_MIN_COHORT ? slots : pooled_set(kind, link);
}

void assay_screen_mark_link(assay_screening *s, const assay_link *link)
{
    const assay_db_run *run = link->ends[0].entry->run;

    for (size_t i = 0; i < (is_pair(link) ? 2 : run->devices.count); i++) {
        assay_screened_device *device = assay_screened_device_of(
            s, is_pair(link) ? link->ends[i].id : run->devices.items[i]->device->id);

        if (device)
            device->judged = true;
    }
}

static assay_slow_link describe_slow(link_kind *kind, const assay_link *link)
{
    const assay_workload *workload = link->result->workload;
    speed_set *usual = usual_set(kind, link);
    assay_slow_link slow = { link,
                             { link->result, assay_speed(workload, median_of(usual)),
                               .what = is_pair(link) ? "other links'" : "other hosts'" },
                             .may_be_design = link->within_host && usual != slot_set(kind, link) };

    if (link->result->cause_kind == ASSAY_CAUSE_SHARED ||
        (!link->within_host && workload->better == ASSAY_BETTER_LOWER &&
         MAX_LATENCY_RATIO * speed_of(link) > median_of(usual)))
        slow.severity = ASSAY_SEVERITY_WARN;
    /* A ring has too few links for a common end to show that design is not the cause. */
    if (slow.may_be_design && !link->result->route && assay_values_find(&workload->params, "cards"))
        slow.severity = ASSAY_SEVERITY_WARN;
    return slow;
}

static void screen_kind(assay_screening *s, link_kind *kind, assay_slow_links *slow)
{
    assay_cohorts *cohorts = &kind->cohorts;

    ASSAY_EACH_VALUE (link, kind->links) {
        speed_set *pooled = pooled_set(kind, link), *slots = slot_set(kind, link);

        ASSAY_APPEND(&cohorts->arena, pooled->speeds, speed_of(link));
        if (slots)
            ASSAY_APPEND(&cohorts->arena, slots->speeds, speed_of(link));
    }
    ASSAY_EACH_VALUE (link, kind->links)
        assay_cohorts_add(cohorts, link->result,
                          speed_of(link) * median_of(pooled_set(kind, link)) /
                              median_of(usual_set(kind, link)),
                          true);
    assay_cohorts_solve(cohorts, "links or hosts");
    for (size_t i = 0; i < kind->links.count; i++) {
        const assay_cohort_sample *sample = &cohorts->samples.items[i];
        const assay_cohort_stats *stats = &cohorts->stats[sample->cohort];

        if (stats->count >= ASSAY_MIN_COHORT)
            assay_screen_mark_link(s, kind->links.items[i]);
        if (sample->slow ||
            (stats->count >= MIN_FOR_GROSS && stats->count < ASSAY_MIN_COHORT &&
             sample->speed < fmin(ASSAY_GROSS_SHARE, 1 - s->threshold) * stats->median))
            ASSAY_APPEND(&s->scratch, *slow, describe_slow(kind, kind->links.items[i]));
    }
    assay_arena_free(&cohorts->arena);
}

/* Returns whether the end got an alert. `common` counts its slow links, if it is their common end.
 */
static bool blame_end(assay_screening *s, assay_subject subject, const assay_slow_link *slow,
                      size_t side, size_t common)
{
    const assay_link_end *end = &slow->link->ends[side];
    assay_shortfall shortfall = slow->shortfall;

    if (end->retested)
        return false;
    if (end->entry && !assay_is_stand_in(end->id))
        subject.device = end->entry;
    else
        subject.host = end->entry ? end->entry->device->host
                                  : assay_internf("%.*s", (int)strcspn(end->id, "/"), end->id);
    shortfall.peer = slow->link->ends[!side].id;
    if (common)
        shortfall.hint = assay_internf("this is the common end of %zu slow links", common);
    else
        subject.peer = shortfall.peer;
    assay_screen_add_shortfall(s, subject, shortfall);
    return true;
}

static bool blame_pair(assay_screening *s, assay_subject subject, const assay_slow_link *slow,
                       const assay_failures *failures)
{
    assay_attribution found = assay_attribute(failures, slow->link->result);
    bool blamed = false;

    for (size_t side = 0; side < 2; side++) {
        const char *id = slow->link->ends[side].id;
        const assay_device_failures *own = ASSAY_MAP_FIND(*failures, id);

        if (!own || !assay_attribution_includes(found, id))
            continue;
        if (slow->may_be_design && found.devices[1] && own->partners.count > 1)
            subject.severity = ASSAY_SEVERITY_WARN;
        blamed |= blame_end(s, subject, slow, side, found.devices[1] ? 0 : own->partners.count);
    }
    return blamed;
}

/* As a link goes to its two ends, a collective goes to its hosts if at most two are in doubt. */
static void blame_collective(assay_screening *s, assay_subject subject, const assay_slow_link *slow)
{
    assay_shortfall shortfall = slow->shortfall;
    assay_tally hosts = { 0 }, suspects = { 0 };

    ASSAY_EACH_VALUE (entry, subject.run->devices) {
        const char *host = entry->device->host;

        assay_tally_add(&s->scratch, &hosts, host);
        if (slow->link->within_host || !slow->cleared || !assay_tally_count(slow->cleared, host))
            assay_tally_add(&s->scratch, &suspects, host);
    }
    shortfall.hint = slow->link->within_host ? "that is of all the host's ranks together"
                                             : "that is of all ranks together, on several hosts";
    suspects = suspects.count ? suspects : hosts;
    /* A file may lack some of a job's hosts. */
    if (suspects.count > 2 || (int64_t)hosts.count < subject.run->head->nodes) {
        assay_screen_add_shortfall(s, subject, shortfall);
        return;
    }
    ASSAY_EACH_VALUE (host, suspects) {
        subject.host = host->name;
        assay_screen_add_shortfall(s, subject, shortfall);
    }
}

size_t assay_screen_blame_links(assay_screening *s, const assay_slow_links *slow,
                                assay_rule_id rule, const char *variant)
{
    assay_arena arena = { 0 };
    ASSAY_MAP(assay_failures) by_case = { 0 };
    size_t blamed = 0;

    ASSAY_EACH (item, *slow)
        assay_failures_add(&arena,
                           ASSAY_MAP_ENSURE(&arena, by_case, item->link->result->workload->name),
                           item->link->result);
    ASSAY_EACH (item, *slow) {
        const assay_link *link = item->link;
        const assay_device_run *writer = link->ends[0].entry;
        assay_subject subject = { rule, .run = writer->run, .severity = item->severity,
                                  .variant = variant };

        if (is_pair(link)) {
            blamed +=
                blame_pair(s, subject, item, ASSAY_MAP_FIND(by_case, link->result->workload->name));
            continue;
        }
        blame_collective(s, subject, item);
        blamed++;
    }
    assay_arena_free(&arena);
    return blamed;
}

/* A node's routes differ by design, and so do the numbers of NVLinks between the cards of a mesh.
 */
static const char *design_of(const assay_result *result)
{
    return assay_internf("%u %.0f", (unsigned)result->route,
                         result->route == ASSAY_ROUTE_NVLINK ? assay_real_or_zero(result->peak)
                                                             : 0);
}

/* A result of ranks on several hosts cannot say which of them is slow, and so has no cohort. */
void assay_screen_links(assay_screening *s)
{
    ASSAY_MAP(link_kind) kinds = { 0 };
    assay_slow_links slow = { 0 };

    ASSAY_EACH (link, s->links) {
        const assay_device *writer = link->ends[0].entry->device;
        link_kind *kind;

        if (!is_pair(link) && !link->within_host)
            continue;
        /* The judge has held the rails against each other, as it did in the run. */
        if (assay_result_is_of_rail(link->result)) {
            assay_screen_mark_link(s, link);
            continue;
        }
        kind = ASSAY_MAP_ENSURE(&s->scratch, kinds, writer->name, writer->backend,
                                link->within_host ? "within" : "between", design_of(link->result));
        kind->cohorts.screening = s;
        kind->cohorts.example = writer;
        if (link->result->status == ASSAY_STATUS_PASSED) {
            ASSAY_APPEND(&s->scratch, kind->links, link);
        } else {
            size_t index = assay_cohorts_enter(&kind->cohorts, link->result->workload);

            kind->cohorts.records.items[index]->failed++;
        }
    }
    ASSAY_EACH_VALUE (kind, kinds)
        screen_kind(s, kind, &slow);
    assay_screen_blame_links(s, &slow, ASSAY_RULE_SLOW_LINK, NULL);
}
