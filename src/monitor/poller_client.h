/*
 * The supervisor's side of the monitor. Whatever goes wrong with that costs only its readings, and
 * at most a few seconds.
 */
#ifndef ASSAY_MONITOR_POLLER_CLIENT_H
#define ASSAY_MONITOR_POLLER_CLIENT_H

#include "common/subprocess.h"
#include "device/inventory.h"
#include "monitor/poller.h"

typedef struct {
    const assay_listed_device *device; /* the first way to it */
    bool found;
    bool finished; /* the last look was answered */
    bool crowded;  /* the caller's: another process has been seen on it */
    assay_card_facts facts;
    assay_card_state first, latest; /* a count that becomes unknown keeps its last value */
    assay_readings readings;        /* the caller drops those that it is done with */
    json_t *faults, *doubts;        /* the texts of those that were told */
    int64_t replays_before;         /* the caller's: at the end of the last row */
} assay_monitored_gpu;

/* Starts zeroed, and then watches nothing. */
typedef struct {
    assay_process process;
    assay_monitored_gpu *cards;
    size_t count;
    bool owed;         /* the answer to a question is late */
    assay_err trouble; /* why some card is not watched, or no longer; its text is empty if none */
} assay_monitor_client;

/* Watches those of the devices that are NVIDIA's, and gives up on that at `until_s`. */
void assay_monitor_client_start(assay_monitor_client *observer,
                                const assay_listed_device *const *devices, size_t count,
                                double until_s);

/* NULL if it is not watched. */
assay_monitored_gpu *assay_monitor_client_find(const assay_monitor_client *observer,
                                               const assay_listed_device *device);

/* Brings the card up to date. The last look of a run is more thorough, and more patient. */
void assay_monitor_client_poll(assay_monitor_client *observer, assay_monitored_gpu *card,
                               bool last);

void assay_monitor_client_stop(assay_monitor_client *observer);

#endif
