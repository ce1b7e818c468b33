
#include "bench/launcher.h"

/* For int32. It reaches the kernel at run time, so no compiler can merge steps. */
#define FLOPS_MULTIPLIER 0x9E3779B5u

struct flops {
    uint64_t chains, iterations;

    /* Derived: c in the case's type, repeated to fill all 8 bytes. */
    union {
        uint16_t halves[4];
        uint32_t words[2];
        float floats[2];
        double real;
    } constant;
};

/* Chains repeat after this many, so the host follows only these. Prime, so no tile lines up. */
enum {
    DISTINCT = 251
};

static const assay_option options[] = {
    { ASSAY_SIZE_OPTION("chains", offsetof(struct flops, chains), 4 * ASSAY_GI),
      .help = "independent calculations; auto is 16Ki for each of the device's multiprocessors or "
              "cores, enough to keep it full" },
    { ASSAY_SIZE_OPTION("iterations", offsetof(struct flops, iterations), 16 * ASSAY_MI),
      .help = "steps in each chain; sizes 1 to 4 are 2Ki, 8Ki, 32Ki and 128Ki, and auto is 128Ki" },
    { 0 }
};

/* The variant is the type. */
static const assay_case cases[] = {
    { "fp32", "single precision (float)", &assay_gigaflops_per_s, ASSAY_PEAK_FP32, ASSAY_F32,
      .headline = true, .threshold = ASSAY_THRESHOLD_CORES },
    { "fp64", "double precision (double)", &assay_gigaflops_per_s, ASSAY_PEAK_FP64, ASSAY_F64,
      .headline = true, .threshold = ASSAY_THRESHOLD_CORES },
    { "fp16", "half precision, two numbers at a time", &assay_gigaflops_per_s, ASSAY_PEAK_FP16,
      ASSAY_F16, .threshold = ASSAY_THRESHOLD_CORES },
    { "int32", "32-bit integers", &assay_gigaops_per_s, ASSAY_PEAK_INT32, ASSAY_U32,
      .threshold = ASSAY_THRESHOLD_CORES },
    { 0 }
};

static assay_type type_of(const assay_plan *plan)
{
    return (assay_type)plan->bcase->variant;
}

static void store(assay_type type, void *array, size_t i, double value)
{
    if (type == ASSAY_U32)
        ((uint32_t *)array)[i] = (uint32_t)value;
    else if (type == ASSAY_F16)
        ((uint16_t *)array)[i] = assay_half_bits(value);
    else
        assay_store_real(type, array, i, value);
}

static double rounded(assay_type type, double value)
{
    if (type == ASSAY_F16)
        return assay_half_round(value);
    return type == ASSAY_F32 ? (double)(float)value : value;
}

static double first_x(assay_type type, uint64_t chain)
{
    if (type == ASSAY_U32)
        return (uint32_t)assay_random(0, chain);
    return rounded(type, 2 * assay_random_real(0, chain) - 1);
}

/*
 * With these, x * x + c stays between -2 and 2 and is chaotic: differences grow instead of fading,
 * and there is no short cut to the end. Every chain of finite numbers does come to a cycle. For
 * halves this c has the longest, of 135 steps; floats have cycles of 759 and 1083. For integers, an
 * odd c gives the full period of 2^32.
 *
 * All chains share c, so that it needs no register: three from one bank would stall a GPU.
 */
static double constant(assay_type type)
{
    if (type == ASSAY_U32)
        return 0x7F4A7C15;
    return type == ASSAY_F16 ? -1.9208984375 : rounded(type, -1.9);
}

static double last_x(assay_type type, uint64_t chain, uint64_t iterations)
{
    double x = first_x(type, chain), c = constant(type);

    if (type == ASSAY_U32) {
        uint32_t word = (uint32_t)x;

        while (iterations--)
            word = word * FLOPS_MULTIPLIER + (uint32_t)c;
        return word;
    }
    if (type == ASSAY_F32) {
        float single = (float)x;

        while (iterations--)
            single = fmaf(single, single, (float)c);
        return (double)single;
    }
    /* A double holds x * x + c of two halves exactly, so that too is rounded only once. */
    while (iterations--)
        x = type == ASSAY_F16 ? assay_half_round(x * x + c) : fma(x, x, c);
    return x;
}

static void follow_chains(void *context, uint64_t first, uint64_t count)
{
    const assay_plan *plan = context;
    const struct flops *params = plan->params;

    for (uint64_t chain = first; chain < first + count; chain++)
        ((double *)plan->reference)[chain] = last_x(type_of(plan), chain, params->iterations);
}

static void prepare(assay_plan *plan)
{
    plan->reference = assay_new(DISTINCT, sizeof(double));
    assay_parallel_for(assay_min(DISTINCT, plan->items), 1, follow_chains, plan);
}

static void x_values(const assay_plan *plan, uint64_t first, size_t count, void *out)
{
    for (size_t i = 0; i < count; i++)
        store(type_of(plan), out, i, first_x(type_of(plan), (first + i) % DISTINCT));
}

static void output_values(const assay_plan *plan, uint64_t first, size_t count, void *out)
{
    for (size_t i = 0; i < count; i++)
        store(type_of(plan), out, i, ((const double *)plan->reference)[(first + i) % DISTINCT]);
}

static int make_plan(assay_plan *plan, assay_err *err)
{
    static const uint64_t iterations_ki[] = { 128, 2, 8, 32, 128 };
    struct flops *params = plan->params;
    uint64_t filling = assay_max(plan->device->units, 1) * 16 * ASSAY_KI;

    (void)err;
    if (!params->chains)
        params->chains = filling;
    if (!params->iterations)
        params->iterations = iterations_ki[plan->size] * ASSAY_KI;
    assay_plan_show(plan, "chains", params->chains);
    assay_plan_show(plan, "iterations", params->iterations);
    assay_plan_array(plan, "output", ASSAY_OUTPUT, type_of(plan), params->chains, output_values);
    assay_plan_array(plan, "input", ASSAY_INPUT, type_of(plan), params->chains, x_values);
    for (size_t i = 0; i < sizeof params->constant / assay_type_bytes(type_of(plan)); i++)
        store(type_of(plan), &params->constant, i, constant(type_of(plan)));
    plan->untuned = params->chains % filling || params->iterations < 2 * ASSAY_KI;
    plan->items = params->chains;
    plan->work = 2 * params->chains * params->iterations;
    return 0;
}

/* The launcher. */

static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    const struct flops *params = job->plan->params;
    assay_arg constant = job->plan->bcase->variant == ASSAY_F64
                             ? ASSAY_ARG_F64(params->constant.real)
                             : ASSAY_ARG_U32(params->constant.words[0]);

    return ASSAY_LAUNCH(job, 0, range.count, err, ASSAY_ARG_ARRAY(job, 0), ASSAY_ARG_ARRAY(job, 1),
                        ASSAY_ARG_U64(range.count), ASSAY_ARG_U32((uint32_t)params->iterations),
                        constant, ASSAY_ARG_U32(FLOPS_MULTIPLIER));
}

const assay_bench assay_flops_bench = {
    .name = "flops",
    .level = 0,
    .summary = "multiplies and adds as fast as the device can",
    .about = "Measures the peak speed of the ordinary arithmetic units (not the tensor cores). "
             "Many independent chains each repeat x = x * x + c, in registers, so that memory "
             "plays no part. The integer case repeats x = x * a + c.",
    .work_help = "2 operations for each step of each chain: a multiplication and an addition, "
                 "which the device does in one instruction.",
    .check_help = "The end of every chain must equal the host's, bit for bit. The chains are "
                  "chaotic, so steps that are dropped, or a unit that keeps going wrong, change "
                  "the end. A single slip in a low bit or the sign can be rounded away.",
    .untimed_help = "Copying the starting values to the device and the results back.",
    ASSAY_BENCH_MEMBERS(struct flops),
    .prepare = prepare,
    .launcher = { .load = assay_job_load_own, .enqueue = enqueue },
};
