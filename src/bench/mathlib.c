#include "bench/mathlib.h"

#include "common/module.h"

enum {
    WORKSPACE = 0 /* a scratch slot */
};

static void *queue_of(const assay_job *job)
{
    return (job->backend->cuda_stream ? job->backend->cuda_stream
                                      : job->backend->opencl_queue)(job->dev, 0);
}

static void *handle_of(const assay_job *job, assay_buf *buf)
{
    return buf ? job->backend->native(buf).address : NULL;
}

int assay_library_load(assay_job *job, const char *for_cuda, const char *for_opencl,
                       const assay_lib_problem *lib_problem, assay_err *err)
{
    assay_library_state *state = job->state = assay_arena_new(&job->plan->arena, 1, sizeof *state);
    const assay_lib_plan *lib_plan = &state->lib_plan;
    const char *name = job->backend->cuda_stream ? for_cuda : for_opencl;
    bool failed;

    if (!job->backend->cuda_stream && !job->backend->opencl_queue)
        return assay_fail_unsupported(err, ASSAY_TRY_OPENCL,
                                      "its libraries need the cuda or the opencl back end");
    failed =
        !(state->module = assay_module_load(ASSAY_MODULE_LIBRARY, name, err)) ||
        state->module->prepare(lib_problem, queue_of(job), &state->routine, &state->lib_plan, err);
    assay_print_to(job->plan->library, sizeof job->plan->library, "%s", lib_plan->version);
    if (failed && err->kind == ASSAY_ERR_ABSENT) {
        err->kind = ASSAY_ERR_UNSUPPORTED;
        assay_err_prefix(err, "%s", name);
    }
    if (failed)
        return -1;
    if (!lib_plan->workspace_bytes)
        return 0;
    return assay_job_scratch(job, WORKSPACE, lib_plan->workspace_bytes, ASSAY_POISON, err);
}

int assay_library_call(assay_job *job, assay_buf *output, assay_buf *first, assay_buf *second,
                       assay_err *err)
{
    assay_library_state *state = job->state;
    assay_operands operands = { handle_of(job, output),
                                { handle_of(job, first), handle_of(job, second) },
                                handle_of(job, job->scratch[WORKSPACE].buf) };
    int status =
        state->module->enqueue(state->routine, state->candidate, queue_of(job), &operands, err);

    state->refused = status == ASSAY_LIBRARY_REFUSED;
    return status ? -1 : 0;
}

void assay_library_release(assay_job *job)
{
    assay_library_state *state = job->state;
    assay_err ignored;

    if (state && state->routine) {
        job->backend->wait(job->dev, 0, &ignored);
        state->module->release(state->routine);
    }
}
