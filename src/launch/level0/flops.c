#include "bench/level0/flops.h"

#include "bench/job.h"

static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    const struct assay_flops *params = job->plan->params;
    assay_arg constant = job->plan->which->variant == ASSAY_F64
                             ? ASSAY_ARG_F64(params->constant.real)
                             : ASSAY_ARG_U32(params->constant.words[0]);

    return assay_job_launch(job, &job->tools[0], range.count,
                            ASSAY_ARGS(ASSAY_BUF(job->arrays[0]), ASSAY_BUF(job->arrays[1]),
                                       ASSAY_ARG_U64(range.count),
                                       ASSAY_ARG_U32((uint32_t)params->iterations), constant,
                                       ASSAY_ARG_U32(FLOPS_MULTIPLIER)),
                            err);
}

const assay_launcher assay_flops_launcher = { .load = assay_job_load_own, .enqueue = enqueue };
