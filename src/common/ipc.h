/*
 * Messages between the supervisor and a worker. Both are the same program, so structures travel as
 * they are. Each request gets one reply:
 *
 *     LIST                 DEVICES (assay_listing)
 *     OPEN (assay_info)    READY, or FAILED (assay_err)
 *     PREPARE (an order)   READY, or ROW (JSON) if it cannot be run
 *     GO                   ROW, after PROBLEM (assay_err) if its dump could not be written
 *
 * The monitor's worker has its own:
 *
 *     WATCH (UUIDs)        CARDS (an assay_gpu_found for each), or FAILED
 *     LOOK (assay_poll_request)    NEWS (assay_poll_reply)
 *
 * So have those of `assay doctor`. Any number of STEP (assay_diag_step) come before the reply,
 * which is READY if they leave nothing to give:
 *
 *     DIAGNOSE             DEVICES
 *     PAINT (assay_info)   PICTURE (pixels)
 */
#ifndef ASSAY_COMMON_IPC_H
#define ASSAY_COMMON_IPC_H

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>

#include "measure/measurement.h"

#define ASSAY_WORKER_FD 3

typedef enum {
    ASSAY_MSG_LIST,
    ASSAY_MSG_OPEN,
    ASSAY_MSG_PREPARE,
    ASSAY_MSG_GO,
    ASSAY_MSG_MONITOR,
    ASSAY_MSG_POLL,
    ASSAY_MSG_DIAGNOSE,
    ASSAY_MSG_PAINT,
    ASSAY_MSG_STEP,
    ASSAY_MSG_PICTURE,
    ASSAY_MSG_CARDS,
    ASSAY_MSG_READINGS,
    ASSAY_MSG_DEVICES,
    ASSAY_MSG_FAILED,
    ASSAY_MSG_READY,
    ASSAY_MSG_RESULT,
    ASSAY_MSG_PROBLEM
} assay_message_type;

typedef struct {
    assay_message_type type;
    size_t size;
    void *body; /* to free() */
} assay_message;

/* One end of a stream socket. Starts zeroed but for `fd`. */
typedef struct {
    int fd;
    char *pending; /* received, and not yet a whole message */
    size_t pending_size;
} assay_channel;

/* A peer that has gone is noticed when receiving, so these report nothing. */
void assay_channel_send(const assay_channel *channel, assay_message_type type, const void *body,
                        size_t size);
void assay_channel_send_json(const assay_channel *channel, assay_message_type type,
                             const json_t *value);

/* 1 with a message, -1 if the peer has gone, 0 if none is whole yet and `wait` is false. */
int assay_channel_receive(assay_channel *channel, bool wait, assay_message *message);

void assay_channel_close(assay_channel *channel);

/* The body of PREPARE. */
typedef struct {
    assay_request request;
    assay_measure_opts terms;
    const assay_info *peer; /* a second device to open for this row, or NULL */
} assay_prepare_msg;

void assay_prepare_send(const assay_channel *channel, const assay_prepare_msg *order);

/* The order points into the message and into `settings`, which starts zeroed. */
void assay_prepare_read(const assay_message *message, assay_prepare_msg *order,
                        assay_settings *settings);

#endif
