/*
 * A job's arrays: allocating, filling, poisoning and checking them. All of it goes piece by piece
 * through small buffers, so the host never holds a copy of the device's data.
 */
#pragma once

#include "bench/launcher.h"

/* A dump writes arrays as NumPy files. It has its own error, since a failure costs no result. */
typedef struct {
    const char *directory; /* NULL for no dump */
    const char *path;
    FILE *file;
    bool active;            /* this rank has elements to give */
    const assay_team *team; /* those that have */
    assay_slice portion;
    size_t size;       /* of an element */
    uint64_t next;     /* the index of the next element, in the rank's array */
    uint64_t position; /* of the file, in bytes from the first element */
    bool failed;
    assay_err err;
} assay_dump;

/* Makes the directory and those above it, and checks that files can be made there. */
int assay_dump_make_directory(const char *directory, assay_err *err);

/*
 * One array at a time goes to DIRECTORY/BENCHMARK-CASE/NAME.npy. Its elements are written in order,
 * padding and all, in pieces of any length. Rank 0 alone has the file, and the others send it their
 * portions, so every rank must begin and end each array, whatever becomes of its device.
 */
void assay_dump_begin(assay_dump *dump, const assay_plan *plan, const assay_array *array);
void assay_dump_write(assay_dump *dump, const void *elements, size_t count);
void assay_dump_end(assay_dump *dump);

/* Reduces values over the ranks of one result: a pair, or the whole team. All ranks take part. */

/* Replaces each value by its ASSAY_MAX_F64 or ASSAY_SUM_F64 over the ranks. */
void assay_ranks_reduce(const assay_plan *plan, double *values, size_t count, assay_reduction how);

/* Returns the lowest of the ranks with the highest score, and puts its bytes in place of ours. */
int assay_ranks_worst(const assay_plan *plan, unsigned score, void *bytes, size_t size);

/* Whether this rank writes a result of the plan. */
bool assay_rank_leads(const assay_plan *plan);

/* Named spans of time in a measurement, for --trace and profilers. None is in a timed region. */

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

enum {
    ASSAY_GUARD_BYTES = 256, /* behind each output, to catch a kernel that overruns it */
    ASSAY_GUARD_BYTE = 0xA5  /* not poison, which a kernel might copy there unseen */
};

static inline assay_dev *assay_array_owner(const assay_job *job, const assay_array *array)
{
    return array->on_peer ? job->peer : job->dev;
}

static inline uint8_t assay_array_poison(const assay_array *array)
{
    return array->has_minus_one ? ASSAY_POISON - 1 : ASSAY_POISON;
}

static inline bool assay_array_is_timed_output(const assay_array *array)
{
    return array->role == ASSAY_OUTPUT && !array->untimed;
}

static inline bool assay_array_is_added_up(const assay_plan *plan, const assay_array *array)
{
    return array->summed && plan->team->count > 1;
}

/* A stray is the first output that was found wrong, or unlike the others, between two samples. */
typedef struct {
    const assay_array *array; /* NULL if there is none */
    uint64_t execution;       /* counted from 1 */
    assay_check check;        /* the host's, which may have found nothing wrong */
} assay_stray;

/* The pinned buffers of staging.h. Pinning is slow, so they outlast a job. They start zeroed. */
typedef struct {
    assay_buf *halves[2];
    uint64_t bytes; /* of each */
} assay_staging;

void assay_staging_release(assay_staging *staging, const struct assay_backend *backend);

/* The struct starts zeroed but for `job`, `dump.directory`, `spans` and `staging`. */
typedef struct {
    assay_job *job;
    assay_arena arena; /* owns the samples, the answer, the finds and the result */
    assay_dump dump;
    assay_span_log spans;
    assay_staging *staging;
    uint64_t piece_bytes; /* that go through a staging buffer at a time */
    double transfer_s;    /* spent so far copying inputs to the device and outputs from it */
    double totals[ASSAY_MAX_ARRAYS][ASSAY_MAX_SUMMED]; /* of summed arrays, with several ranks */

    uint64_t executions; /* that were checked */
    assay_stray stray, stray_total;
    const assay_array *unproven; /* the first in which the comparer missed planted errors */

    /* assay_buffers_check sets the members from here on. */
    assay_check check;              /* of what this rank alone computed */
    const assay_array *wrong_array; /* the first that has a wrong element */
    const assay_array *overrun;     /* the first that was written past its end */
    bool answered;                  /* `answer` and `finds` have been taken */
    assay_values answer;
    assay_finds finds;
    assay_check total_check, term_check; /* of the totals and, if those are wrong, of its terms */
    const assay_array *wrong_total;
} assay_buffers;

/* Allocates and fills the arrays. It fails on all ranks or on none. */
int assay_buffers_create(assay_buffers *buffers, assay_err *err);

/*
 * Enqueues on queue 0 the poisoning of the job's present set of outputs and, with `all`, of what
 * its executions share. The device must be done with them.
 */
int assay_buffers_poison(assay_buffers *buffers, bool all, assay_err *err);

/* Sets bytes of an array. On the job's device, it only enqueues that on queue 0. */
int assay_buffers_set(const assay_buffers *buffers, const assay_array *array, uint64_t offset,
                      uint8_t byte, uint64_t bytes, assay_err *err);

/* Returns the first bytes of an array, or NULL. Those on a device must fit `piece_bytes`. */
const void *assay_buffers_fetch(assay_buffers *buffers, const assay_array *array, uint64_t bytes,
                                assay_err *err);

/* Checks one output on this rank alone, and neither dumps it nor takes its answer. */
int assay_buffers_judge(assay_buffers *buffers, const assay_array *array, assay_check *check,
                        assay_err *err);

/* Ends an execution: with several ranks, waits for the summed arrays and checks their totals. */
int assay_buffers_add_up(assay_buffers *buffers, assay_err *err);

/* Checks the outputs. It fails only if a device does, and then on all ranks. */
int assay_buffers_check(assay_buffers *buffers, assay_err *err);

void assay_buffers_release(assay_buffers *buffers);

/* A validation says whether a result's answer is right, from the checks of all its ranks. */
typedef struct {
    assay_check check; /* of the whole problem */
    bool wrong;
    assay_err why;
} assay_validation;

/* Combines the ranks' checks. All ranks call it, after assay_buffers_check. */
assay_validation assay_validate(const assay_buffers *buffers);
