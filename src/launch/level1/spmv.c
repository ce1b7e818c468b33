#include "bench/job.h"
#include "bench/level1/spmv/slots.h"

enum {
    TILES,
    JOINS
};

enum {
    CARRIES
};

static int load(assay_job *job, assay_err *err)
{
    if (assay_job_find_own(job, "", &job->tools[TILES], err) ||
        assay_job_find_own(job, "_join", &job->tools[JOINS], err))
        return -1;
    return assay_job_scratch(job, CARRIES, job->plan->extra_bytes, ASSAY_POISON, err);
}

static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    const assay_spmv_slots *slots = job->plan->reference;
    assay_buf *const *arrays = job->arrays;
    assay_arg y = ASSAY_BUF(arrays[SPMV_Y]), carries = ASSAY_BUF(job->scratch[CARRIES].buf);
    uint64_t threads = (uint64_t)slots->long_joins * job->tools[JOINS].shape.tile + slots->joins -
                       slots->long_joins;

    if (assay_job_launch(job, &job->tools[TILES], range.count,
                         ASSAY_ARGS(y, ASSAY_BUF(arrays[SPMV_X]), ASSAY_BUF(arrays[SPMV_COLUMNS]),
                                    ASSAY_BUF(arrays[SPMV_VALUES]),
                                    ASSAY_BUF(arrays[SPMV_FIRST_ROWS]), carries),
                         err))
        return -1;
    return assay_job_launch(job, &job->tools[JOINS], threads,
                            ASSAY_ARGS(y, carries, ASSAY_BUF(arrays[SPMV_JOINS]),
                                       ASSAY_ARG_U32(slots->joins),
                                       ASSAY_ARG_U32(slots->long_joins)),
                            err);
}

const assay_launcher assay_spmv_launcher = { .load = load, .enqueue = enqueue };
