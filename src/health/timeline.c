#include "health/timeline.h"

#include <math.h>
#include <time.h>

#include "common/util.h"
#include "health/attribution.h"
#include "health/thresholds.h"

#define CLOCK_SLACK_S 600
#define DAY_S 86400

bool assay_is_gpu(const assay_device *device)
{
    return device->kind != ASSAY_DEVICE_CPU && !assay_is_stand_in(device->id);
}

/* Of two runs that began in one second, the later is that which ended later, or was read later. */
static int by_time(const void *left, const void *right)
{
    const assay_db_run *a = *(const assay_db_run *const *)left;
    const assay_db_run *b = *(const assay_db_run *const *)right;
    int order = strcmp(a->started, b->started);

    if (!order && a->end && b->end)
        order = strcmp(a->end->ended, b->end->ended);
    if (!order)
        order = (a->sequence > b->sequence) - (a->sequence < b->sequence);
    return order;
}

static void list_runs(assay_arena *arena, assay_timeline *timeline, const assay_db *const *dbs,
                      size_t count)
{
    assay_tally listed = { 0 };

    for (size_t i = count; i-- > 0;) {
        ASSAY_EACH_VALUE (run, dbs[i]->runs) {
            if ((run->devices.count || (!run->head->analysis && (run->has_head || run->end))) &&
                assay_tally_add(arena, &listed, run->id) == 1)
                ASSAY_APPEND(arena, timeline->runs, run);
        }
    }
    ASSAY_SORT(timeline->runs, by_time);
}

static assay_host_run *enter_host(assay_arena *arena, assay_timeline *timeline, size_t order,
                                  const char *name)
{
    const assay_db_run *run = timeline->runs.items[order - 1];
    assay_host_run *part = ASSAY_MAP_ENSURE(arena, timeline->host_runs, run->id, name);
    assay_host *host = ASSAY_MAP_ENSURE(arena, timeline->hosts, name);

    if (!part->run) {
        host->name = name;
        *part = (assay_host_run){ run, host, .order = order };
        ASSAY_APPEND(arena, host->runs, part);
    }
    return part;
}

/* A check asks no back end, so what only those report stays as the GPU's last run recorded it. */
static const assay_device_run *complete_checked(assay_arena *arena, const assay_device_run *entry,
                                                const assay_device *last)
{
    assay_device_run *copy = assay_arena_copy(arena, entry, sizeof *entry);
    assay_device *device = assay_arena_copy(arena, entry->device, sizeof *device);

    copy->device = device;
    device->name = *device->name ? device->name : last->name;
    device->model = last->model;
    device->compute_capability = last->compute_capability;
    device->runtime = last->runtime;
    device->toolkit = last->toolkit;
    device->units = last->units;
    device->clock_mhz = last->clock_mhz;
    device->cache_bytes = last->cache_bytes;
    device->peaks = last->peaks;
    device->memory_bytes = device->ecc == last->ecc ? last->memory_bytes : -1;
    if (!*device->link && assay_equal(device->pci, last->pci))
        device->link = last->link;
    return copy;
}

static void add_device(assay_arena *arena, assay_timeline *timeline, assay_host_run *part,
                       const assay_device_run *entry)
{
    assay_hardware *hardware = ASSAY_MAP_ENSURE(arena, timeline->hardware, entry->hardware);
    assay_hardware_run *run;

    if (entry->run->is_check && hardware->latest && entry->device->units < 0)
        entry = complete_checked(arena, entry, hardware->latest->device);
    ASSAY_APPEND(arena, part->devices, entry);
    if (assay_is_gpu(entry->device))
        assay_tally_add(arena, &part->gpus, entry->hardware);
    if (!hardware->latest || hardware->latest->run != entry->run) {
        ASSAY_PUSH(arena, hardware->runs)->on = part;
        hardware->latest = entry;
    }
    run = &hardware->runs.items[hardware->runs.count - 1];
    ASSAY_APPEND(arena, run->entries, entry);
    ASSAY_EACH_VALUE (round, entry->rounds)
        ASSAY_APPEND(arena, run->burn_rounds, assay_round_as_result(arena, entry->device, round));
    run->load_s += entry->load_s;
    run->passed += entry->passed;
    ASSAY_EACH_VALUE (result, entry->results)
        run->failed += assay_status_is_failure(result->status);
    ASSAY_EACH_VALUE (round, entry->rounds)
        run->failed += assay_status_is_failure(round->status);
}

/* Ranks take a GPU each, so they are known to have taken all only if some had to share. */
static bool has_all_gpus(const assay_host_run *part)
{
    const assay_run *head = part->run->head;
    bool launched = head->nodes >= 0 || head->ranks > 1, shared = false;

    if (!part->run->end || head->selection.devices != ASSAY_SCOPE_ALL)
        return false;
    if (!part->gpus.count && !part->run->is_check)
        return head->selection.backends == ASSAY_SCOPE_ALL &&
               part->run->end->exit_status != ASSAY_EXIT_SELF;
    ASSAY_EACH_VALUE (entry, part->devices)
        shared |= entry->device->shared_by > 1;
    return !launched || shared;
}

/* A file is appended to, so a run that stands before another of its host should be the earlier. */
static void check_clock(const assay_host *host)
{
    double now_s = (double)time(NULL);

    for (size_t i = 0; i < host->runs.count; i++) {
        assay_host_run *part = host->runs.items[i];
        double start_s = assay_time_seconds(part->run->started);

        part->clock_ahead = start_s > now_s + CLOCK_SLACK_S;
        for (size_t k = i; k-- > 0 && !part->clock_ahead;) {
            const assay_db_run *before = host->runs.items[k]->run;
            double gap_s = start_s - assay_time_seconds(before->started);

            if (!(gap_s < DAY_S))
                break;
            part->clock_ahead = before->file == part->run->file &&
                                before->sequence > part->run->sequence && gap_s > CLOCK_SLACK_S;
        }
    }
}

static void list_readings(assay_arena *arena, assay_host *host, bool clock_ahead)
{
    ASSAY_EACH_VALUE (part, host->runs) {
        for (size_t i = 0; part->clock_ahead == clock_ahead && i < part->nodes.count; i++)
            ASSAY_APPEND(arena, host->readings, (assay_host_reading){ part, part->nodes.items[i] });
    }
}

/* The MIG slices of a GPU have its address, and a back end may know a GPU by that alone. */
static const char *slot_of(const assay_device_run *entry)
{
    return assay_starts_with(entry->hardware, "GPU-") ? entry->device->pci : "";
}

/* A check finds every card of NVIDIA's, and one of AMD's if it finds others. */
static bool check_could_reach(const assay_host_run *check, const assay_device *device)
{
    bool has_like = false;

    ASSAY_EACH_VALUE (theirs, check->devices)
        has_like |= assay_equal(theirs->device->vendor, device->vendor);
    return has_like || (assay_is_nvidia(device) && *device->uuid && *device->pci);
}

/* CUDA does not show a card under MIG that has no slice, nor OpenCL every card of AMD's. */
static bool is_only_for_checks(const assay_hardware_run *last)
{
    const assay_device *device = last->entries.items[0]->device;
    const assay_gpu_state *gpu = last->on->run->is_check && last->on->nodes.count
                                     ? assay_node_gpu(last->on->nodes.items[0], device)
                                     : NULL;

    return gpu && (gpu->mig || (!assay_is_nvidia(device) && device->units < 0));
}

/* Whether the run used a back end that would have found the GPU, or found no GPU through any. */
static bool could_reach(const assay_host_run *later, const assay_hardware_run *last)
{
    if (later->run->is_check)
        return check_could_reach(later, last->entries.items[0]->device);
    if (is_only_for_checks(last))
        return false;
    ASSAY_EACH_VALUE (theirs, later->devices) {
        ASSAY_EACH_VALUE (own, last->entries) {
            if (assay_is_gpu(theirs->device) &&
                assay_equal(theirs->device->backend, own->device->backend))
                return true;
        }
    }
    return !later->gpus.count;
}

/* Without an address, a GPU is replaced if its host has as many as before, and a new one. */
static bool has_heir(const assay_timeline *timeline, const assay_host_run *later,
                     const assay_hardware *gpu, const assay_host_run *last)
{
    ASSAY_EACH_VALUE (entry, later->devices) {
        const assay_hardware *other = ASSAY_MAP_FIND(timeline->hardware, entry->hardware);

        if (*gpu->latest->device->pci
                ? *slot_of(gpu->latest) && assay_equal(slot_of(entry), slot_of(gpu->latest))
                : assay_is_gpu(entry->device) && later->gpus.count >= last->gpus.count &&
                      later->run->head->selection.devices == ASSAY_SCOPE_ALL &&
                      other->runs.items->on->order > last->order)
            return true;
    }
    return false;
}

/* A batch system may show each job the same number of a host's GPUs, but other ones. */
static assay_hardware_presence presence_of(const assay_timeline *timeline,
                                           const assay_hardware *gpu)
{
    const assay_hardware_run *last = &gpu->runs.items[gpu->runs.count - 1];
    const assay_host *host = last->on->host;
    bool lost = false, decided = false;

    for (size_t i = host->runs.count; i-- > 0 && host->runs.items[i] != last->on;) {
        const assay_host_run *later = host->runs.items[i];

        if (!assay_run_follows(later, last->on))
            continue;
        if (has_heir(timeline, later, gpu, last->on))
            return ASSAY_HARDWARE_REPLACED;
        if (!decided && later->all_gpus && could_reach(later, last)) {
            decided = true;
            /* Partitioning a GPU, or joining its slices again, takes their UUIDs away. */
            lost = later->gpus.count != last->on->gpus.count;
            ASSAY_EACH_VALUE (entry, later->devices)
                lost &= !*entry->device->pci ||
                        !assay_equal(entry->device->pci, gpu->latest->device->pci);
        }
    }
    return lost ? ASSAY_HARDWARE_LOST : ASSAY_HARDWARE_PRESENT;
}

void assay_timeline_build(assay_arena *arena, assay_timeline *timeline, const assay_db *const *dbs,
                          size_t count)
{
    list_runs(arena, timeline, dbs, count);
    for (size_t order = 1; order <= timeline->runs.count; order++) {
        const assay_db_run *run = timeline->runs.items[order - 1];

        ASSAY_EACH_VALUE (entry, run->devices)
            add_device(arena, timeline, enter_host(arena, timeline, order, entry->device->host),
                       entry);
        ASSAY_EACH_VALUE (node, run->nodes) {
            assay_host_run *part = enter_host(arena, timeline, order, node->host);

            ASSAY_APPEND(arena, part->nodes, node);
        }
        if (!run->devices.count)
            enter_host(arena, timeline, order, run->head->host);
        for (size_t i = 0; run->end && i < run->end->problems.count; i++) {
            if (*assay_db_problem(run, i).host)
                enter_host(arena, timeline, order, assay_db_problem(run, i).host);
        }
    }
    ASSAY_EACH_VALUE (part, timeline->host_runs)
        part->all_gpus = has_all_gpus(part);
    ASSAY_EACH_VALUE (host, timeline->hosts) {
        check_clock(host);
        list_readings(arena, host, true);
        list_readings(arena, host, false);
    }
    ASSAY_EACH_VALUE (hardware, timeline->hardware) {
        if (assay_is_gpu(hardware->latest->device))
            hardware->presence = presence_of(timeline, hardware);
    }
}

double assay_burned_bytes(const assay_hardware_run *run)
{
    double bytes = 0;

    ASSAY_EACH_VALUE (round, run->burn_rounds) {
        if (assay_burn_load_of(round->workload->case_name) == ASSAY_LOAD_MEMORY)
            bytes = fmax(bytes, assay_values_number(&round->workload->params, "bytes"));
    }
    ASSAY_EACH_VALUE (entry, run->entries) {
        ASSAY_EACH_VALUE (burn, entry->burns)
            bytes = fmax(bytes, (double)burn->bytes);
    }
    return bytes;
}

static bool has_passed(const assay_hardware_run *run, const assay_workload *workload)
{
    ASSAY_EACH_VALUE (entry, run->entries) {
        ASSAY_EACH_VALUE (result, entry->results) {
            if (result->workload == workload && result->status == ASSAY_STATUS_PASSED)
                return true;
        }
    }
    return false;
}

static bool repeats_all(const assay_hardware_run *later, const assay_hardware_run *earlier)
{
    ASSAY_EACH_VALUE (entry, earlier->entries) {
        ASSAY_EACH_VALUE (result, entry->results) {
            if (result->status != ASSAY_STATUS_UNSUPPORTED && !has_passed(later, result->workload))
                return false;
        }
    }
    return true;
}

/* Without the memory load, only --memory shows that the other loads may have been smaller. */
static bool has_no_less_memory(const assay_hardware_run *later, const assay_hardware_run *earlier)
{
    const assay_run *head = earlier->on->run->head;

    if (assay_burn_holds(head, ASSAY_LOAD_MEMORY))
        return assay_burned_bytes(later) >= 0.9 * assay_burned_bytes(earlier);
    return head->selection.memory == ASSAY_SCOPE_SOME ||
           later->on->run->head->selection.memory != ASSAY_SCOPE_SOME;
}

bool assay_run_may_clear(const assay_host_run *later, const assay_host_run *earlier)
{
    const assay_run *head = earlier->run->head, *later_head = later->run->head;

    return assay_run_follows(later, earlier) && (!later->run->is_check || earlier->run->is_check) &&
           (!later_head->check || head->check) &&
           !(*head->stage.accept && assay_equal(head->stage.accept, later_head->stage.accept));
}

/*
 * A burn ends with its round, and free memory varies, so a tenth less is no less. The same run
 * samples until its results settle, and may well take half as long.
 */
bool assay_run_covers(const assay_hardware_run *later, const assay_hardware_run *earlier)
{
    const assay_run *head = earlier->on->run->head, *later_head = later->on->run->head;

    if (!assay_run_may_clear(later->on, earlier->on) || later->failed || !later->passed)
        return false;
    if (assay_db_run_is_burn(earlier->on->run))
        return (later->load_s >= 0.9 * earlier->load_s ||
                (later->on->run->end && later_head->burn_seconds >= head->burn_seconds)) &&
               assay_db_run_is_burn(later->on->run) && assay_burn_repeats_loads(later_head, head) &&
               has_no_less_memory(later, earlier);
    if (assay_db_run_is_burn(later->on->run))
        return assay_burn_is_whole(later_head) && later->load_s >= earlier->load_s &&
               2 * assay_burned_bytes(later) >=
                   (double)later->entries.items[0]->device->memory_bytes;
    if (later->load_s > earlier->load_s && later->passed >= earlier->passed + earlier->failed &&
        (!earlier->failed || later->load_s > 1))
        return true;
    return later->load_s >= earlier->load_s / 2 - 0.1 && repeats_all(later, earlier);
}
