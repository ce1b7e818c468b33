/* Each device's results over all the runs in a database. All of it points into the database. */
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

/* One GPU or CPU, through one back end, over all runs. */
typedef struct {
    ASSAY_LIST(const assay_device_run *) runs; /* oldest first */
    const assay_device_run *latest;
    const assay_device_run *latest_ordinary; /* of those of the highest assay_db_run_rank */
    ASSAY_LIST(assay_device_result) results; /* in the order of `runs` */
} assay_fleet_device;

typedef struct {
    const assay_db_run *records;
    ASSAY_MAP(const assay_workload *) multi_rank_workloads;
} assay_fleet_run;

/* A fleet starts zeroed. */
typedef struct {
    assay_db db;
    assay_arena arena;
    ASSAY_LIST(assay_fleet_run *) runs;    /* oldest first, and without those of the analyses */
    assay_fleet_run *runs_by_index;        /* by their index in the database */
    ASSAY_MAP(assay_fleet_device) devices; /* by hardware and back end */
} assay_fleet;

/* Reads result files, and derives the rest. The fleet must be freed after a failure too. */
int assay_fleet_read(assay_fleet *fleet, char *const *paths, size_t count, assay_err *err);
void assay_fleet_free(assay_fleet *fleet);

/* The last step of assay_fleet_read. */
void assay_fleet_mark_superseded(assay_fleet *fleet);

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
