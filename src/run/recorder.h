/*
 * A run's stream of records, which rank 0 has judged when it ends. Every rank has a recorder,
 * which sends what it is given to that of rank 0. Only that one writes.
 */
#pragma once

#include "health/device_faults.h"
#include "output/output.h"
#include "output/trace.h"
#include "run/config.h"
#include "run/progress.h"

/* A remark, and the ranks that have made it. */
typedef struct {
    const char *text;
    int first_rank, ranks;
} assay_remark;

typedef struct {
    assay_control *control;
    const char *run_id;
    unsigned shared_by;
    bool is_parallel; /* the results are those of --parallel */
    assay_progress progress;

    /* Only rank 0 uses the members from here on. */
    assay_output *output;
    assay_trace *trace; /* may be NULL */
    assay_arena arena;
    double blocked_s; /* spent in writing to the outputs */
    ASSAY_MAP(assay_remark) remarks;
    assay_end end;             /* gathers the problems */
    assay_judgement judgement; /* has its policy from the start */
    assay_judge_hook judge;
    bool is_stage; /* its caller closes the output, which later stages write to */
} assay_recorder;

/* Makes the recorder the handler of the control channel's messages. It must not move afterwards. */
void assay_recorder_open(assay_recorder *recorder, assay_control *control);

/* Notes something to be logged once, however many ranks have it to say. */
void assay_recorder_remark(assay_recorder *recorder, const char *format, ...) ASSAY_PRINTF(2, 3);

/* Logs the remarks so far. All ranks call it. */
void assay_recorder_log_remarks(assay_recorder *recorder);

typedef struct {
    int argc;
    char *const *argv;
    assay_run_selection selection;
    assay_check_kind check;
    const assay_stage *stage; /* may be NULL */
    assay_output *output;     /* only rank 0 has this and the trace; the recorder closes them */
    assay_trace *trace;
    const char *tag;
    assay_schedule schedule;
    unsigned shared_by;
    size_t results; /* that the progress bar is to expect */
    bool quiet;     /* there is to be no progress bar */
    double burn_s;  /* 0 unless the run is a burn */
} assay_recorder_args;

/* Writes the `run` record. All ranks call it, and then send the records of their devices. */
void assay_recorder_begin(assay_recorder *recorder, const assay_recorder_args *args);

/*
 * Sends a `device`, `result`, `health`, `round` or `burn` record, once it has filled in the run,
 * the rank, the time, the device and the number of ranks that share it.
 */
void assay_recorder_send(assay_recorder *recorder, const assay_listed_device *device,
                         assay_record *record);

/* Sends a record that lacks only its run. */
void assay_recorder_put(assay_recorder *recorder, assay_record *record);

/* Sends events, with commas between, to the trace. */
void assay_recorder_events(assay_recorder *recorder, const assay_string *json);

/* Records a fault that belongs to no result, as evidence for that rule. */
void assay_recorder_problem(assay_recorder *recorder, assay_rule_id rule, const assay_err *err);

/* Records a fault of a GPU, which `hardware` names as assay_device_hardware does. */
void assay_recorder_gpu_fault(assay_recorder *recorder, const char *hardware,
                              const assay_gpu_fault *fault);

/* Does rank 0's part of assay_recorder_end, for when no other rank can be waited for. */
int assay_recorder_close(assay_recorder *recorder);

/*
 * Writes the alerts and `end`, or `interrupt` if a signal stopped the run, and closes the outputs.
 * All ranks call it, and get the same exit status. Once the control channel is broken it waits for
 * no other rank.
 */
int assay_recorder_end(assay_recorder *recorder);
