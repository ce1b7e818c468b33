#include "bench/level0/launch.h"

#include "bench/job.h"

static int load(assay_job *job, assay_err *err)
{
    if (job->plan->which->variant != LAUNCH_COMPILE)
        return assay_job_find(job, "launch_count", &job->tools[0], err);
    if (!job->backend->compile)
        return assay_fail_as(err, ASSAY_ERR_UNSUPPORTED,
                             "this back end's kernels were compiled with assay; use -b opencl");
    return 0;
}

/* The wait is part of what is measured. Some compilers finish only at a kernel's first launch. */
static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    const assay_plan *plan = job->plan;
    assay_kernel *kernel = job->tools[0].kernel;

    if (plan->which->variant == LAUNCH_COMPILE &&
        job->backend->compile(job->dev, "salted_words", assay_launch_salt(plan, plan->executions),
                              &kernel, err))
        return -1;
    for (uint64_t i = 0; i < range.count; i++) {
        if (job->backend->launch(kernel, 0, 1, ASSAY_ARGS(ASSAY_BUF(job->arrays[0])), err))
            return -1;
    }
    return job->backend->wait(job->dev, 0, err);
}

const assay_launcher assay_launch_launcher = { .load = load, .enqueue = enqueue };
