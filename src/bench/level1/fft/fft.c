
#include "bench/level1/fft/reference.h"
#include "bench/mathlib.h"

/* A case's variant is a sum of these. Its output and its input have a transform in each row. */
enum {
    FFT_FP64 = 1,
    FFT_INVERSE = 2
};

#define ROUNDINGS 64 /* allowed in each stage; some libraries use a GPU's rough sine */
#define RUN 256      /* parts that are compared at a time */

struct fft {
    uint64_t points, batch;
};

static const assay_option options[] = {
    { "points", 0, ASSAY_COUNT, offsetof(struct fft, points), "512", .min = 2, .max = ASSAY_MI,
      .help = "complex numbers in each transform" },
    { ASSAY_SIZE_OPTION("batch", offsetof(struct fft, batch), ASSAY_GI),
      .help = "transforms; sizes 1 to 4 are 1, 8, 96 and 256 MiB of them, as in SHOC, and auto is "
              "many times the device's cache" },
    { 0 }
};

static const assay_case cases[] = {
    { "fp32", "single precision, forward", &assay_gigaflops_per_s, ASSAY_PEAK_MEMORY, .variant = 0,
      .headline = true },
    { "fp32-inverse", "single precision, inverse", &assay_gigaflops_per_s, ASSAY_PEAK_MEMORY,
      .variant = FFT_INVERSE },
    { "fp64", "double precision, forward", &assay_gigaflops_per_s, ASSAY_PEAK_MEMORY,
      .variant = FFT_FP64 },
    { "fp64-inverse", "double precision, inverse", &assay_gigaflops_per_s, ASSAY_PEAK_MEMORY,
      .variant = FFT_FP64 | FFT_INVERSE },
    { 0 }
};

static assay_type type_of(const assay_plan *plan)
{
    return plan->bcase->variant & FFT_FP64 ? ASSAY_F64 : ASSAY_F32;
}

/* A real or an imaginary part, from -1 to 1. */
static double input_part(uint64_t index)
{
    return 2 * assay_random_real(0, index) - 1;
}

ASSAY_DEFINE_FILL(float_inputs, float, input_part(i))
ASSAY_DEFINE_FILL(widened_float_inputs, double, (float)input_part(i))
ASSAY_DEFINE_FILL(double_inputs, double, input_part(i))

static void prepare(assay_plan *plan)
{
    plan->reference = assay_dft_make(((const struct fft *)plan->params)->points);
}

ASSAY_VECTORIZED static bool are_within(assay_type type, const void *got, const double *expected,
                                        size_t count, double max_error)
{
    size_t within = 0;

    if (type == ASSAY_F32) {
        for (size_t i = 0; i < count; i++)
            within += fabs((double)((const float *)got)[i] - expected[i]) <= max_error;
    } else {
        for (size_t i = 0; i < count; i++)
            within += fabs(((const double *)got)[i] - expected[i]) <= max_error;
    }
    return within == count;
}

/* Errors are measured against the root mean square of a part of the output. */
static void compare(assay_type type, uint64_t first, size_t points, const void *got,
                    const double *expected, assay_check *check)
{
    double typical = sqrt((double)points / 3);
    double tolerance =
        ROUNDINGS * log2(2 * (double)points) * (type == ASSAY_F32 ? 0x1p-24 : 0x1p-53);

    /* Counting values one by one would cost more than the transform, so only a new worst is. */
    for (size_t i = 0; i < 2 * points; i += RUN) {
        size_t count = assay_min(RUN, 2 * points - i);

        if (are_within(type, (const char *)got + i * assay_type_bytes(type), expected + i, count,
                       fmin(check->error, tolerance) * typical)) {
            check->checked += count;
            continue;
        }
        for (size_t k = i; k < i + count; k++)
            assay_check_value(check, first + k, assay_type_element(type, got, k), expected[k],
                              typical, tolerance);
    }
}

static void judge(const assay_plan *plan, uint64_t first, size_t count, const void *got,
                  assay_check *check)
{
    size_t points = ((const struct fft *)plan->params)->points;
    double *parts = assay_new(assay_dft_buffer_length(points), sizeof *parts);
    assay_type type = type_of(plan);

    for (uint64_t at = 0; at < count; at += 2 * points) {
        (type == ASSAY_F32 ? widened_float_inputs : double_inputs)(plan, first + at, 2 * points,
                                                                   parts);
        assay_dft_apply(plan->reference, plan->bcase->variant & FFT_INVERSE, parts);
        compare(type, first + at, points, (const char *)got + at * assay_type_bytes(type), parts,
                check);
    }
    free(parts);
}

static int make_plan(assay_plan *plan, assay_err *err)
{
    static const unsigned mebibytes[] = { 1, 8, 96, 256 };
    struct fft *params = plan->params;
    assay_type type = type_of(plan);
    uint64_t parts = 2 * params->points, transform_bytes = parts * assay_type_bytes(type), bytes;
    bool power_of_two = !(params->points & (params->points - 1));
    assay_array *output;

    (void)err;
    if (!params->batch)
        params->batch = assay_max(assay_plan_bytes(plan, mebibytes) / transform_bytes, 1);
    assay_plan_show(plan, "points", params->points);
    assay_plan_show(plan, "batch", params->batch);
    output = assay_plan_array(plan, "output", ASSAY_OUTPUT, type, params->batch * parts, NULL);
    output->judge = judge;
    output->columns = parts;
    output->whole_rows = true;
    assay_plan_array(plan, "input", ASSAY_INPUT, type, output->count,
                     type == ASSAY_F32 ? float_inputs : double_inputs)
        ->columns = parts;

    bytes = assay_array_bytes(output);
    plan->items = params->batch;
    plan->work = params->batch *
                 (uint64_t)llround(5 * (double)params->points * log2((double)params->points));
    plan->footprint = 2 * bytes;
    plan->extra_bytes = (power_of_two ? 1 : 4) * bytes; /* a library's workspace */
    plan->peak_scale = (double)plan->work / (double)plan->footprint;
    plan->untuned = params->points != 512;
    plan->flops_each = 1;
    plan->bytes_each = 1 / plan->peak_scale;
    return 0;
}

/* The launcher. */

static int load(assay_job *job, assay_err *err)
{
    const assay_plan *plan = job->plan;
    int variant = plan->bcase->variant;
    const assay_lib_problem lib_problem = { .precision =
                                                variant & FFT_FP64 ? ASSAY_IN_FP64 : ASSAY_IN_FP32,
                                            .length = plan->arrays[0].columns / 2,
                                            .batch = plan->items,
                                            .inverse = variant & FFT_INVERSE };

    return assay_library_load(job, "cufft", "vkfft", &lib_problem, err);
}

static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    (void)range;
    return assay_library_call(job, job->arrays[0], job->arrays[1], NULL, err);
}

const assay_bench assay_fft_bench = {
    .name = "fft",
    .level = 1,
    .summary = "many short Fourier transforms, with a tuned library",
    .about = "Complex transforms of random numbers, from one array into another, by cuFFT on CUDA "
             "and by VkFFT on OpenCL. The inverse is not scaled. A short transform fits in a "
             "multiprocessor, so the limit is the speed at which memory can be read and written "
             "once.",
    .work_help = "5 N log2 N operations for a transform of N points, as is the convention.",
    .check_help = "The host transforms the same numbers in double precision, and every real and "
                  "imaginary part must agree within rounding.",
    .untimed_help = "Copying the arrays, and the library's planning and compiling.",
    ASSAY_BENCH_MEMBERS(struct fft),
    .prepare = prepare,
    .launcher = { .load = load, .enqueue = enqueue, .release = assay_library_release },
};
