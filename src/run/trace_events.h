/* Describes a run as the events of a Chrome trace, with a track for each device of each rank. */
#pragma once

#include "measure/measurement.h"
#include "monitor/poller.h"

typedef struct {
    double origin_s; /* the run's start, on assay_now_s's clock */
    int track;
    assay_string json; /* the events so far, with commas between */
} assay_trace_events;

/* Adds the events that give the track its name. */
void assay_trace_events_name(assay_trace_events *events, const char *name);

/* Adds a result and its spans. A result that has none is a mark at the present time. */
void assay_trace_events_result(assay_trace_events *events, const assay_result_msg *msg);

/* Adds the clock, power and temperature of each reading. */
void assay_trace_events_counters(assay_trace_events *events, const assay_readings *readings);
