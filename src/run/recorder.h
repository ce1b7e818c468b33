/*
 * A run's record stream, and the exit status that follows from it. Every rank has a report, and
 * what it is given goes to that of rank 0, which alone writes.
 */
#ifndef ASSAY_RUN_RECORDER_H
#define ASSAY_RUN_RECORDER_H

#include "cli/command.h"
#include "output/trace.h"
#include "run/config.h"
#include "run/progress.h"

typedef struct {
    assay_control *post;
    char id[17];
    unsigned shared_by;
    assay_progress progress;

    /* Rank 0's. */
    assay_sink *sink;
    assay_trace *trace; /* may be NULL */
    json_t *remarks, *problems;
    bool passed, faulty, self_failed;
} assay_recorder;

/* Makes the report the reader of the post. It must not move afterwards. */
void assay_recorder_open(assay_recorder *report, assay_control *post);

/* Something to say once, however many ranks have it to say. */
void assay_recorder_remark(assay_recorder *report, const char *format, ...) ASSAY_PRINTF(2, 3);

/* Says the remarks so far. All ranks call this, and the next, and assay_recorder_end. */
void assay_recorder_say_remarks(assay_recorder *report);

typedef struct {
    const assay_invocation *invocation;
    assay_sink *sink; /* only rank 0 has these two; the report takes them */
    assay_trace *trace;
    const char *tag;
    unsigned shared_by;
    size_t rows;   /* for the progress bar */
    double burn_s; /* 0 unless the run is a burn */
} assay_recorder_args;

/* Writes the record of the run. Those of its devices come next. */
void assay_recorder_begin(assay_recorder *report, const assay_recorder_args *opening);
void assay_recorder_device(assay_recorder *report, json_t *device);

/* A record of this kind about a device, with the time and the keys of `body`. */
void assay_recorder_send(assay_recorder *report, const char *kind,
                         const assay_listed_device *device, json_t *body);

/* Moves the array's events to the trace. */
void assay_recorder_events(assay_recorder *report, json_t *events);

/* A fault that belongs to no row. It is assay's own if its kind is SELF. */
void assay_recorder_problem(assay_recorder *report, const assay_err *err);

/* Rank 0's part of assay_recorder_end, for when no other rank can be waited for. */
int assay_recorder_close(assay_recorder *report);

/*
 * Writes `end`, unless a signal stopped the run, and closes the sink. Returns the exit status,
 * which is the same on all ranks. Once the post is broken it waits for no other rank.
 */
int assay_recorder_end(assay_recorder *report);

#endif
