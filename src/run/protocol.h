/* The messages by which the supervisor asks a worker for a result, and the worker returns it. */
#pragma once

#include "common/ipc.h"
#include "measure/measurement.h"

/* The body of ASSAY_MSG_PREPARE. */
typedef struct {
    assay_request request;
    assay_measure_opts opts;
    assay_block_store store; /* its `fd` is the supervisor's */
    const assay_info *peer;  /* a second device to open for this result, or NULL */
} assay_prepare_msg;

/* Sends ASSAY_MSG_PREPARE, or ASSAY_MSG_GO with the request that will come next. */
void assay_prepare_send(const assay_channel *channel, assay_message_type type,
                        const assay_prepare_msg *prepare);

/* Fills in `prepare`, which then points into the message and into `settings`, zeroed at first. */
void assay_prepare_read(const assay_message *message, assay_prepare_msg *prepare,
                        assay_settings *settings);

void assay_result_msg_send(const assay_channel *channel, const assay_result_msg *msg);

/* Decodes ASSAY_MSG_RESULT. Returns NULL if it is garbled. */
assay_result_msg *assay_result_msg_read(assay_arena *arena, const assay_message *message);
