/*
 * Reads a node's whole state and records it. It runs no kernel and opens no context, so it is safe
 * beside a job, and every driver is asked in a worker that is given up on if it hangs.
 *
 * A command that only checks needs no inventory, monitor or annotator:
 *
 *     assay_recorder_open(), assay_recorder_begin()    the `run` record; its selection may be blank
 *     assay_record_node_state(..., ASSAY_STATE_OF_CHECK, ...)
 *     assay_recorder_end()                             the alerts, the `end` and the exit status
 *
 * Keep any load in a run of its own, in the same file if wanted: the judge takes a run that holds a
 * check as passive, and lets it clear nothing that arose under load.
 */
#pragma once

#include "monitor/node.h"
#include "run/recorder.h"

/* Without persistence mode NVML takes over a second for each card. Longer than this is a hang. */
#define ASSAY_STATE_TIMEOUT_S 20.0

typedef enum {
    /* A `device` and a `health` record for each card, then a `node` record with their sensors. */
    ASSAY_STATE_OF_CHECK,
    /* Only the `node` record, beside the devices and health of a run or a burn. */
    ASSAY_STATE_WITH_GPUS,
    /* The same, without asking NVIDIA's driver. */
    ASSAY_STATE_OF_HOST
} assay_state_scope;

/*
 * Returns the reading, which lives in `arena`. Its `unread` has the notes to print, and its GPUs
 * say which are idle. One rank of each node calls it.
 */
const assay_node *assay_record_node_state(assay_recorder *recorder, assay_arena *arena,
                                          assay_state_scope scope, double timeout_s);

/* Records a reading that the caller has taken, and may have narrowed. */
void assay_record_node_reading(assay_recorder *recorder, const assay_node_reading *reading);
