/* What a rank does with each row before it is recorded: sensors, verdict, faults and timeline. */
#ifndef ASSAY_RUN_ANNOTATE_H
#define ASSAY_RUN_ANNOTATE_H

#include "monitor/telemetry.h"
#include "run/recorder.h"

/* Starts zeroed but for the first group. */
typedef struct {
    assay_recorder *report;
    const assay_run_config *agenda;
    bool strict, unmonitored;

    assay_monitor_client observer;
    double origin_s;
} assay_annotator;

/* Starts the monitor and gives the records of the devices. All ranks call it, and the next. */
void assay_annotator_begin(assay_annotator *review);

/* Once the work is over, reports a card's faults and gives it; NULL if it is not watched. */
const assay_monitored_gpu *assay_annotator_last_look(assay_annotator *review,
                                                     const assay_listed_device *device);

/* Gives the cards' health. */
void assay_annotator_end(assay_annotator *review);

/* Completes a row, and reports what is wrong with its card. */
assay_telemetry assay_annotate_result(assay_annotator *review, const assay_listed_device *device,
                                      const assay_plan *plan, json_t *row);

/* Records each row as a result. Its context is the review. */
assay_run_callbacks assay_annotator_callbacks(assay_annotator *review);

#endif
