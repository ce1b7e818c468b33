/* Timing: the warm-up, and samples until the median is known. doc/measuring.md has the rules. */
#pragma once

#include "measure/executions.h"

/* A flush empties the device's cache of a job's data, if that would fit. It starts zeroed. */
typedef struct {
    uint64_t bytes; /* 0 where the job needs no flush */
    assay_buf *buffer, *sums;
    assay_loaded_kernel reader;
} assay_flush;

int assay_flush_create(assay_flush *flush, assay_job *job, assay_err *err);
int assay_flush_enqueue(const assay_flush *flush, const assay_job *job, assay_err *err);
void assay_flush_release(assay_flush *flush, const assay_job *job);

/* A sampler starts zeroed but for its first seven members. */
typedef struct {
    assay_buffers *buffers;
    const assay_launcher *launcher;
    const assay_flush *flush;
    uint64_t passes; /* 0: as many as it takes */
    double warm_up_s;
    void (*on_sample)(void *context); /* is called before each, outside its time; may be NULL */
    void *context;

    assay_execution_checker checker;
    double pause_s;          /* what poisoning and checking took, for the latest sample */
    uint64_t repeats;        /* executions in a sample */
    double *seconds;         /* for one execution, in each sample */
    double *compute_seconds; /* of those, the most that a rank spent not communicating */
    size_t count;
    double burst_s;         /* for one execution, in the fastest sample; 0 without a burst */
    double best_agreement;  /* the highest ratio so far of the device's clock to the host's */
    double host_s;          /* what the latest sample took, by the host's clock */
    double device_s;        /* and by the device's, as far as the host's bears that out */
    double busy_s;          /* when the warm-up began, on assay_now_s's clock */
    double from_s, until_s; /* when the samples were taken */
} assay_sampler;

/* With several ranks, all call each function, and the slowest sets the time of a sample. */

bool assay_sampler_times_on_host(const assay_plan *plan);

/* Whether the warm-up must go on. It lasts longer while the device's timer lags the host's. */
bool assay_sampler_is_cold(const assay_sampler *sampler);

/* Runs the job until the device is up to speed, and settles `repeats`. */
int assay_sampler_warm_up(assay_sampler *sampler, assay_err *err);

/* Allocates the lists of times, for as many samples as can be taken. */
void assay_sampler_make_room(assay_sampler *sampler);

/* Whether the next sample should be the last. */
bool assay_sampler_is_nearly_done(const assay_sampler *sampler, double elapsed_s);

/* Takes the samples. The job is left with the outputs of the last execution. */
int assay_sampler_run(assay_sampler *sampler, assay_err *err);

/* Sets `burst_s`, if the plan has a burst. Call it last: the device rests during the check. */
int assay_sampler_burst(assay_sampler *sampler, assay_err *err);

/* Fails if the device's timer gave times that cannot be true. */
int assay_sampler_check_timer(const assay_sampler *sampler, assay_err *err);
