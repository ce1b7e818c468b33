#include "bench/level1/pipeline.h"

#include <stdlib.h>

#include "bench/job.h"
#include "common/util.h"

enum {
    C,
    A,
    B
};

/* The first queue does nothing but copy to the device, as that way has twice the traffic. */
enum {
    INWARD,
    OUTWARD
};

/* Each stage has an event from here on, for when its inputs may be overwritten. */
enum {
    EVENT_READ = ASSAY_EVENT_JOIN + 1
};
_Static_assert(EVENT_READ + PIPELINE_STAGES <= ASSAY_EVENTS, "too few events");

typedef struct {
    assay_buf *arrays[PIPELINE_ARRAYS];
} stage;

static int load(assay_job *job, assay_err *err)
{
    const assay_pipeline *params = job->plan->params;
    stage *stages = job->state = assay_new(PIPELINE_STAGES, sizeof *stages);

    if (assay_job_load_own(job, err))
        return -1;
    for (int i = 0; i < PIPELINE_STAGES * PIPELINE_ARRAYS; i++) {
        if (assay_job_add_scratch(job, ASSAY_DEVICE, params->block * sizeof(float), true,
                                  &stages[i / PIPELINE_ARRAYS].arrays[i % PIPELINE_ARRAYS], err))
            return -1;
    }
    return 0;
}

static int copy(const assay_job *job, const stage *own, int array, assay_range block,
                assay_err *err)
{
    assay_place host = { job->arrays[array], block.first * sizeof(float) };
    assay_place device = { own->arrays[array], 0 };

    return job->backend->copy(job->dev, array == C ? OUTWARD : INWARD, array == C ? host : device,
                              array == C ? device : host, block.count * sizeof(float), err);
}

static int put_through(const assay_job *job, uint64_t number, assay_range block, assay_err *err)
{
    const stage *own = (const stage *)job->state + number % PIPELINE_STAGES;
    int read = EVENT_READ + (int)(number % PIPELINE_STAGES);

    if ((number >= PIPELINE_STAGES && job->backend->after(job->dev, INWARD, read, err)) ||
        copy(job, own, A, block, err) || copy(job, own, B, block, err) ||
        assay_job_order(job, INWARD, OUTWARD, ASSAY_EVENT_FORK, err) ||
        job->backend->launch(job->tools[0].kernel, OUTWARD,
                             assay_kernel_groups(&job->tools[0], block.count, 1),
                             ASSAY_ARGS(ASSAY_BUF(own->arrays[C]), ASSAY_BUF(own->arrays[A]),
                                        ASSAY_BUF(own->arrays[B]), ASSAY_ARG_F32(PIPELINE_FACTOR),
                                        ASSAY_ARG_U64(block.count)),
                             err) ||
        job->backend->mark(job->dev, OUTWARD, read, err))
        return -1;
    return copy(job, own, C, block, err);
}

static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    uint64_t block = ((const assay_pipeline *)job->plan->params)->block;

    for (uint64_t first = 0; first < range.count; first += block) {
        if (put_through(job, first / block,
                        (assay_range){ first, assay_min(block, range.count - first) }, err))
            return -1;
    }
    return assay_job_order(job, OUTWARD, INWARD, ASSAY_EVENT_JOIN, err);
}

static void release(assay_job *job)
{
    free(job->state);
}

const assay_launcher assay_pipeline_launcher = { .load = load,
                                                 .enqueue = enqueue,
                                                 .release = release };
