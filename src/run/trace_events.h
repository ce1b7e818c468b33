/* A run as the events of a Chrome trace: a track for each device of each rank. */
#ifndef ASSAY_RUN_TRACE_EVENTS_H
#define ASSAY_RUN_TRACE_EVENTS_H

#include "monitor/poller_client.h"

typedef struct {
    json_t *events;  /* an array that gets them */
    double origin_s; /* the run's start, on assay_now_s's clock */
    int track;
} assay_trace_events;

void assay_trace_events_name(const assay_trace_events *timeline, const char *name);

/* The row and its phases, from its ASSAY_ROW_TIMES. One that has none is a mark at the present. */
void assay_trace_events_row(const assay_trace_events *timeline, const json_t *row,
                            const json_t *times);

void assay_trace_events_counters(const assay_trace_events *timeline,
                                 const assay_readings *readings);

#endif
