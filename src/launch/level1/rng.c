#include "bench/job.h"
#include "bench/level1/rng/engine.h"
#include "common/util.h"

static int load(assay_job *job, assay_err *err)
{
    static const char *const kinds[RNG_KINDS] = { "u32", "uniform", "normal" };
    const assay_rng *rng = assay_rng_of(job->plan);
    char name[64];

    assay_print_to(name, sizeof name, "%s%s_%s", rng->engine->kernels, rng->curand ? "_curand" : "",
                   kinds[rng->kind]);
    return assay_job_find(job, name, &job->tools[0], err);
}

static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    const assay_rng *rng = assay_rng_of(job->plan);
    assay_arg args[ASSAY_MAX_ARRAYS + 1 + ASSAY_RNG_NUMBERS + 1] = { 0 }, *arg = args;

    if (!range.count)
        return 0;
    for (int i = 0; job->plan->arrays[i].name; i++)
        *arg++ = ASSAY_BUF(job->arrays[i]);
    *arg++ = ASSAY_ARG_U64(rng->length);
    for (unsigned i = 0; i < rng->number_count; i++)
        *arg++ = ASSAY_ARG_U64(rng->numbers[i]);
    return assay_job_launch(job, &job->tools[0], rng->items, args, err);
}

const assay_launcher assay_rng_launcher = { .load = load, .enqueue = enqueue };
