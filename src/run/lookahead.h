/*
 * A worker's plans. The host's reference for a coming result is computed in the background while
 * the device takes the samples of this one.
 */
#pragma once

#include <pthread.h>

#include "run/protocol.h"

/* A request and its plan. The struct points into itself: do not copy it. */
typedef struct {
    assay_settings settings;
    assay_prepare_msg prepare;
    assay_plan plan;
    int status; /* of making the plan; if it is not 0, `err` says why */
    assay_err err;
    void *body;       /* of the message */
    unsigned threads; /* that prepare it in the background; 0 if none does */
    pthread_t thread;
} assay_planned;

/*
 * Plans the request in a message, and starts its `prepare` if the host has room. NULL if not.
 * `sampling_s` is how long the present result's samples are expected to take, at least.
 */
assay_planned *assay_lookahead_start(const assay_message *message, const assay_info *device,
                                     double sampling_s);

/*
 * Returns the plan for a request: that in `*ahead`, which may be NULL, if it is the same one. No
 * background work goes on afterwards.
 */
assay_planned *assay_lookahead_take(assay_planned **ahead, const assay_message *message,
                                    const assay_info *device);

void assay_planned_free(assay_planned *planned); /* which may be NULL */
