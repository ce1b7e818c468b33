#include "bench/job.h"

static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    return assay_job_launch(job, &job->tools[0], range.count,
                            ASSAY_ARGS(ASSAY_BUF(job->arrays[0]), ASSAY_BUF(job->arrays[1]),
                                       ASSAY_BUF(job->arrays[2]), ASSAY_ARG_U64(range.count)),
                            err);
}

const assay_launcher assay_vecadd_launcher = { .load = assay_job_load_own, .enqueue = enqueue };
