#include "bench/level1/fft.h"
#include "bench/mathlib.h"

static int load(assay_job *job, assay_err *err)
{
    const assay_plan *plan = job->plan;
    int variant = plan->which->variant;
    const assay_lib_problem task = { .precision =
                                         variant & FFT_FP64 ? ASSAY_IN_FP64 : ASSAY_IN_FP32,
                                     .length = plan->arrays[0].columns / 2,
                                     .batch = plan->items,
                                     .inverse = variant & FFT_INVERSE };

    return assay_library_load(job, "cufft", "vkfft", &task, err);
}

static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    (void)range;
    return assay_library_call(job, job->arrays[0], job->arrays[1], NULL, err);
}

const assay_launcher assay_fft_launcher = { .load = load,
                                            .enqueue = enqueue,
                                            .release = assay_library_release };
