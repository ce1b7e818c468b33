#include "bench/job.h"
#include "common/util.h"

enum {
    SUM,
    FINISH
};

enum {
    PARTIALS,
    TICKETS
};

/*
 * Each group leaves a partial sum. A back end whose groups can signal to each other, through the
 * two tickets, adds those up in the same kernel; any other supplies a second one.
 */
static int load(assay_job *job, assay_err *err)
{
    uint64_t groups;

    if (assay_job_find_own(job, "", &job->tools[SUM], err) ||
        (assay_job_find_own(job, "_finish", &job->tools[FINISH], err) &&
         err->kind != ASSAY_ERR_UNSUPPORTED))
        return -1;
    groups = assay_kernel_groups(&job->tools[SUM], assay_max(job->plan->range.count, 1), 1);
    if (assay_job_scratch(job, PARTIALS, groups * sizeof(double), ASSAY_POISON, err))
        return -1;
    return assay_job_scratch(job, TICKETS, 2 * sizeof(uint32_t), 0, err);
}

static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    assay_arg output = ASSAY_BUF(job->arrays[0]), partials = ASSAY_BUF(job->scratch[PARTIALS].buf);
    uint64_t groups = assay_kernel_groups(&job->tools[SUM], range.count, 1);

    if (assay_job_launch(job, &job->tools[SUM], range.count,
                         ASSAY_ARGS(output, partials, ASSAY_BUF(job->scratch[TICKETS].buf),
                                    ASSAY_BUF(job->arrays[1]), ASSAY_ARG_U64(range.count)),
                         err))
        return -1;
    if (!job->tools[FINISH].kernel || !range.count)
        return 0;
    return assay_job_launch(job, &job->tools[FINISH], 1,
                            ASSAY_ARGS(output, partials, ASSAY_ARG_U32((uint32_t)groups)), err);
}

const assay_launcher assay_reduction_launcher = { .load = load, .enqueue = enqueue };
