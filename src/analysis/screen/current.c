/* Finds each device's and link's current results: those that no later run has replaced. */
#include <math.h>

#include "analysis/screen/private.h"
#include "common/util.h"
#include "health/attribution.h"

#define ALIKE_BYTES 1.25                    /* burns whose memory differs by less are alike */
#define BEYOND_CACHE_BYTES (4.0 * ASSAY_GI) /* and so are all that test more than this */

/* The latest run of one device that has a case. */
typedef struct {
    const assay_screened_device *device;
    const assay_host_run *on;
} case_holder;

/* The latest run in which one end of a link had a case, and the longest message so far. */
typedef struct {
    const assay_host_run *on;
    double length;
} link_holder;

typedef ASSAY_LIST(const assay_workload *) workloads;

typedef struct {
    assay_screening *screening;
    assay_arena arena;
    ASSAY_MAP(case_holder) cases;
    ASSAY_MAP(workloads) burn_loads;   /* by case: one for each class of size */
    ASSAY_MAP(link_holder) link_cases; /* by an end and a case */
    ASSAY_MAP(assay_tally) run_hosts;
} finder;

static bool is_link(const assay_result *result)
{
    return *result->peer || assay_result_is_cooperative(result);
}

static bool is_burn(const assay_result *result)
{
    return assay_equal(result->workload->benchmark, "burn");
}

static double speed_of(const assay_result *result)
{
    return assay_speed(result->workload, result->median);
}

static int outcome_order(assay_status status)
{
    return status == ASSAY_STATUS_PASSED ? 0 : status == ASSAY_STATUS_UNSUPPORTED ? 1 : 2;
}

static int by_workload_and_speed(const void *left, const void *right)
{
    const assay_result *a = *(const assay_result *const *)left;
    const assay_result *b = *(const assay_result *const *)right;
    int order = outcome_order(a->status) - outcome_order(b->status);

    if (a->workload != b->workload)
        return a->workload->id < b->workload->id ? -1 : 1;
    return order ? order : (speed_of(a) > speed_of(b)) - (speed_of(a) < speed_of(b));
}

bool assay_next_result_group(const assay_screened_device *device, assay_result_group *group)
{
    const assay_result *const *all = device->results.items;
    size_t first = group->items ? (size_t)(group->items - all) + group->count : 0;
    size_t left = device->results.count - first, passed = 0;

    if (!left)
        return false;
    *group = (assay_result_group){ .items = all + first };
    while (group->count < left && group->items[group->count]->workload == all[first]->workload)
        passed += group->items[group->count++]->status == ASSAY_STATUS_PASSED;
    if (passed)
        group->typical = group->items[is_burn(all[first]) ? passed > 1 : (passed - 1) / 2];
    return true;
}

assay_screened_device *assay_screened_device_of(const assay_screening *s, const char *id)
{
    assay_screened_device **device = ASSAY_MAP_FIND(s->by_id, id);

    return device ? *device : NULL;
}

/* A burn tests the memory that is free, which is seldom the same on two cards. */
static const assay_workload *alike_load(finder *f, const assay_workload *load)
{
    double bytes = fmin(assay_values_number(&load->params, "bytes"), BEYOND_CACHE_BYTES);
    workloads *known = ASSAY_MAP_ENSURE(&f->arena, f->burn_loads, load->name, load->unit);

    if (!(bytes > 0))
        return load;
    ASSAY_EACH_VALUE (other, *known) {
        double theirs = fmin(assay_values_number(&other->params, "bytes"), BEYOND_CACHE_BYTES);

        if (other->revision == load->revision && other->shared_by == load->shared_by &&
            fmax(bytes, theirs) < ALIKE_BYTES * fmin(bytes, theirs))
            return other;
    }
    ASSAY_APPEND(&f->arena, *known, load);
    return load;
}

/* A burn's result is one of its rounds again. */
static bool repeats_round(const assay_device_run *entry, const assay_result *result)
{
    ASSAY_EACH_VALUE (round, entry->rounds) {
        if (round->median == result->median)
            return true;
    }
    return false;
}

static void add_burn(finder *f, assay_screened_device *device, const assay_hardware_run *run,
                     const assay_device_run *entry)
{
    assay_arena *scratch = &f->screening->scratch, arena = { 0 };
    ASSAY_LIST(const assay_result *) all = { 0 };

    ASSAY_EACH_VALUE (round, run->burn_rounds) {
        if (assay_equal(round->device, entry->device->id) && !assay_result_lacks_rate(round))
            ASSAY_APPEND(&arena, all, round);
    }
    ASSAY_EACH_VALUE (result, entry->results) {
        if (is_burn(result) && !assay_result_lacks_rate(result) && !repeats_round(entry, result))
            ASSAY_APPEND(&arena, all, result);
        device->result_count += is_burn(result);
    }
    ASSAY_SORT(all, by_workload_and_speed);
    for (size_t i = 0; i < all.count; i++) {
        assay_result *copy;

        if (i >= 2 && all.items[i - 2]->workload == all.items[i]->workload)
            continue;
        copy = assay_arena_copy(scratch, all.items[i], sizeof *copy);
        copy->workload = alike_load(f, copy->workload);
        ASSAY_APPEND(scratch, device->results, copy);
    }
    assay_arena_free(&arena);
}

/* Notes that a run has a case, and returns whether one that follows it has that too. */
static bool is_superseded(const assay_host_run **latest, const assay_host_run *on)
{
    if (*latest && assay_run_follows(*latest, on))
        return true;
    *latest = on;
    return false;
}

static void add_results(finder *f, assay_screened_device *device, const assay_hardware_run *run,
                        const assay_device_run *entry)
{
    ASSAY_EACH_VALUE (result, entry->results) {
        case_holder *holder;

        if (is_link(result) || is_burn(result) || assay_result_lacks_rate(result))
            continue;
        holder = ASSAY_MAP_ENSURE(&f->arena, f->cases, result->workload->name);
        if (holder->device != device)
            *holder = (case_holder){ device, NULL };
        if (is_superseded(&holder->on, run->on))
            continue;
        ASSAY_APPEND(&f->screening->scratch, device->results, result);
        device->result_count++;
    }
}

/* The short load of a check stands for a burn only where there has been none. */
static bool was_burned(const assay_hardware *hardware)
{
    ASSAY_EACH (run, hardware->runs) {
        if (run->burn_rounds.count && !run->on->run->head->check)
            return true;
    }
    return false;
}

static void find_results(finder *f, assay_screened_device *device)
{
    const assay_hardware *hardware = device->hardware;

    for (size_t i = hardware->runs.count; i-- > 0;) {
        const assay_hardware_run *run = &hardware->runs.items[i];

        ASSAY_EACH_VALUE (entry, run->entries) {
            size_t before = device->results.count;

            if (!assay_equal(entry->device->backend, device->record->backend))
                continue;
            add_results(f, device, run, entry);
            if ((assay_db_run_is_burn(entry->run) || entry->rounds.count ||
                 (entry->results.count && is_burn(entry->results.items[0]))) &&
                !assay_run_is_repeated(hardware, run) &&
                !(entry->run->head->check && was_burned(hardware)))
                add_burn(f, device, run, entry);
            f->screening->superseded += before && before == device->results.count;
        }
    }
    ASSAY_SORT(device->results, by_workload_and_speed);
}

static void add_device(assay_screening *s, const assay_hardware *hardware,
                       const assay_device_run *entry)
{
    assay_screened_device *device =
        ASSAY_MAP_ENSURE(&s->scratch, s->devices, entry->hardware, entry->device->backend);

    *ASSAY_MAP_ENSURE(&s->scratch, s->by_id, entry->device->id) = device;
    device->hardware = hardware;
    device->record = entry->device;
    if (!device->latest || assay_db_run_rank(entry->run) >= assay_db_run_rank(device->latest->run))
        device->latest = entry;
}

static void add_hardware(assay_screening *s, const assay_hardware *hardware)
{
    const char *host = hardware->latest->device->host;

    if (hardware->presence == ASSAY_HARDWARE_REPLACED) {
        assay_findings_add_notice(s->findings, ASSAY_NOTICE_ABSENT, host, false,
                                  "%s has replaced %s, which is left out", host,
                                  hardware->latest->hardware);
        return;
    }
    ASSAY_EACH (run, hardware->runs) {
        ASSAY_EACH_VALUE (entry, run->entries) {
            if (!assay_is_stand_in(entry->device->id))
                add_device(s, hardware, entry);
        }
    }
}

static const assay_tally *hosts_of(finder *f, const assay_db_run *run)
{
    assay_tally *hosts = ASSAY_MAP_ENSURE(&f->arena, f->run_hosts, run->id);

    if (!hosts->count) {
        ASSAY_EACH_VALUE (entry, run->devices)
            assay_tally_add(&f->arena, hosts, entry->device->host);
    }
    return hosts;
}

/* `end` is a link's hardware, or a collective's host. A shorter message is no retest. */
static bool is_retested(finder *f, const assay_link *link, const char *end)
{
    const assay_device_run *writer = link->ends[0].entry;
    const assay_workload *workload = link->result->workload;
    link_holder *holder = ASSAY_MAP_ENSURE(&f->arena, f->link_cases, end, workload->name,
                                           link->within_host ? "within" : "between");
    double length = assay_values_number(&workload->params, "length");

    if (length > holder->length)
        *holder = (link_holder){ NULL, length };
    return is_superseded(&holder->on, ASSAY_MAP_FIND(f->screening->timeline->host_runs,
                                                     writer->run->id, writer->device->host));
}

static bool is_gone(const assay_screening *s, const assay_device_run *entry)
{
    return entry && ASSAY_MAP_FIND(s->timeline->hardware, entry->hardware)->presence !=
                        ASSAY_HARDWARE_PRESENT;
}

/* A link or collective stays until all its ends are measured again, as any may be the bad one. */
static void add_link(finder *f, const assay_device_run *writer, const assay_result *result)
{
    assay_screening *s = f->screening;
    assay_link link = { result, .ends = { { result->device, writer, false } } };
    bool is_current = false;

    if (*result->peer) {
        link.ends[1].id = result->peer;
        link.ends[1].entry = ASSAY_MAP_FIND(writer->run->devices, result->peer);
        link.within_host = !strncmp(result->device, result->peer, strcspn(result->peer, "/") + 1);
        for (assay_link_end *end = link.ends; end < link.ends + 2; end++) {
            end->retested = is_retested(f, &link, end->entry ? end->entry->hardware : end->id);
            is_current |= !end->retested;
        }
    } else {
        link.within_host = hosts_of(f, writer->run)->count == 1 && writer->run->head->nodes <= 1;
        ASSAY_EACH_VALUE (other, *hosts_of(f, writer->run))
            is_current |= !is_retested(f, &link, other->name);
    }
    if (!is_current || is_gone(s, writer) || is_gone(s, link.ends[1].entry))
        return;
    ASSAY_APPEND(&s->scratch, s->links, link);
    for (const assay_link_end *end = link.ends; end < link.ends + 2 && end->id; end++) {
        assay_screened_device *device = assay_screened_device_of(s, end->id);

        if (device)
            device->result_count++;
    }
}

static void find_links(finder *f, const assay_db_run *run)
{
    ASSAY_EACH_VALUE (entry, run->devices) {
        ASSAY_EACH_VALUE (result, entry->results) {
            if (is_link(result) && result->status != ASSAY_STATUS_UNSUPPORTED &&
                !assay_result_lacks_rate(result))
                add_link(f, entry, result);
        }
    }
}

void assay_screen_find_current(assay_screening *s)
{
    finder f = { .screening = s };

    ASSAY_EACH_VALUE (hardware, s->timeline->hardware)
        add_hardware(s, hardware);
    ASSAY_EACH_VALUE (device, s->devices)
        find_results(&f, device);
    for (size_t i = s->timeline->runs.count; i-- > 0;)
        find_links(&f, s->timeline->runs.items[i]);
    assay_arena_free(&f.arena);
}
