/*
 * Messages between the supervisor and a worker. Both are the same program, so structures travel as
 * they are. Each request gets one reply:
 *
 *     LIST                        DEVICES (assay_listing)
 *     OPEN (assay_info)           READY, or FAILED (assay_err)
 *     PREPARE (run/protocol.h)    READY, or RESULT (run/protocol.h) if the case cannot be run
 *     GO                          SAMPLED, or RESULT if the samples failed
 *     GO, once more               RESULT, after PROBLEM (assay_err) if its dump was not written
 *
 * While samples come in, the worker sends a HEARTBEAT now and then. The first GO may have the body
 * of the next PREPARE, which the worker can then begin on.
 *
 * The worker that has all of a node's cards open has these, which run/node_worker.h describes:
 *
 *     ADD_CARD (assay_info)       READY, or FAILED
 *     GROUP, and then PREPARE     a RESULT for each card or one for all
 *
 * The worker that polls the sensors has these:
 *
 *     MONITOR (UUIDs)             CARDS (an assay_gpu_found for each), or FAILED
 *     POLL (assay_poll_request)   READINGS (assay_poll_reply)
 *
 * The workers that read a node's state have these:
 *
 *     SURVEY (monitor/survey.c)   READY (how many cards), then SURVEYED for each; or FAILED
 *     READ_HOST                   SURVEYED (a `node` record's JSON) for each adapter, then READY
 *
 * The workers of `assay doctor` have these. Any number of STEP (assay_diag_step) come before the
 * reply, which is READY if there is nothing to return:
 *
 *     DIAGNOSE                    DEVICES
 *     PAINT (assay_info)          PICTURE (pixels)
 */
#pragma once

#include "common/error.h"

typedef enum {
    ASSAY_MSG_LIST,
    ASSAY_MSG_OPEN,
    ASSAY_MSG_PREPARE,
    ASSAY_MSG_GO,
    ASSAY_MSG_ADD_CARD,
    ASSAY_MSG_GROUP,
    ASSAY_MSG_MONITOR,
    ASSAY_MSG_POLL,
    ASSAY_MSG_SURVEY,
    ASSAY_MSG_READ_HOST,
    ASSAY_MSG_SURVEYED,
    ASSAY_MSG_DIAGNOSE,
    ASSAY_MSG_PAINT,
    ASSAY_MSG_STEP,
    ASSAY_MSG_PICTURE,
    ASSAY_MSG_CARDS,
    ASSAY_MSG_READINGS,
    ASSAY_MSG_DEVICES,
    ASSAY_MSG_FAILED,
    ASSAY_MSG_READY,
    ASSAY_MSG_HEARTBEAT,
    ASSAY_MSG_SAMPLED,
    ASSAY_MSG_RESULT,
    ASSAY_MSG_PROBLEM
} assay_message_type;

typedef struct {
    assay_message_type type;
    size_t size;
    void *body; /* to free() */
} assay_message;

/* A channel is one end of a stream socket. It starts zeroed but for `fd`. */
typedef struct {
    int fd;
    char *pending; /* received, and not yet a whole message */
    size_t pending_size;
} assay_channel;

/* Sends a message. It reports no failure: a peer that has gone is noticed when receiving. */
void assay_channel_send(const assay_channel *channel, assay_message_type type, const void *body,
                        size_t size);

/* Returns 1 with a message, -1 if the peer has gone, 0 if none is whole and `wait` is false. */
int assay_channel_receive(assay_channel *channel, bool wait, assay_message *message);

void assay_channel_close(assay_channel *channel);
