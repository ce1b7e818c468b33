#include <stdatomic.h>

#include "bench/launcher.h"

struct reference {
    atomic_llong own; /* the sum of this rank's part */
    long long whole;
};

static const assay_option options[] = {
    { ASSAY_SIZE_OPTION("length", 0, 1024 * ASSAY_GI),
      .help = "numbers to add up; sizes 1 to 4 are 1, 8, 32 and 64 MiB of them, as in SHOC, and "
              "auto is many times the device's cache" },
    { 0 }
};

/* The variant is the type. */
static const assay_case cases[] = {
    { "fp32", "single precision (float)", &assay_gigabytes_per_s, ASSAY_PEAK_MEMORY, ASSAY_F32,
      .headline = true },
    { "fp64", "double precision (double)", &assay_gigabytes_per_s, ASSAY_PEAK_MEMORY,
      .variant = ASSAY_F64 },
    { 0 },
};

/*
 * A float holds whole numbers exactly up to 2^24. The terms are small enough for that to be about
 * seven standard deviations of their sum, or more, so no order of adding them rounds.
 */
static int32_t largest_term(const assay_plan *plan)
{
    if (plan->items <= 4 * ASSAY_GI)
        return 63;
    return plan->items <= 64 * ASSAY_GI ? 15 : 3;
}

ASSAY_VECTORIZED static void input_values(const assay_plan *plan, uint64_t first, size_t count,
                                          void *restrict out)
{
    int32_t max = largest_term(plan);

    first += plan->range.first;
    if (plan->bcase->variant == ASSAY_F32)
        ASSAY_FILL_LOOP(float, assay_random_nonzero(0, i, max))
    else
        ASSAY_FILL_LOOP(double, assay_random_nonzero(0, i, max))
}

ASSAY_VECTORIZED static void add_terms(void *context, uint64_t first, uint64_t count)
{
    const assay_plan *plan = context;
    struct reference *reference = plan->reference;
    int32_t max = largest_term(plan);
    long long sum = 0;

    for (uint64_t i = first; i < first + count; i++)
        sum += assay_random_nonzero(0, plan->range.first + i, max);
    atomic_fetch_add(&reference->own, sum);
}

static void prepare(assay_plan *plan)
{
    struct reference *reference = assay_new(1, sizeof *reference);

    plan->reference = reference;
    assay_parallel_for(plan->range.count, 64 * ASSAY_KI, add_terms, plan);
    reference->whole =
        (long long)assay_team_reduce(plan->team, (uint64_t)reference->own, ASSAY_SUM_U64);
}

static double sum_in(const assay_plan *plan, const void *output)
{
    return assay_type_element((assay_type)plan->bcase->variant, output, 0);
}

static void judge(const assay_plan *plan, uint64_t first, size_t count, const void *got,
                  assay_check *check)
{
    const struct reference *reference = plan->reference;
    /* Only thousands of ranks together pass 2^24, and their exact total is then rounded once. */
    double expected = plan->bcase->variant == ASSAY_F32 ? (double)(float)reference->whole
                                                        : (double)reference->whole;

    (void)count;
    assay_check_value(check, first, sum_in(plan, got), expected, 1, 0);
}

static void judge_term(const assay_plan *plan, uint64_t first, size_t count, const void *got,
                       assay_check *check)
{
    const struct reference *reference = plan->reference;

    (void)count;
    assay_check_value(check, first, sum_in(plan, got), (double)reference->own, 1, 0);
}

static assay_values answer(const assay_plan *plan, const void *output, assay_arena *arena)
{
    assay_value sum = assay_real_value("sum", sum_in(plan, output));
    assay_values values = { 0 };

    if (sum.kind == ASSAY_VALUE_REAL)
        ASSAY_APPEND(arena, values, sum);
    return values;
}

static int make_plan(assay_plan *plan, assay_err *err)
{
    static const unsigned mebibytes[] = { 1, 8, 32, 64 };
    assay_type type = (assay_type)plan->bcase->variant;
    uint64_t length = assay_plan_length(plan, mebibytes, type);
    assay_array *output = assay_plan_array(plan, "output", ASSAY_OUTPUT, type, 1, NULL);
    assay_range mine;

    (void)err;
    output->judge = judge;
    output->judge_term = judge_term;
    output->summed = true;
    mine = assay_plan_divide(plan, length * assay_plan_copies(plan), 1);
    assay_array_place(assay_plan_array(plan, "input", ASSAY_INPUT, type, mine.count, input_values),
                      mine.first, plan->items);
    plan->work = plan->items * assay_type_bytes(type);
    plan->footprint = mine.count * assay_type_bytes(type);
    plan->flops_each = 1 / (double)assay_type_bytes(type);
    plan->bytes_each = 1;
    return 0;
}

/* The launcher. */

enum {
    SUM,
    FINISH
};

enum {
    PARTIALS,
    TICKETS
};

/*
 * Each group leaves a partial sum. A back end whose groups can signal to each other, through the
 * two tickets, adds those up in the same kernel; any other supplies a second one.
 */
static int load(assay_job *job, assay_err *err)
{
    uint64_t groups;

    if (assay_job_find_own(job, "", &job->kernels[SUM], err) ||
        (assay_job_find_own(job, "_finish", &job->kernels[FINISH], err) &&
         err->kind != ASSAY_ERR_UNSUPPORTED))
        return -1;
    groups = assay_kernel_groups(&job->kernels[SUM], assay_max(job->plan->range.count, 1), 1);
    if (assay_job_scratch(job, PARTIALS, groups * sizeof(double), ASSAY_POISON, err))
        return -1;
    return assay_job_scratch(job, TICKETS, 2 * sizeof(uint32_t), 0, err);
}

static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    assay_arg output = ASSAY_ARG_ARRAY(job, 0), partials = ASSAY_ARG_SCRATCH(job, PARTIALS);
    uint64_t groups = assay_kernel_groups(&job->kernels[SUM], range.count, 1);

    if (ASSAY_LAUNCH(job, SUM, range.count, err, output, partials, ASSAY_ARG_SCRATCH(job, TICKETS),
                     ASSAY_ARG_ARRAY(job, 1), ASSAY_ARG_U64(range.count)))
        return -1;
    if (!job->kernels[FINISH].kernel || !range.count)
        return 0;
    return ASSAY_LAUNCH(job, FINISH, 1, err, output, partials, ASSAY_ARG_U32((uint32_t)groups));
}

const assay_bench assay_reduction_bench = {
    .name = "reduction",
    .level = 1,
    .summary = "adds up an array",
    .about = "Turns a long array into its sum. There is little arithmetic for each byte, so a good "
             "kernel runs at the speed of the memory. The whole sum is made on the device, inside "
             "the timed region: no partial sums are left for the host to add.",
    .work_help = "The bytes of the array.",
    .check_help = "The sum must be exactly right. The numbers are whole, from -63 to 63 and never "
                  "0, so no order of adding them causes rounding, and one left out shows. (Arrays "
                  "longer than 4Gi use smaller numbers.)",
    .untimed_help = "Copying the array to the device and the sum back.",
    ASSAY_BENCH_MEMBERS(uint64_t),
    .mpi_mode = ASSAY_CAN_DIVIDE,
    .prepare = prepare,
    .answer = answer,
    .launcher = { .load = load, .enqueue = enqueue },
};
