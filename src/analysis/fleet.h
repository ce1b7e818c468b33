/*
 * The state of a fleet after all the runs in a database: each device's results and faults, whether
 * it is still there, and the problems that are still open. All of it points into the database.
 */
#pragma once

#include "analysis/findings.h"
#include "health/attribution.h"
#include "results/db.h"

/* A result, as it concerns one device. A fleet has millions of these, so they must stay small. */
typedef struct {
    const assay_result *record; /* if this passed, its median is above 0 and finite */
    uint32_t run;               /* the index in the device's `runs` */
    bool borrowed;              /* another device wrote it: the link's other end, or rank 0 */
    bool blameless;             /* it failed by another device's fault */
    bool superseded;            /* a later run of the device has its case, with any parameters */
} assay_device_result;

/* A fault that a device's health check found. */
typedef struct {
    const char *text;
    uint32_t run; /* the index in the device's `runs` */
} assay_health_fault;

typedef enum {
    ASSAY_PRESENCE_PRESENT,
    ASSAY_PRESENCE_LOST,    /* a later run of its host would have measured it, and did not */
    ASSAY_PRESENCE_REPLACED /* another GPU has its slot */
} assay_presence;

/* One GPU or CPU, through one back end, over all runs. */
typedef struct {
    ASSAY_LIST(const assay_device_run *) runs; /* oldest first */
    const assay_device_run *latest;
    const assay_device_run *latest_ordinary; /* that is no burn, unless all are */
    ASSAY_LIST(assay_device_result) results; /* in the order of `runs` */
    ASSAY_LIST(assay_health_fault) faults;   /* that no later run has cleared, latest run first */
    assay_presence presence;                 /* the same through every back end */
} assay_fleet_device;

/* A problem that belongs to none of its run's devices, or the interruption of a run. */
typedef struct {
    const assay_db_run *run;
    const char *message; /* as the user was told it; NULL for an interruption */
    assay_problem detail;
} assay_run_problem;
typedef ASSAY_LIST(assay_run_problem) assay_run_problems;

typedef struct {
    const assay_db_run *records;
    size_t order;      /* by time, from 1 */
    assay_tally hosts; /* that took part, with or without a device */
    ASSAY_MAP(const assay_workload *) multi_rank_workloads;
    assay_run_problems problems;
} assay_fleet_run;

/* A fleet starts zeroed. */
typedef struct {
    assay_db db;
    assay_arena arena;
    ASSAY_LIST(assay_fleet_run *) runs;    /* oldest first, and without those of the analyses */
    assay_fleet_run *runs_by_index;        /* by their index in the database */
    ASSAY_MAP(assay_fleet_device) devices; /* by hardware and back end */
    assay_run_problems open_problems;      /* of hosts that were not measured since */
} assay_fleet;

/* Reads result files, and derives the rest. The fleet must be freed after a failure too. */
int assay_fleet_read(assay_fleet *fleet, char *const *paths, size_t count, assay_err *err);
void assay_fleet_free(assay_fleet *fleet);

/* These are the last steps of assay_fleet_read, in order. Each has a file of its own. */
void assay_fleet_mark_superseded(assay_fleet *fleet);
void assay_fleet_find_presence(assay_fleet *fleet);
void assay_fleet_find_open_problems(assay_fleet *fleet);

/* Adds a notice of a problem. `side` follows the run's ID; only with `blames` can it be a fault. */
void assay_problem_notice(assay_findings *findings, const assay_run_problem *problem,
                          const char *side, bool blames);

static inline const assay_fleet_run *assay_fleet_run_of(const assay_fleet *fleet,
                                                        const assay_device_run *entry)
{
    return &fleet->runs_by_index[entry->run->index];
}

/* Whether the device is a CPU, or the stand-in of a rank that has no device. */
static inline bool assay_device_run_is_cpu(const assay_device_run *entry)
{
    return entry->device->kind == ASSAY_DEVICE_CPU || assay_is_stand_in(entry->device->id);
}

/* Whether a pair of ranks, or all of them, made the result that one of them wrote. */
static inline bool assay_result_is_multi_rank(const assay_result *result)
{
    return result->peer_rank >= 0 || assay_values_number(&result->workload->params, "ranks") > 1;
}

/* Whether the result failed, and by its device's own fault. */
static inline bool assay_device_result_is_fault(const assay_device_result *result)
{
    return assay_status_is_failure(result->record->status) && !result->blameless;
}

/* Returns the other end of a link, as the result's device sees it; "" if the result is no link's.
 */
static inline const char *assay_device_result_peer(const assay_device_result *result)
{
    return result->borrowed && *result->record->peer ? result->record->device
                                                     : result->record->peer;
}
