/* Marks the results that a later run of their device has measured again. */
#include "analysis/fleet.h"

/* The latest run of one device that has a case. */
typedef struct {
    const assay_fleet_device *device;
    const assay_device_run *run;
} case_holder;

/* What the runs of one kind, checks, burns or ordinary ones, have shown so far. */
typedef struct {
    const assay_device_run *latest;
    bool latest_is_empty;
} run_series;

/* The state while each device's runs are walked, from its latest back. */
typedef struct {
    const assay_fleet *fleet;
    assay_arena scratch;
    ASSAY_MAP(case_holder) cases;
    case_holder **by_workload; /* remembers the look-ups in `cases` */
    const assay_fleet_device *device;
} walk;

/* Returns the latest run that has the workload's case. A total over ranks is a case of its own. */
static const assay_device_run *claim(walk *w, const assay_device_run *run,
                                     const assay_workload *workload)
{
    case_holder **holder = &w->by_workload[workload->id];

    if (!*holder)
        *holder =
            ASSAY_MAP_ENSURE(&w->scratch, w->cases, workload->name, workload->total ? "total" : "");
    if ((*holder)->device != w->device)
        **holder = (case_holder){ w->device, run };
    return (*holder)->run;
}

/* Takes the device's results of one run, which are those from `first` up to `end`. */
static void mark_run(walk *w, run_series *series, const assay_device_run *run, size_t first,
                     size_t end)
{
    assay_device_result *results = w->device->results.items;
    bool by_latest = series->latest_is_empty;

    if (!series->latest)
        *series = (run_series){ run, first == end };
    for (size_t i = first; i < end; i++) {
        const assay_device_run *holder = claim(w, run, results[i].record->workload);

        results[i].superseded = holder != run;
        by_latest |= holder != run && holder == series->latest;
    }
    /* A device has a part in the results of several ranks, though it need not have one of them. */
    ASSAY_EACH_VALUE (workload, w->fleet->runs_by_index[run->run->index].multi_rank_workloads)
        claim(w, run, *workload);
    /* An earlier run must not vouch for the results that an interrupted one did not reach. */
    for (size_t i = first; i < end && by_latest && !series->latest->run->end; i++)
        results[i].superseded |= !assay_status_is_failure(results[i].record->status);
}

static void mark_device(walk *w, const assay_fleet_device *device)
{
    size_t result = device->results.count;
    run_series kinds[3] = { 0 };

    w->device = device;
    for (size_t run = device->runs.count; run-- > 0;) {
        run_series *series = &kinds[assay_db_run_rank(device->runs.items[run]->run)];
        size_t results_end = result;

        while (result && device->results.items[result - 1].run == run)
            result--;
        mark_run(w, series, device->runs.items[run], result, results_end);
    }
}

void assay_fleet_mark_superseded(assay_fleet *fleet)
{
    walk w = { .fleet = fleet };

    w.by_workload = assay_arena_new(&w.scratch, assay_workload_count(), sizeof(case_holder *));
    ASSAY_EACH_VALUE (device, fleet->devices)
        mark_device(&w, device);
    assay_arena_free(&w.scratch);
}
