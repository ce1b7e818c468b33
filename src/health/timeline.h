/*
 * The runs of one or more databases in order of time, followed host by host and device by device.
 * The rules use it to tell whether a later run has cleared an alert. It points into the databases.
 */
#pragma once

#include "results/db.h"

typedef struct assay_host assay_host;

/* One host's part in one run. */
typedef struct {
    const assay_db_run *run;
    const assay_host *host;
    size_t order;     /* of the run among all, by time, from 1 */
    bool clock_ahead; /* its time is too late to be true */
    ASSAY_LIST(const assay_device_run *) devices;
    ASSAY_LIST(const assay_node *) nodes; /* the readings of its state, oldest first */
    assay_tally gpus;                     /* their `hardware` */
    bool all_gpus; /* the run is whole, and would have measured every GPU that the host has */
} assay_host_run;

/* One reading of a host's state. */
typedef struct {
    const assay_host_run *on;
    const assay_node *node;
} assay_host_reading;

struct assay_host {
    const char *name;
    ASSAY_LIST(assay_host_reading) readings; /* oldest first, after those whose clock was ahead */
    ASSAY_LIST(assay_host_run *) runs;       /* oldest first */
};

/* One GPU's or CPU's part in one run, through all back ends. */
typedef struct {
    const assay_host_run *on;
    ASSAY_LIST(const assay_device_run *) entries;
    /* A burn's rounds, as results of the benchmark `burn` that have their thresholds. */
    ASSAY_LIST(const assay_result *) burn_rounds;
    double load_s; /* for which it was timed or burned */
    size_t passed, failed;
} assay_hardware_run;

typedef enum {
    ASSAY_HARDWARE_PRESENT,
    ASSAY_HARDWARE_LOST,    /* a later run of its host would have measured it, and did not */
    ASSAY_HARDWARE_REPLACED /* another GPU has its slot */
} assay_hardware_presence;

/* One GPU or CPU, in whichever hosts it has been. */
typedef struct {
    ASSAY_LIST(assay_hardware_run) runs; /* oldest first */
    const assay_device_run *latest;      /* in its latest run, through the first back end there */
    assay_hardware_presence presence;
} assay_hardware;

/* A timeline starts zeroed. */
typedef struct {
    ASSAY_LIST(const assay_db_run *) runs; /* oldest first, and without those of the analyses */
    ASSAY_MAP(assay_host) hosts;           /* by name */
    ASSAY_MAP(assay_host_run) host_runs;   /* by run and host */
    ASSAY_MAP(assay_hardware) hardware;    /* by `hardware` */
} assay_timeline;

/* Of a run that several databases have, that of the last counts. */
void assay_timeline_build(assay_arena *arena, assay_timeline *timeline, const assay_db *const *dbs,
                          size_t count);

/* Whether one run came after another, as far as the clocks can be believed. */
static inline bool assay_run_follows(const assay_host_run *later, const assay_host_run *earlier)
{
    return later->order > earlier->order && (!later->clock_ahead || earlier->clock_ahead);
}

/*
 * Whether a run may clear what an earlier one found. The stages of an acceptance test have one
 * verdict, so none clears another's alert, and a check clears only those of a check.
 */
bool assay_run_may_clear(const assay_host_run *later, const assay_host_run *earlier);

/* Whether `later` may clear `earlier`, and passed no less work than that one tried. */
bool assay_run_covers(const assay_hardware_run *later, const assay_hardware_run *earlier);

/* Whether the device is a GPU, rather than a CPU or the stand-in of a rank that has no device. */
bool assay_is_gpu(const assay_device *device);

/* Returns the most memory that a burn tested, in bytes; 0 for another run. */
double assay_burned_bytes(const assay_hardware_run *run);
