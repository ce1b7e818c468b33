#include "bench/level0/memory.h"

#include "bench/job.h"

static int set_up(assay_job *job, assay_err *err)
{
    const struct assay_memory *params = job->plan->params;

    if (job->plan->which->variant != MEMORY_TEXTURE)
        return 0;
    return job->backend->image(job->dev, job->arrays[1], params->width, params->height,
                               &job->scratch[0].buf, err);
}

/* A kernel takes its arrays, the number of items, and then what its case needs. */
static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    const struct assay_memory *params = job->plan->params;
    assay_arg args[ASSAY_MAX_ARGS] = { { 0 } }, *arg = args;
    uint32_t passes = 1;

    for (int i = 0; job->arrays[i]; i++)
        *arg++ = ASSAY_BUF(job->arrays[i]);
    *arg++ = ASSAY_ARG_U64(range.count);
    switch (job->plan->which->variant) {
    case MEMORY_STRIDED_READ:
    case MEMORY_STRIDED_WRITE:
        *arg = ASSAY_ARG_U64(params->stride);
        break;
    case MEMORY_LOCAL_READ:
    case MEMORY_LOCAL_WRITE:
        *arg = ASSAY_ARG_U32(params->rounds);
        break;
    default:
        passes = params->passes;
        *arg++ = ASSAY_ARG_U32(passes);
        if (job->plan->which->variant == MEMORY_TEXTURE) {
            args[1] = ASSAY_BUF(job->scratch[0].buf);
            *arg = ASSAY_ARG_U32((uint32_t)__builtin_ctz(params->width));
        }
    }
    return job->backend->launch(job->tools[0].kernel, 0,
                                assay_kernel_groups(&job->tools[0], range.count, passes), args,
                                err);
}

const assay_launcher assay_memory_launcher = { .load = assay_job_load_own,
                                               .set_up = set_up,
                                               .enqueue = enqueue };
