/* What `run`, `burn` and `check` share: joining the ranks, choosing devices, opening the outputs.
 */
#pragma once

#include "common/util.h"
#include "run/annotate.h"
#include "run/placement.h"

typedef struct assay_session assay_session;

/* A command's own part in a session. Its state starts with its assay_session, and starts zeroed. */
typedef struct {
    const assay_option *options;
    size_t state_size;
    /* `needs_device_here`, which may be NULL, says whether this process may open a device. */
    bool (*needs_device_here)(const assay_session *given, const assay_settings *settings);
    /* `read_request` fills in the cases, refusing what it can without asking a driver. */
    int (*read_request)(assay_session *session, assay_settings *settings, assay_err *err);
    void (*settle)(assay_session *session); /* once the devices are chosen; may be NULL */
    void (*perform)(assay_session *session);
} assay_session_ops;

/* What the sessions share that are the stages of one command. They join no ranks. */
typedef struct {
    assay_output *output; /* the first stage opens it, and the command closes it */
    double start_s;       /* from which the --deadline counts */
    assay_judge_hook judge;
    bool is_logged; /* the command keeps the records in the node's log, and not in a saved run */

    /* The command sets these for each stage. */
    assay_stage stage;
    assay_progress_stage progress;
    bool is_rehearsal; /* the stage refuses what it would refuse, and runs nothing */

    size_t devices;       /* the most that a stage or its rehearsal has chosen */
    bool found_no_device; /* some stage that was to load them did */
} assay_stages;

struct assay_session {
    const char *backends, *devices, *tag, *trace_path;
    uint64_t expected_devices;
    double allowed_s;
    bool no_save, no_mpi, idle_only;
    assay_texts loads; /* of a burn, for its `run` record */
    bool replays;
    assay_check_kind check; /* a passive one chooses no devices, and `perform` records them */
    assay_stages *stages;   /* may be NULL */
    assay_run_config config;
    assay_annotator annotator;

    assay_settings settings; /* rank 0's */
    double start_s;
    assay_backend_choice backend_choice;
    assay_inventory inventory;
    assay_selection selection;
    assay_err absence; /* why the selection is empty */
    assay_placement placement;
    assay_ranks ranks;
    assay_control control;
    assay_recorder recorder;
};

/* Takes a session from its options to its end, and returns the exit status. `stages` may be NULL.
 */
int assay_session_main(const assay_session_ops *command, const assay_invocation *invocation,
                       assay_stages *stages);

/* Returns stages that start now, and that are of no acceptance test. */
assay_stages assay_stages_start(assay_judge_hook judge);

/*
 * Judges all stages together and prints that verdict, unless there is no output. The judgement must
 * outlast the output. Returns whether there is one, which the caller is then to close.
 */
bool assay_stages_judge(assay_stages *stages, assay_judgement *judgement, assay_judge_hook judge);

/* Judges only the latest of the live runs, as a stage that is not the last ends. */
void assay_judge_last_stage(assay_judgement *judgement, const assay_db *live);
