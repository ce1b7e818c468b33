#include "bench/level1/gemm.h"
#include "bench/mathlib.h"

static int load(assay_job *job, assay_err *err)
{
    const assay_gemm_problem problem = assay_gemm_problem_of(job->plan);
    const assay_lib_problem task = { .precision = (assay_precision)job->plan->which->variant,
                                     .length = problem.n,
                                     .transposed = { problem.transposed[0],
                                                     problem.transposed[1] } };
    unsigned least = problem.format->least_capability;

    /* cuBLASLt would quietly use the ordinary cores for some of these. */
    if (job->backend->cuda_stream && job->plan->device->compute_capability < least)
        return assay_fail_as(err, ASSAY_ERR_UNSUPPORTED,
                             "%s needs a card of compute capability %u.%u or later",
                             job->plan->which->name, least / 10, least % 10);
    if (!job->backend->cuda_stream && task.precision == ASSAY_IN_FP64)
        job->plan->limit = ASSAY_PEAK_FP64; /* CLBlast cannot reach tensor cores */
    return assay_library_load(job, "cublas", "clblast", &task, err);
}

static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    (void)range;
    return assay_library_call(job, job->arrays[GEMM_C], job->arrays[GEMM_A], job->arrays[GEMM_B],
                              err);
}

static int confirm(assay_job *job, assay_err *err)
{
    return assay_library_call(job, job->arrays[GEMM_EXACT_C], job->arrays[GEMM_EXACT_A],
                              job->arrays[GEMM_EXACT_B], err);
}

const assay_launcher assay_gemm_launcher = { .load = load,
                                             .set_up = assay_library_tune,
                                             .enqueue = enqueue,
                                             .confirm = confirm,
                                             .release = assay_library_release };
