/* The monitor's worker: it reads the cards' sensors all the time, and keeps that until asked. */
#ifndef ASSAY_MONITOR_POLLER_H
#define ASSAY_MONITOR_POLLER_H

#include "common/abi/monitor.h"
#include "common/ipc.h"

#define ASSAY_READING_PERIOD_S 0.05 /* a card renews its power and energy every 0.1 s */

typedef struct {
    char text[48];
} assay_uuid;

typedef struct {
    assay_err trouble; /* its text is empty if the card was found */
    assay_card_facts facts;
    assay_card_state state;
} assay_gpu_found;

typedef struct {
    size_t card; /* its place in WATCH */
    bool with_links;
} assay_poll_request;

typedef struct {
    size_t card;
    assay_card_state state;
    assay_reading readings[]; /* those since the last news of it */
} assay_poll_reply;

/* The latest readings of a card, oldest first. Starts zeroed. */
typedef struct {
    assay_reading *items; /* to free() */
    size_t count;
} assay_readings;

void assay_readings_add(assay_readings *readings, const assay_reading *reading);

/* Serves WATCH, and returns when the supervisor has gone. */
void assay_poller_serve(assay_channel *channel, const assay_message *watch);

#endif
