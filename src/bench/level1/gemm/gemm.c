
#include "bench/level1/gemm/gemm.h"
#include "bench/mathlib.h"

enum {
    MIN_SWEPT_TERMS = 256
};

struct gemm {
    uint64_t dimension;
    const char *shape_text;
    bool transpose, sweep;

    assay_gemm_shape shape; /* derived */
};

static const assay_option options[] = {
    { ASSAY_SIZE_OPTION("dimension", offsetof(struct gemm, dimension), 32 * ASSAY_KI),
      .help = "rows and columns of each matrix; sizes 1 to 4 are 256, 1024, 2048 and 4096, and "
              "auto is 8192 on a large GPU" },
    { "shape", 0, ASSAY_TEXT, offsetof(struct gemm, shape_text), .value_name = "MxNxK",
      .help = "multiply M rows by N columns, with sums of K terms, in place of square matrices" },
    { "sweep", 0, ASSAY_FLAG, .offset = offsetof(struct gemm, sweep),
      .help =
          "give a row for each of several shapes: cubes up to the dimension, and flat ones with "
          "long sums, where the burst is highest; with --shape, for each K that doubles up to "
          "the given one" },
    { "transpose", 0, ASSAY_FLAG, .offset = offsetof(struct gemm, transpose),
      .help =
          "multiply A by the transpose of B; fp8 and int8 have only one layout, and ignore it" },
    { 0 }
};

/* The variant is the precision. */
static const assay_case cases[] = {
    { "fp64", "double precision, on tensor cores where they have it", &assay_gigaflops_per_s,
      ASSAY_PEAK_TENSOR_FP64, .variant = ASSAY_IN_FP64 },
    { "fp32", "single precision, on the ordinary cores", &assay_gigaflops_per_s, ASSAY_PEAK_FP32,
      .variant = ASSAY_IN_FP32 },
    { "tf32", "floats with 10 bits of fraction; sums and output in fp32", &assay_gigaflops_per_s,
      ASSAY_PEAK_TENSOR_TF32, .variant = ASSAY_IN_TF32 },
    { "fp16", "half precision; sums in fp32", &assay_gigaflops_per_s, ASSAY_PEAK_TENSOR_FP16,
      .variant = ASSAY_IN_FP16 },
    { "bf16", "bfloat16; sums and output in fp32", &assay_gigaflops_per_s, ASSAY_PEAK_TENSOR_BF16,
      .variant = ASSAY_IN_BF16, .headline = true },
    { "fp8", "8-bit floats (E4M3); sums in fp32, output in fp16", &assay_gigaflops_per_s,
      ASSAY_PEAK_TENSOR_FP8, .variant = ASSAY_IN_FP8 },
    { "int8", "8-bit integers; sums and output in 32 bits", &assay_gigaops_per_s,
      ASSAY_PEAK_TENSOR_INT8, .variant = ASSAY_IN_INT8 },
    { 0 }
};

/*
 * A sum of 32Ki random signs has a deviation of 181. fp16 holds every whole number up to 11 times
 * that, but bf16 only up to 256, which is why its output is wider. Tensor cores truncate their
 * sums, and for fp8 keep as few as 13 bits of fraction. Without "fast accumulation" they move such
 * a sum to fp32 at intervals, which cuBLASLt does not state; CUTLASS's is 128 terms.
 */
static const assay_gemm_format formats[] = {
    [ASSAY_IN_FP64] = { ASSAY_F64, ASSAY_F64, 11, 52, 0x1p-53, 0x1p-53, 0, 0, 0, 0 },
    [ASSAY_IN_FP32] = { ASSAY_F32, ASSAY_F32, 8, 23, 0x1p-24, 0x1p-24, 0, 0, 0, 0 },
    [ASSAY_IN_TF32] = { ASSAY_F32, ASSAY_F32, 8, 10, 0x1p-24, 0x1p-24, 4, 0, 0, 80 },
    [ASSAY_IN_FP16] = { ASSAY_F16, ASSAY_F16, 5, 10, 0x1p-11, 0x1p-24, 4, 0, 0, 0 },
    [ASSAY_IN_BF16] = { ASSAY_U16, ASSAY_F32, 8, 7, 0x1p-24, 0x1p-24, 4, 0, 0, 80 },
    [ASSAY_IN_FP8] = { ASSAY_U8, ASSAY_F16, 4, 3, 0x1p-11, 0x1p-14, 32, 1024, 16, 89 },
    [ASSAY_IN_INT8] = { ASSAY_I8, ASSAY_I32, 0, 0, 0, 0, 0, 0, 4, 61 },
};

const assay_gemm_format *assay_gemm_format_of(assay_precision precision)
{
    return &formats[precision];
}

assay_gemm_problem assay_gemm_problem_of(const assay_plan *plan)
{
    const struct gemm *params = plan->params;
    const assay_gemm_format *format = &formats[plan->bcase->variant];
    bool only_tn = format->multiple != 0;

    return (assay_gemm_problem){ format,
                                 params->shape.m,
                                 params->shape.n,
                                 params->shape.k,
                                 { only_tn, params->transpose && !only_tn } };
}

static void fill(const assay_plan *plan, bool exact, int operand, uint64_t first, size_t count,
                 void *out)
{
    assay_gemm_problem problem = assay_gemm_problem_of(plan);

    assay_gemm_fill(&problem, exact, operand, first, count, out);
}

ASSAY_BIND_FILL(a_values, fill, false, 0)
ASSAY_BIND_FILL(b_values, fill, false, 1)
ASSAY_BIND_FILL(exact_a_values, fill, true, 0)
ASSAY_BIND_FILL(exact_b_values, fill, true, 1)

static void judge(const assay_plan *plan, uint64_t first, size_t count, const void *got,
                  assay_check *check)
{
    assay_gemm_verify(plan->reference, false, first, count, got, check);
}

static void verify_exact(const assay_plan *plan, uint64_t first, size_t count, const void *got,
                         assay_check *check)
{
    assay_gemm_verify(plan->reference, true, first, count, got, check);
}

static void prepare(assay_plan *plan)
{
    assay_gemm_problem problem = assay_gemm_problem_of(plan);

    plan->reference = assay_gemm_prepare(&problem);
}

/* Multiples of this dimension keep all of a GPU's units busy to the end. */
static uint64_t full_dimension(const assay_info *device)
{
    return device->units >= 64 ? 8192 : 4096;
}

/* One for all types. Six matrices of doubles, and a library's padded copies of three, must fit. */
static uint64_t auto_dimension(const assay_info *device)
{
    uint64_t n = device->kind == ASSAY_CPU ? 1024 : full_dimension(device);
    uint64_t room = assay_min(device->memory_bytes / 12, device->max_buffer_bytes / 4);

    while (n > 256 && n * n * sizeof(double) > room)
        n /= 2;
    return n;
}

static void add_arrays(assay_plan *plan, const assay_gemm_problem *problem)
{
    static const struct {
        const char *name;
        assay_fill_fn *values;
        assay_verify_fn *judge;
        bool untimed;
    } arrays[] = {
        /* First, since where both are wrong it tells more. */
        [GEMM_EXACT_C] = { "exact-c", NULL, verify_exact, true },
        [GEMM_C] = { "c", NULL, judge, false },
        [GEMM_A] = { "a", a_values, NULL, false },
        [GEMM_B] = { "b", b_values, NULL, false },
        [GEMM_EXACT_A] = { "exact-a", exact_a_values, NULL, true },
        [GEMM_EXACT_B] = { "exact-b", exact_b_values, NULL, true },
    };

    for (size_t i = 0; i < ASSAY_COUNT_OF(arrays); i++) {
        bool output = arrays[i].judge != NULL;
        int operand = i == GEMM_B || i == GEMM_EXACT_B;
        uint64_t inputs = (operand ? problem->n : problem->m) * problem->k;
        assay_array *array =
            assay_plan_array(plan, arrays[i].name, output ? ASSAY_OUTPUT : ASSAY_INPUT,
                             output ? problem->format->output : problem->format->input,
                             output ? problem->m * problem->n : inputs, arrays[i].values);

        array->judge = arrays[i].judge;
        array->columns = output ? problem->m : assay_gemm_stored_rows(problem, operand);
        array->whole_rows = output;
        array->untimed = arrays[i].untimed;
        plan->footprint += array->untimed ? 0 : assay_array_bytes(array);
    }
}

static int settle_shape(assay_plan *plan, struct gemm *params, assay_err *err)
{
    static const uint64_t dimensions[] = { 256, 1024, 2048, 4096 };
    assay_gemm_shape *shape = &params->shape;
    uint64_t n = params->dimension;

    if (n && params->shape_text)
        return assay_fail(err, "--shape and --dimension both give the size; leave one out");
    if (!n)
        n = plan->size ? dimensions[plan->size - 1] : auto_dimension(plan->sizer);
    if (!params->shape_text) {
        *shape = params->sweep ? assay_gemm_sweep(plan, n) : (assay_gemm_shape){ n, n, n };
        return 0;
    }
    if (assay_gemm_read_shape(params->shape_text, shape, err))
        return -1;
    if (params->sweep)
        shape->k = assay_plan_sweep(plan, MIN_SWEPT_TERMS, shape->k, 1);
    return 0;
}

static bool is_multiple(assay_gemm_shape shape, uint64_t of)
{
    return shape.m % of == 0 && shape.n % of == 0 && shape.k % of == 0;
}

/* Spells a shape, with its sides rounded up to multiples of `of`. */
static const char *spell(assay_gemm_shape shape, uint64_t of)
{
    return assay_internf("%" PRIu64 "x%" PRIu64 "x%" PRIu64, assay_divide_up(shape.m, of) * of,
                         assay_divide_up(shape.n, of) * of, assay_divide_up(shape.k, of) * of);
}

static int refuse_sides(const assay_plan *plan, unsigned multiple, assay_err *err)
{
    const struct gemm *params = plan->params;

    assay_err_set(err, ASSAY_ERR_UNSUPPORTED, "%s needs %s of %u", plan->bcase->name,
                  params->shape_text ? "sides that are multiples"
                                     : "a dimension that is a multiple",
                  multiple);
    if (params->shape_text)
        return assay_fail_with_remedy(err, "give --shape %s", spell(params->shape, multiple));
    return assay_fail_with_remedy(err, "give --dimension %" PRIu64,
                                  assay_divide_up(params->shape.n, multiple) * multiple);
}

static int make_plan(assay_plan *plan, assay_err *err)
{
    struct gemm *params = plan->params;
    bool has_shape = params->shape_text || params->sweep;
    uint64_t capped_side =
        (has_shape ? 2 : 4) * ASSAY_KI; /* of a cube that reaches the power cap */
    assay_gemm_problem problem;

    if (settle_shape(plan, params, err))
        return -1;
    problem = assay_gemm_problem_of(plan);
    if (has_shape)
        assay_plan_show_text(plan, "shape", spell(params->shape, 1));
    else
        assay_plan_show(plan, "dimension", problem.n);
    assay_plan_show_text(plan, "layout",
                         problem.transposed[0]   ? "TN"
                         : problem.transposed[1] ? "NT"
                                                 : "NN");
    if (problem.format->multiple && !is_multiple(params->shape, problem.format->multiple))
        return refuse_sides(plan, problem.format->multiple, err);
    add_arrays(plan, &problem);
    /* A shape's products follow each other with no flush between, as an application's calls do. */
    if (has_shape)
        plan->footprint = 0;
    plan->items = 1;
    plan->untuned = !is_multiple(params->shape, full_dimension(plan->device));
    plan->work = 2 * problem.m * problem.n * problem.k;
    /* At the power cap the clock swings by a tenth, about once a second. */
    if (plan->sizer->kind == ASSAY_GPU && plan->work >= 2 * capped_side * capped_side * capped_side)
        plan->min_span_s = 2;
    plan->has_burst = true;
    plan->extra_bytes = 32 * ASSAY_MI; /* a library's workspace */
    if (problem.format->exponent_bits)
        plan->partial = "on random reals, only a weighted sum of each column";
    return 0;
}

/* The launcher. */

/* Finds OpenCL's own kernel for the problem. Where the device has none, the slot stays empty. */
static int find_own_kernel(assay_job *job, const assay_gemm_problem *problem, assay_err *err)
{
    assay_loaded_kernel *own = &job->kernels[0];
    bool transposed = problem->transposed[1];

    if (assay_job_find_own(job, transposed ? "_nt_whole" : "_nn_whole", own, err))
        return err->kind == ASSAY_ERR_UNSUPPORTED ? 0 : -1;
    if (problem->m % own->shape.rows || problem->n % own->shape.tile ||
        problem->k % own->shape.steps)
        return assay_job_find_own(job, transposed ? "_nt_edges" : "_nn_edges", own, err);
    return 0;
}

/* The own kernel is one more candidate, after the library's, and needs no library. */
static int load_with_own_kernel(assay_job *job, const assay_lib_problem *lib_problem,
                                assay_err *err)
{
    const assay_gemm_problem problem = assay_gemm_problem_of(job->plan);
    bool has_own;

    if (find_own_kernel(job, &problem, err))
        return -1;
    has_own = job->kernels[0].kernel != NULL;
    if (assay_library_load(job, "cublas", "clblast", lib_problem, err) &&
        (!has_own || err->kind != ASSAY_ERR_UNSUPPORTED))
        return -1;
    ((assay_library_state *)job->state)->lib_plan.candidates += has_own;
    return 0;
}

static int load(assay_job *job, assay_err *err)
{
    const assay_gemm_problem problem = assay_gemm_problem_of(job->plan);
    const assay_lib_problem lib_problem = { .precision = (assay_precision)job->plan->bcase->variant,
                                            .m = problem.m,
                                            .n = problem.n,
                                            .k = problem.k,
                                            .transposed = { problem.transposed[0],
                                                            problem.transposed[1] } };
    unsigned min = problem.format->min_capability;

    /* cuBLASLt would quietly use the ordinary cores for some of these. */
    if (job->backend->cuda_stream && job->plan->device->compute_capability < min)
        return assay_fail_as(err, ASSAY_ERR_UNSUPPORTED,
                             "%s needs a card of compute capability %u.%u or later",
                             job->plan->bcase->name, min / 10, min % 10);
    if (!job->backend->cuda_stream && lib_problem.precision == ASSAY_IN_FP64)
        job->plan->peak = ASSAY_PEAK_FP64; /* CLBlast cannot reach tensor cores */
    if (job->backend->opencl_queue && job->plan->device->kind == ASSAY_GPU &&
        lib_problem.precision == ASSAY_IN_FP32)
        return load_with_own_kernel(job, &lib_problem, err);
    return assay_library_load(job, "cublas", "clblast", &lib_problem, err);
}

static bool uses_own_kernel(const assay_job *job)
{
    const assay_library_state *state = job->state;

    return job->kernels[0].kernel && state->candidate + 1 == state->lib_plan.candidates;
}

static int set_up(assay_job *job, assay_err *err)
{
    if (assay_library_tune(job, err))
        return -1;
    if (uses_own_kernel(job))
        *job->plan->library = 0;
    return 0;
}

static int multiply(assay_job *job, int c, int a, int b, assay_err *err)
{
    const assay_gemm_problem problem = assay_gemm_problem_of(job->plan);
    const assay_loaded_kernel *own = &job->kernels[0];

    if (!uses_own_kernel(job))
        return assay_library_call(job, job->arrays[c], job->arrays[a], job->arrays[b], err);
    return job->backend->launch(
        own->kernel, 0,
        assay_divide_up(problem.m, own->shape.rows) * assay_divide_up(problem.n, own->shape.tile),
        ASSAY_ARGS(ASSAY_ARG_ARRAY(job, c), ASSAY_ARG_ARRAY(job, a), ASSAY_ARG_ARRAY(job, b),
                   ASSAY_ARG_U32((uint32_t)problem.m), ASSAY_ARG_U32((uint32_t)problem.n),
                   ASSAY_ARG_U32((uint32_t)problem.k)),
        err);
}

static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    (void)range;
    return multiply(job, GEMM_C, GEMM_A, GEMM_B, err);
}

static int confirm(assay_job *job, assay_err *err)
{
    return multiply(job, GEMM_EXACT_C, GEMM_EXACT_A, GEMM_EXACT_B, err);
}

const assay_bench assay_gemm_bench = {
    .name = "gemm",
    .level = 1,
    .summary = "multiplies dense matrices, with a tuned library",
    .about = "C = A B, for matrices of random numbers that are stored by columns. It calls "
             "what applications call: cuBLASLt on CUDA, which uses the tensor cores, and CLBlast "
             "on OpenCL, which has fp64 and fp32. Of the kernels that cuBLASLt suggests, the "
             "fastest is measured; for fp32 on an OpenCL GPU, the faster of CLBlast and assay's "
             "own kernel. fp8 and int8 take A transposed, as their kernels demand. "
             "The median is the sustained rate, at the power cap. The burst, under the row, is "
             "what a rested card gives for a few milliseconds.",
    .work_help = "2 operations for each multiply-add: 2 M N K, or twice the cube of the dimension.",
    .check_help = "A randomly weighted sum of each column of C must be right within rounding. In "
                  "a narrow type one wrong element could hide in that. So the same kernel then "
                  "multiplies matrices of 1 and -1, where nothing is rounded, and every such sum "
                  "must be exactly right.",
    .untimed_help = "Copying the matrices, choosing and compiling the kernel, and the second "
                    "product.",
    ASSAY_BENCH_MEMBERS(struct gemm),
    .prepare = prepare,
    .launcher = { .load = load,
                  .set_up = set_up,
                  .enqueue = enqueue,
                  .confirm = confirm,
                  .release = assay_library_release },
};
