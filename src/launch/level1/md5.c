#include "bench/job.h"
#include "bench/level1/md5_keys.h"

/* The items are runs. md5_kernel.h explains the last argument. */
static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    const assay_md5_space *space = job->plan->params;

    return assay_job_launch(
        job, &job->tools[0], range.count,
        ASSAY_ARGS(ASSAY_BUF(job->arrays[MD5_SUMS]), ASSAY_BUF(job->arrays[MD5_FOUND]),
                   ASSAY_BUF(job->arrays[MD5_DIGEST]), ASSAY_ARG_U32((uint32_t)range.count),
                   ASSAY_ARG_U32((uint32_t)space->key_bytes), ASSAY_ARG_U32((uint32_t)space->base),
                   ASSAY_ARG_U32(1)),
        err);
}

const assay_launcher assay_md5_launcher = { .load = assay_job_load_own, .enqueue = enqueue };
