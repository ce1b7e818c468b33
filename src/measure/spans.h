/* Named spans of time in a measurement, for --trace and profilers. None is in a timed region. */
#pragma once

#include "common/abi/backend.h"
#include "common/containers.h"

enum {
    ASSAY_SPAN_DEPTH = 3
};

typedef struct {
    const char *name;
    double from_s, until_s; /* on assay_now_s's clock */
} assay_span;
typedef ASSAY_LIST(assay_span) assay_spans;

/* A log of spans starts zeroed but for its first two members. */
typedef struct {
    const struct assay_backend *backend;
    assay_arena *arena; /* for `ended`; NULL keeps none */
    assay_spans ended;  /* in the order of their ends */
    assay_span open[ASSAY_SPAN_DEPTH];
    int depth;
} assay_span_log;

void assay_span_begin(assay_span_log *log, const char *name);

/* Ends the latest span. It returns `status`, so that ASSAY_SPAN can enclose one call. */
int assay_span_end(assay_span_log *log, int status);

#define ASSAY_SPAN(log, name, call) (assay_span_begin(log, name), assay_span_end(log, call))
