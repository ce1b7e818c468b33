/* The phases of a row, for the timeline and for profilers. Never marked inside a timed region. */
#ifndef ASSAY_MEASURE_SPANS_H
#define ASSAY_MEASURE_SPANS_H

#include <jansson.h>

#include "common/abi/backend.h"

enum {
    ASSAY_PHASE_DEPTH = 3
};

/* Starts zeroed but for the first two. */
typedef struct {
    const struct assay_backend *backend;
    json_t *spans; /* gets [name, from, until], on assay_now_s's clock; NULL keeps none */
    struct {
        const char *name;
        double from_s;
    } open[ASSAY_PHASE_DEPTH];
    int depth;
} assay_phases;

void assay_phase_begin(assay_phases *phases, const char *name);

/* Ends the latest. It returns `status`, so that a phase can enclose one call. */
int assay_phase_end(assay_phases *phases, int status);

#define ASSAY_PHASE(phases, name, call)                                                            \
    (assay_phase_begin(phases, name), assay_phase_end(phases, call))

/*
 * The key under which a row brings the supervisor its `spans`, and the times `from` and `until`
 * which its samples were taken. It is never stored.
 */
#define ASSAY_ROW_TIMES "times"

#endif
