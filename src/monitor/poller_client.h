/*
 * The supervisor's side of the workers that poll the sensors, one for each vendor's cards. Whatever
 * goes wrong with such a worker costs only its readings, and at most a few seconds.
 */
#pragma once

#include "common/subprocess.h"
#include "device/inventory.h"
#include "health/device_faults.h"
#include "monitor/monitor_kind.h"
#include "monitor/poller.h"

typedef struct {
    const assay_listed_device *device; /* through the first back end that reaches it */
    assay_monitor_kind kind;
    size_t place; /* among the cards of that kind */
    bool found;
    bool finished;        /* the last poll was answered */
    assay_card_use use;   /* before assay began to use it */
    bool was_in_use;      /* the caller sets it if that use was not its own */
    bool has_other_procs; /* the caller sets it once others have been seen on the GPU */
    assay_card_facts facts;
    assay_card_state first, latest; /* a count that becomes unknown keeps its last value */
    assay_readings readings;        /* the caller drops those that it is done with */
    int64_t replays_before;         /* the caller sets it at the end of each result */
    assay_texts faults;             /* that assay_monitor_client_new_faults has returned */
    assay_tally reported;           /* the same, to look up */
    assay_gpu_events events;        /* as of that call; a condition that has passed stays */
} assay_monitored_gpu;

typedef struct {
    assay_process process;
    size_t count;      /* of its cards */
    bool owed;         /* the reply to a poll is late */
    assay_err trouble; /* why some GPU is not monitored, or no longer; its text is empty if none */
} assay_monitor_worker;

/* A client starts zeroed, and then monitors nothing. */
typedef struct {
    assay_monitor_worker workers[ASSAY_MONITOR_KINDS];
    assay_monitored_gpu *cards;
    size_t count;
    assay_arena arena;
} assay_monitor_client;

/* Starts to monitor those of the devices that a module reads, and gives up on that at `until_s`. */
void assay_monitor_client_start(assay_monitor_client *monitor,
                                const assay_listed_device *const *devices, size_t count,
                                double until_s);

/* Returns a device's GPU, or NULL if it is not monitored. */
assay_monitored_gpu *assay_monitor_client_find(const assay_monitor_client *monitor,
                                               const assay_listed_device *device);

/* Brings a GPU up to date, with a reading taken at `since_s` or later. */
void assay_monitor_client_poll(assay_monitor_client *monitor, assay_monitored_gpu *card,
                               double since_s);

/* Does so for the last time in a run, which is more thorough and waits for a late reply. */
void assay_monitor_client_finish(assay_monitor_client *monitor, assay_monitored_gpu *card);

/* Returns those of a GPU's faults that are new since the last call. */
assay_gpu_faults assay_monitor_client_new_faults(assay_monitor_client *monitor,
                                                 assay_monitored_gpu *card);

/* Returns a GPU's `health` record, which does not yet name its run or its device. */
assay_health assay_monitored_gpu_health(const assay_monitored_gpu *card);

void assay_monitor_client_stop(assay_monitor_client *monitor);
