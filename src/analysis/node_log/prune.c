/*
 * Finds the runs that a node's log can do without. It knows no rule: it leaves runs out, and asks
 * the judge whether the node's alerts are still the same.
 */
#include "analysis/node_log/private.h"
#include "health/node_readings.h"

typedef struct {
    assay_node_log *log;
    assay_run_list runs; /* oldest first */
    bool *kept, *pinned; /* for each of those */
    uint64_t digest;     /* of the alerts that all of them give */
} pruner;

static bool is_of_node(const assay_node_log *log, const assay_citation *cited)
{
    const assay_alert *alert = cited->alert;

    if (!assay_is_of_hardware(alert) || assay_rule_named(alert->code) == ASSAY_RULE_CLOCK_SKEW)
        return false;
    return assay_is_this_host(alert->host) ||
           (cited->device && assay_tally_count(&log->hardware, cited->device->hardware));
}

/*
 * Two pieces of evidence with one key take the same to clear, so the later stands for both. Thus a
 * fault that every check sees again keeps one run. A burn's parameters vary with the free memory.
 */
static const char *key_of(assay_arena *arena, const assay_citation *cited)
{
    const assay_alert *alert = cited->alert;
    const assay_run *head = cited->run ? cited->run->head : NULL;
    bool is_burn = cited->run && assay_db_run_is_burn(cited->run);

    return assay_arena_format(arena, "%s %u %s %s %s %s %s %s %g %u", alert->code, alert->severity,
                              alert->action, cited->device ? cited->device->hardware : "",
                              alert->peer, is_burn ? alert->workload->name : alert->workload->key,
                              head && head->check && !cited->device ? "" : cited->variant,
                              alert->label, head ? head->burn_seconds : 0, head ? head->check : 0);
}

typedef struct {
    const char *key, *time;
} dated_key;

/* A waiver holds up to a date, so the time of the latest evidence counts too. */
static uint64_t digest_alerts(const assay_node_log *log, const assay_judgement *j)
{
    ASSAY_MAP(dated_key) latest = { 0 };
    assay_arena arena = { 0 };
    uint64_t digest = 0;

    ASSAY_EACH (cited, j->citations) {
        const char *key = is_of_node(log, cited) ? key_of(&arena, cited) : NULL;
        dated_key *own = key ? ASSAY_MAP_ENSURE(&arena, latest, key) : NULL;

        if (own && (!own->key || strcmp(cited->alert->time, own->time) > 0))
            *own = (dated_key){ key, cited->alert->time };
    }
    ASSAY_EACH_VALUE (own, latest)
        digest += assay_hash_text(assay_hash_text(0, own->key), own->time);
    assay_arena_free(&arena);
    return digest;
}

static void judge(assay_judgement *j, assay_run_list runs)
{
    const assay_db *db = &(assay_db){ .runs = { .items = runs.items, .count = runs.count } };

    *j = (assay_judgement){ .policy = { .is_excerpt = true, .has_requirements = true },
                            .cites = true };
    assay_judge(j, &db, 1);
}

static assay_run_list kept_runs(assay_arena *arena, const pruner *p)
{
    assay_run_list kept = { 0 };

    for (size_t i = 0; i < p->runs.count; i++) {
        if (p->kept[i])
            ASSAY_APPEND(arena, kept, p->runs.items[i]);
    }
    return kept;
}

/* Drops the runs from `first` up to `end` if that changes no alert, and returns whether it did. */
static bool try_without(pruner *p, size_t first, size_t end)
{
    assay_arena arena = { 0 };
    bool *before = assay_arena_copy(&arena, p->kept + first, end - first);
    assay_judgement j;
    bool same = true;

    memcpy(p->kept + first, p->pinned + first, end - first);
    if (memcmp(before, p->kept + first, end - first) != 0) {
        judge(&j, kept_runs(&arena, p));
        same = digest_alerts(p->log, &j) == p->digest;
        assay_arena_free(&j.arena);
    }
    if (!same)
        memcpy(p->kept + first, before, end - first);
    assay_arena_free(&arena);
    return same;
}

/* Halving finds the few runs that matter among a year's in a few dozen judgements. */
static void drop_within(pruner *p, size_t first, size_t end)
{
    if (try_without(p, first, end) || end - first == 1)
        return;
    drop_within(p, first + (end - first) / 2, end);
    drop_within(p, first, first + (end - first) / 2);
}

/* A run may lack a reading that a check has, so the latest check counts besides the latest run. */
static bool is_latest(pruner *p, assay_tally *later, const assay_host_run *part, const char *of)
{
    assay_arena *arena = &p->log->arena;
    bool is_first = assay_tally_add(arena, later, of) == 1;

    return (part->run->is_check &&
            assay_tally_add(arena, later, assay_internf("check of %s", of)) == 1) ||
           is_first;
}

/* The next check is held against the latest state of the host, and of each of its devices. */
static void pin_latest(pruner *p, const assay_timeline *timeline, const assay_host *host)
{
    const assay_host_reading *ports = assay_latest_reading_of(host, ASSAY_SOURCE_INFINIBAND);
    assay_tally later = { 0 };

    for (size_t i = 0; ports && i < ports->node->ports.count; i++) {
        /* A port's next flap may be the second within the window. */
        const assay_host_reading *before =
            assay_reading_before_flaps(ports, &ports->node->ports.items[i], 1);

        p->pinned[ports->on->order - 1] = true;
        if (before)
            p->pinned[before->on->order - 1] = true;
    }
    for (size_t i = host->runs.count; i-- > 0;) {
        const assay_host_run *part = host->runs.items[i];
        bool *pin = &p->pinned[part->order - 1];

        if (part->clock_ahead || !part->run->end)
            continue;
        *pin |= is_latest(p, &later, part, "the host");
        *pin |= part->all_gpus && is_latest(p, &later, part, "all GPUs");
        ASSAY_EACH_VALUE (entry, part->devices) {
            const assay_hardware *hardware = ASSAY_MAP_FIND(timeline->hardware, entry->hardware);

            /* A check reads whole cards, and so would never outlast a slice's or a CPU's run. */
            *pin |= hardware->presence == ASSAY_HARDWARE_PRESENT && assay_is_gpu(entry->device) &&
                    !*entry->device->parent && is_latest(p, &later, part, entry->hardware);
        }
    }
}

assay_run_list assay_node_log_prune(assay_node_log *log)
{
    pruner p = { .log = log };
    assay_judgement all;

    judge(&all, (assay_run_list){ log->db.runs.items, .count = log->db.runs.count });
    ASSAY_EACH_VALUE (run, all.timeline.runs)
        ASSAY_APPEND(&log->arena, p.runs, (assay_db_run *)run);
    p.kept = assay_arena_new(&log->arena, p.runs.count, sizeof *p.kept);
    p.pinned = assay_arena_new(&log->arena, p.runs.count, sizeof *p.pinned);
    p.digest = digest_alerts(log, &all);
    for (size_t i = 0; i < p.runs.count; i++) {
        p.kept[i] = true;
        /* Such a run comes back with its file, and whatever has cleared it must still be there. */
        p.pinned[i] = assay_tally_count(&log->unfinished, p.runs.items[i]->id) > 0;
    }
    ASSAY_EACH_VALUE (host, all.timeline.hosts) {
        if (assay_is_this_host(host->name))
            pin_latest(&p, &all.timeline, host);
    }
    assay_arena_free(&all.arena);
    if (p.runs.count)
        drop_within(&p, 0, p.runs.count);
    return kept_runs(&log->arena, &p);
}
