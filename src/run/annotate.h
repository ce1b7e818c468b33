/* Completes each result before it is recorded: its sensors, verdict, GPU faults and trace events.
 */
#pragma once

#include "monitor/telemetry.h"
#include "run/recorder.h"

/* An annotator starts zeroed but for its first four members. */
typedef struct {
    assay_recorder *recorder;
    const assay_run_config *config;
    bool unmonitored;

    assay_monitor_client monitor;
    double origin_s; /* of the trace */
} assay_annotator;

/* Starts the monitor, and records the devices and the node's state. All ranks call it. */
void assay_annotator_begin(assay_annotator *annotator);

/* Once the work is over, reports a GPU's faults and returns that GPU; NULL if it is not monitored.
 */
const assay_monitored_gpu *assay_annotator_last_poll(assay_annotator *annotator,
                                                     const assay_listed_device *device);

/* Records the GPUs' health and the node's state, and stops the monitor. All ranks call it. */
void assay_annotator_end(assay_annotator *annotator);

/* Completes a result, reports what is wrong with its GPU, and returns the GPU's telemetry. */
assay_telemetry assay_annotate_result(assay_annotator *annotator, const assay_listed_device *device,
                                      const assay_plan *plan, assay_result_msg *msg);

/* Returns callbacks that annotate and record each result. */
assay_run_callbacks assay_annotator_callbacks(assay_annotator *annotator);
