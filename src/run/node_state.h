/*
 * Records a node's state, which monitor/node.h reads with no kernel and no context.
 *
 * A command that only checks needs no inventory, monitor or annotator: between the recorder's
 * `begin` and `end` it calls assay_node_read, with `is_check`, and assay_record_node_reading. Any
 * load belongs in a run of its own, since the judge takes a run that holds a check as passive.
 */
#pragma once

#include "monitor/node.h"
#include "run/recorder.h"

/* Records a reading's devices and their health, if it is a check's, and then its `node` record. */
void assay_record_node_reading(assay_recorder *recorder, const assay_node_reading *reading);

/* Reads the state and records it. One rank of each node calls it. */
void assay_record_node_state(assay_recorder *recorder, const assay_node_request *request);
