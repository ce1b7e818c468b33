#include "bench/launcher.h"

int assay_job_find(assay_job *job, const char *name, assay_loaded_kernel *loaded, assay_err *err)
{
    return job->backend->kernel(job->dev, name, &loaded->kernel, &loaded->shape, err);
}

int assay_job_find_own(assay_job *job, const char *suffix, assay_loaded_kernel *loaded,
                       assay_err *err)
{
    char name[128];

    assay_print_to(name, sizeof name, "%s_%s%s", job->plan->bench->name, job->plan->bcase->name,
                   suffix);
    for (char *dash = strchr(name, '-'); dash; dash = strchr(dash, '-'))
        *dash = '_';
    return assay_job_find(job, name, loaded, err);
}

int assay_job_load_own(assay_job *job, assay_err *err)
{
    return assay_job_find_own(job, "", &job->kernels[0], err);
}

int assay_job_scratch(assay_job *job, int slot, uint64_t bytes, uint8_t byte, assay_err *err)
{
    assay_scratch *scratch = &job->scratch[slot];

    *scratch = (assay_scratch){ .bytes = bytes, .byte = byte };
    return job->backend->alloc(job->dev, ASSAY_DEVICE, bytes, &scratch->buf, err);
}

int assay_job_add_scratch(assay_job *job, assay_space space, uint64_t bytes, bool poisoned,
                          assay_buf **buf, assay_err *err)
{
    for (int slot = ASSAY_SCRATCH_SLOTS; slot < ASSAY_MAX_SCRATCH; slot++) {
        if (job->scratch[slot].buf)
            continue;
        if (job->backend->alloc(job->dev, space, assay_max(bytes, 1), buf, err))
            return -1;
        job->scratch[slot] = (assay_scratch){ *buf, poisoned ? bytes : 0, ASSAY_POISON, space };
        return 0;
    }
    return assay_fail_as(err, ASSAY_ERR_SELF,
                         "the launcher has too many buffers; please report it");
}

int assay_job_order(const assay_job *job, int earlier, int later, int event, assay_err *err)
{
    if (job->backend->mark(job->dev, earlier, event, err))
        return -1;
    return job->backend->after(job->dev, later, event, err);
}

uint64_t assay_kernel_groups(const assay_loaded_kernel *loaded, uint64_t items, uint64_t passes)
{
    uint64_t tiles = assay_divide_up(items, loaded->shape.tile);

    return loaded->shape.max_groups ? assay_min(tiles, loaded->shape.max_groups) : tiles * passes;
}

int assay_job_launch(const assay_job *job, const assay_loaded_kernel *loaded, uint64_t items,
                     const assay_arg *args, assay_err *err)
{
    if (!items)
        return 0;
    return job->backend->launch(loaded->kernel, 0, assay_kernel_groups(loaded, items, 1), args,
                                err);
}
