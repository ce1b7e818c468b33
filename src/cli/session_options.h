/* The commands that hold a session, and the options that they share, which fill an assay_session.
 */
#pragma once

#include "run/session.h"

/* `accept` runs these as its stages. */
extern const assay_session_ops assay_check_ops, assay_run_ops, assay_burn_ops;

extern const char *const assay_size_words[];

#define ASSAY_SESSION_FIELD(name) .offset = offsetof(assay_session, name)

/* clang-format off */
#define ASSAY_DEVICE_OPTIONS \
    { "backend", 'b', ASSAY_TEXT, ASSAY_SESSION_FIELD(backends), .value_name = "LIST", \
      .help = "the ways to reach the devices: cuda, opencl, openmp, openacc or openmp-target, " \
              "several with commas between, or all; by default each device's best" }, \
    { "device", 'd', ASSAY_TEXT, ASSAY_SESSION_FIELD(devices), .value_name = "LIST", \
      .help = "the devices to measure: indices, UUIDs, PCI addresses, names such as cuda:0, gpu, " \
              "cpu or all; by default every GPU, or the CPU if there is none" }

#define ASSAY_EXPECT_DEVICES_OPTION \
    { "expect-devices", 0, ASSAY_COUNT, ASSAY_SESSION_FIELD(expected_devices), .min = 1, \
      .max = ASSAY_MI, \
      .help = "exit with status 1 if a node has fewer devices than this to measure" }

#define ASSAY_SIZE_OPTIONS \
    { "size", 's', ASSAY_CHOICE, ASSAY_SESSION_FIELD(config.size), "auto", \
      .choices = assay_size_words, \
      .help = "problem size, from 1 (smallest) to 4; auto fills the device and far exceeds its " \
              "cache" }, \
    { "passes", 'n', ASSAY_COUNT, ASSAY_SESSION_FIELD(config.passes), "auto", .min = 1, .max = 100000, \
      .help = "timed samples for each row; auto takes them until the median is known to 0.5%, or " \
              "time is up" }, \
    { "warm-up", 0, ASSAY_TIME, ASSAY_SESSION_FIELD(config.warm_up_s), "100ms", \
      .help = "run each row's work for this long before the samples, so that the device raises its " \
              "clocks; seconds of it show the rate of a hot card" }

#define ASSAY_LIMIT_OPTIONS \
    { "timeout", 0, ASSAY_TIME, ASSAY_SESSION_FIELD(config.timeout_s), "5m", \
      .help = "give up on a row after this long, and go on to the next" }, \
    { "deadline", 0, ASSAY_TIME, ASSAY_SESSION_FIELD(allowed_s), \
      .help = "give up on the whole run after this long; unfinished results make it incomplete" }, \
    { "idle-only", 0, ASSAY_FLAG, ASSAY_SESSION_FIELD(idle_only), \
      .help = "put no load on a card that another process is seen to use, and only read its " \
              "error counters; the run is then incomplete" }

#define ASSAY_SAVE_OPTIONS \
    { "tag", 0, ASSAY_TEXT, ASSAY_SESSION_FIELD(tag), .help = "a label to store with the run" }, \
    { "no-save", 0, ASSAY_FLAG, ASSAY_SESSION_FIELD(no_save), \
      .help = "do not keep the records in the state folder" }

#define ASSAY_SESSION_OPTIONS \
    ASSAY_LIMIT_OPTIONS, \
    ASSAY_EXPECT_DEVICES_OPTION, \
    { "trace", 0, ASSAY_TEXT, ASSAY_SESSION_FIELD(trace_path), .value_name = "FILE", \
      .help = "write a timeline of the run, as a Chrome trace that Perfetto opens" }, \
    ASSAY_SAVE_OPTIONS, \
    { "no-monitor", 0, ASSAY_FLAG, ASSAY_SESSION_FIELD(annotator.unmonitored), \
      .help = "do not read the cards' sensors and error counters" }, \
    { "no-mpi", 0, ASSAY_FLAG, ASSAY_SESSION_FIELD(no_mpi), \
      .help = "under mpirun or srun, run each rank as a job of its own; %h and %r in -o and " \
              "--trace stand for the host and the rank" }
/* clang-format on */
