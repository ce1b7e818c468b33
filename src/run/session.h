/* What `run` and `burn` share: joining the ranks, choosing devices, and opening the outputs. */
#ifndef ASSAY_RUN_SESSION_H
#define ASSAY_RUN_SESSION_H

#include "common/util.h"
#include "run/annotate.h"
#include "run/placement.h"

typedef struct assay_session assay_session;

/* A command's own part. Its state starts with its assay_session, and starts zeroed. */
typedef struct {
    const assay_option *options;
    size_t state_size;
    /* Whether a case may open the device in this very process. May be NULL. */
    bool (*needs_device_here)(const assay_session *given, const assay_settings *settings);
    /* Fills in the agenda's cases, refusing what it can without asking a driver. */
    int (*read_request)(assay_session *campaign, assay_settings *settings, assay_err *err);
    void (*settle)(assay_session *campaign); /* once the devices are chosen; may be NULL */
    void (*perform)(assay_session *campaign);
} assay_session_ops;

struct assay_session {
    const char *backends, *devices, *tag, *trace_path;
    uint64_t expected_devices;
    double allowed_s;
    bool no_save, no_mpi;
    assay_run_config agenda;
    assay_annotator review;

    assay_settings settings; /* rank 0's */
    double start_s;
    assay_backend_choice backend_choice;
    assay_inventory inventory;
    assay_selection selection;
    assay_err absence; /* why the selection is empty */
    assay_placement placement;
    assay_ranks ranks;
    assay_control post;
    assay_recorder report;
};

#define ASSAY_SESSION_FIELD(name) .offset = offsetof(assay_session, name)

/* clang-format off */
#define ASSAY_DEVICE_OPTIONS \
    { "backend", 'b', ASSAY_TEXT, ASSAY_SESSION_FIELD(backends), .value_name = "LIST", \
      .help = "the ways to reach the devices: cuda, opencl, openmp, openacc or openmp-target, " \
              "several with commas between, or all; by default each device's best" }, \
    { "device", 'd', ASSAY_TEXT, ASSAY_SESSION_FIELD(devices), .value_name = "LIST", \
      .help = "the devices to measure: indices, UUIDs, PCI addresses, names such as cuda:0, gpu, " \
              "cpu or all; by default every GPU, or the CPU if there is none" }

#define ASSAY_SESSION_OPTIONS \
    { "timeout", 0, ASSAY_TIME, ASSAY_SESSION_FIELD(agenda.timeout_s), "5m", \
      .help = "give up on a row after this long, and go on to the next" }, \
    { "deadline", 0, ASSAY_TIME, ASSAY_SESSION_FIELD(allowed_s), \
      .help = "give up on the whole run after this long; unfinished rows are timeouts" }, \
    { "expect-devices", 0, ASSAY_COUNT, ASSAY_SESSION_FIELD(expected_devices), .min = 1, \
      .max = ASSAY_MI, \
      .help = "exit with status 1 if fewer devices than this are measured; under MPI, on any " \
              "node" }, \
    { "trace", 0, ASSAY_TEXT, ASSAY_SESSION_FIELD(trace_path), .value_name = "FILE", \
      .help = "write a timeline of the run, as a Chrome trace that Perfetto opens" }, \
    { "tag", 0, ASSAY_TEXT, ASSAY_SESSION_FIELD(tag), .help = "a label to store with the run" }, \
    { "no-save", 0, ASSAY_FLAG, ASSAY_SESSION_FIELD(no_save), \
      .help = "do not keep the records in the state folder" }, \
    { "no-monitor", 0, ASSAY_FLAG, ASSAY_SESSION_FIELD(review.unmonitored), \
      .help = "do not read the cards' sensors and error counters" }, \
    { "no-mpi", 0, ASSAY_FLAG, ASSAY_SESSION_FIELD(no_mpi), \
      .help = "under mpirun or srun, run each rank as a job of its own; %h and %r in -o and " \
              "--trace stand for the host and the rank" }
/* clang-format on */

/* Returns the exit status. */
int assay_session_main(const assay_session_ops *command, const assay_invocation *invocation);

#endif
