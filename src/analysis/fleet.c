/* Puts the runs in order of time, and gives each result to the devices it concerns. */
#include "analysis/fleet.h"

#include <math.h>

#include "common/util.h"
#include "health/rejudge.h"

typedef ASSAY_LIST(assay_device_result) device_results;

/* The state while one run is added to the fleet. */
typedef struct {
    assay_fleet *fleet;
    assay_fleet_run *run;
    assay_arena scratch;
    assay_failures failures;
    ASSAY_MAP(device_results) borrowed; /* by device ID: its results that others wrote */
} run_builder;

static device_results *borrowed_by(run_builder *b, const assay_device_run *entry)
{
    return ASSAY_MAP_ENSURE(&b->scratch, b->borrowed, entry->device->id);
}

static bool is_failure(const assay_result *result)
{
    return assay_status_is_failure(result->status) || assay_result_lacks_rate(result);
}

/* A record that passed without a usable rate is replaced by an error. */
static const assay_result *checked(assay_arena *arena, const assay_result *result)
{
    assay_result *error;

    if (!assay_result_lacks_rate(result))
        return result;
    error = assay_arena_copy(arena, result, sizeof *result);
    error->status = ASSAY_STATUS_ERROR;
    error->reason = "its record says that it passed, but has no rate";
    error->median = error->low = error->high = error->peak = NAN;
    return error;
}

/* Returns the ID of the link's far end, or else of the culprit, or else "". */
static const char *other_id(const assay_result *result)
{
    return *result->peer ? result->peer : result->culprit;
}

static const assay_device_run *find_other(const run_builder *b, const assay_result *result)
{
    return *other_id(result) ? ASSAY_MAP_FIND(b->run->records->devices, other_id(result)) : NULL;
}

/* A link's result counts for its far end too, and a failure for its culprit. */
static void lend_result(run_builder *b, const assay_device_run *writer, const assay_result *result)
{
    const assay_device_run *other = find_other(b, result);
    assay_device_result copy = { .borrowed = true };

    if (!other || other == writer)
        return;
    copy.record = checked(&b->fleet->arena, result);
    copy.blameless =
        is_failure(result) &&
        (assay_is_stand_in(other_id(result)) ||
         !assay_attribution_includes(assay_attribute(&b->failures, result), other_id(result)));
    ASSAY_APPEND(&b->scratch, *borrowed_by(b, other), copy);
}

/* A failure stays with its writer if its culprit is a GPU that the run did not measure. */
static bool is_writer_blameless(const run_builder *b, const assay_result *result)
{
    if (!is_failure(result))
        return false;
    if (assay_attribution_includes(assay_attribute(&b->failures, result), result->device))
        return assay_is_stand_in(result->device);
    return find_other(b, result) || assay_is_stand_in(other_id(result));
}

static void survey_results(run_builder *b)
{
    ASSAY_EACH_VALUE (entry, b->run->records->devices) {
        ASSAY_EACH_VALUE (result, entry->results) {
            if (is_failure(result))
                assay_failures_add(&b->scratch, &b->failures, result);
            if (result->peer_rank >= 0 || assay_result_is_cooperative(result))
                *ASSAY_MAP_ENSURE(&b->fleet->arena, b->run->multi_rank_workloads,
                                  result->workload->key) = result->workload;
        }
    }
    ASSAY_EACH_VALUE (entry, b->run->records->devices) {
        ASSAY_EACH_VALUE (result, entry->results)
            lend_result(b, entry, result);
    }
}

static void add_device_run(run_builder *b, const assay_device_run *entry)
{
    assay_arena *arena = &b->fleet->arena;
    assay_fleet_device *device =
        ASSAY_MAP_ENSURE(arena, b->fleet->devices, entry->hardware, entry->device->backend);
    const device_results *borrowed = borrowed_by(b, entry);
    uint32_t run = (uint32_t)device->runs.count;

    /* Most devices of a large fleet have one run, and their lists need no room to grow. */
    if (!run && entry->results.count) {
        device->results.capacity = entry->results.count + borrowed->count;
        device->results.items =
            assay_arena_resize(arena, NULL, device->results.capacity * sizeof(assay_device_result));
    }
    ASSAY_APPEND(arena, device->runs, entry);
    device->latest = entry;
    if (!run || assay_db_run_rank(entry->run) >= assay_db_run_rank(device->latest_ordinary->run))
        device->latest_ordinary = entry;
    /* The load of a check is too short for its rate to be held against a burn's. */
    ASSAY_EACH_VALUE (result, entry->results) {
        if (!entry->run->head->check || result->status != ASSAY_STATUS_PASSED)
            *ASSAY_PUSH(arena, device->results) =
                (assay_device_result){ checked(arena, result), run,
                                       .blameless = is_writer_blameless(b, result) };
    }
    ASSAY_EACH (result, *borrowed) {
        result->run = run;
        ASSAY_APPEND(arena, device->results, *result);
    }
}

static void add_run(assay_fleet *fleet, assay_fleet_run *run)
{
    run_builder b = { .fleet = fleet, .run = run };

    survey_results(&b);
    ASSAY_EACH_VALUE (entry, run->records->devices)
        add_device_run(&b, entry);
    assay_arena_free(&b.scratch);
}

/* Of two runs that began in one second, the later is that which ended later, or was read later. */
static int by_time(const void *left, const void *right)
{
    const assay_db_run *a = (*(assay_fleet_run *const *)left)->records;
    const assay_db_run *b = (*(assay_fleet_run *const *)right)->records;
    int order = strcmp(a->started, b->started);

    if (!order)
        order = strcmp(a->end ? a->end->ended : "", b->end ? b->end->ended : "");
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

int assay_fleet_read(assay_fleet *fleet, char *const *paths, size_t count, assay_err *err)
{
    if (assay_db_read(&fleet->db, paths, count, err))
        return -1;
    assay_rejudge_speed(&fleet->db);
    fleet->runs_by_index =
        assay_arena_new(&fleet->arena, fleet->db.runs.count, sizeof *fleet->runs_by_index);
    ASSAY_EACH_VALUE (run, fleet->db.runs) {
        fleet->runs_by_index[run->index].records = run;
        if (run->devices.count || (!run->head->analysis && (run->has_head || run->end)))
            ASSAY_APPEND(&fleet->arena, fleet->runs, &fleet->runs_by_index[run->index]);
    }
    if (!fleet->runs.count)
        return assay_fail(
            err, "%s holds findings, and no run; give the result files that they came from",
            paths[0]);
    ASSAY_SORT(fleet->runs, by_time);
    ASSAY_EACH_VALUE (run, fleet->runs)
        add_run(fleet, run);
    assay_fleet_mark_superseded(fleet);
    return 0;
}

void assay_fleet_free(assay_fleet *fleet)
{
    assay_arena_free(&fleet->arena);
    assay_db_free(&fleet->db);
}
