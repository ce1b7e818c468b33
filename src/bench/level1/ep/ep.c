
#include "bench/launcher.h"
#include "bench/level1/ep/nas_answers.h"

#define TOLERANCE 1e-8 /* NASA's, relative */

static const char *const classes[] = { "auto", "S", "W", "A", "B", "C", "D", "E", "F", NULL };

static const assay_option options[] = {
    { "class", 0, ASSAY_CHOICE, 0, "auto", .choices = classes, .value_name = "S|W|A|B|C|D|E|F",
      .help = "NASA's problem size: 2^24, 2^25, 2^28, 2^30, 2^32, 2^36, 2^40 or 2^44 pairs; sizes "
              "1 to 4 are S, W, A and B, and auto is C on a GPU and W or, from 8 cores, A on a "
              "CPU" },
    { 0 }
};

static const assay_unit megaops_per_s = { "Mop/s", 1e6, false,
                                          "millions of random numbers used a second" };

static const assay_case cases[] = {
    { "fp64", "double precision, as NASA defines it", &megaops_per_s, .headline = true }, { 0 }
};

static enum assay_ep_class class_of(const assay_plan *plan)
{
    int choice = *(const int *)plan->params; /* 0 for auto, else one more than the class */

    if (choice)
        return (enum assay_ep_class)(choice - 1);
    if (plan->size)
        return (enum assay_ep_class)(EP_S + plan->size - 1);
    if (plan->sizer->kind == ASSAY_GPU)
        return EP_C;
    return plan->sizer->units >= 8 ? EP_A : EP_W;
}

static double table_entry(uint64_t row, bool is_logarithm)
{
    double middle = 0.5 + ((double)row + 0.5) / (2 * EP_TABLE_ROWS);
    double inverse = row == EP_TABLE_ROWS - 1 ? 1 : 1 / middle;

    return is_logarithm ? -EP_LOG_SCALE * log(inverse) : inverse;
}

ASSAY_DEFINE_FILL(table_values, double, table_entry(i / 2, i % 2))

static double accepted_pairs(const double *totals)
{
    double pairs = 0;

    for (int l = 0; l < EP_ANNULI; l++)
        pairs += totals[EP_Q + l];
    return pairs;
}

/* A wrong count of pairs is reported as the element after the last. */
static void verify_copies(const assay_plan *plan, double copies, const double *totals,
                          assay_check *check)
{
    enum assay_ep_class class = class_of(plan);
    const assay_ep_answer *known = &assay_ep_answers[class];
    double pairs = copies * (double)known->pairs;

    for (unsigned i = class == EP_F ? EP_SX_ABS : EP_SX; i < EP_Q; i++) {
        double expected = copies * known->sums[i];

        assay_check_value(check, i, totals[i], expected, fabs(expected), TOLERANCE);
    }
    for (unsigned l = 0; l < EP_ANNULI && class <= EP_C; l++) {
        double expected = copies * (double)known->q[l];

        assay_check_value(check, EP_Q + l, totals[EP_Q + l], expected, fmax(expected, 1), 0);
    }
    assay_check_value(check, EP_TOTALS, accepted_pairs(totals), pairs, pairs, TOLERANCE);
}

static void judge(const assay_plan *plan, uint64_t first, size_t count, const void *got,
                  assay_check *check)
{
    (void)first, (void)count;
    verify_copies(plan, (double)assay_plan_copies(plan), got, check);
}

static void verify_one_copy(const assay_plan *plan, uint64_t first, size_t count, const void *got,
                            assay_check *check)
{
    (void)first, (void)count;
    verify_copies(plan, 1, got, check);
}

/* Returns -1 for what a faulty device gave instead of a count. */
static int64_t as_count(double count)
{
    return count >= 0 && count <= 0x1p53 ? (int64_t)count : -1;
}

static assay_values answer(const assay_plan *plan, const void *output, assay_arena *arena)
{
    static const char *const names[EP_Q] = { "sx", "sy", "sx_abs", "sy_abs" };
    const double *totals = output;
    int64_t pairs = as_count(accepted_pairs(totals));
    assay_value q = { "q", .kind = ASSAY_VALUE_COUNTS };
    assay_values values = { 0 };

    (void)plan;
    for (int i = 0; i < EP_Q; i++) {
        if (isfinite(totals[i]))
            ASSAY_APPEND(arena, values, assay_real_value(names[i], totals[i]));
    }
    for (int l = 0; l < EP_ANNULI; l++)
        ASSAY_APPEND(arena, q.counts, as_count(totals[EP_Q + l]));
    ASSAY_APPEND(arena, values,
                 pairs < 0 ? (assay_value){ .name = "pairs" }
                           : assay_integer_value("pairs", pairs));
    ASSAY_APPEND(arena, values, q);
    return values;
}

static int make_plan(assay_plan *plan, assay_err *err)
{
    enum assay_ep_class class = class_of(plan);
    assay_array *output =
        assay_plan_array(plan, "output", ASSAY_OUTPUT, ASSAY_F64, EP_TOTALS, NULL);

    (void)err;
    assay_plan_show_text(plan, "class", classes[class + 1]);
    output->judge = judge;
    output->summed = true;
    output->varies = plan->device->untuned; /* a reduction clause adds up in any order */
    assay_plan_array(plan, "table", ASSAY_INPUT, ASSAY_F64, UINT64_C(2) * EP_TABLE_ROWS,
                     table_values)
        ->columns = 2;
    plan->items = UINT64_C(1) << assay_ep_answers[class].log2_pairs;
    plan->work = 2 * plan->items * assay_plan_copies(plan);
    /* Only NASA's classes have known answers, so under weak scaling each rank does a whole one. */
    if (plan->scaling == ASSAY_WEAK)
        output->judge_term = verify_one_copy;
    else
        assay_plan_divide(plan, plan->items, 1);
    if (class == EP_F)
        plan->partial = "the signed sums cancel too far to be compared, and NASA gives the ten "
                        "counts only as their total";
    else if (class > EP_C)
        plan->partial = "NASA gives the ten counts only as their total";
    return 0;
}

/* The launcher. */

enum {
    TALLY,
    FINISH
};

/* Keeps a thread's counts inside 32 bits, and a launch under a display's watchdog. */
#define PAIRS_PER_LAUNCH (4 * ASSAY_GI)

static int load(assay_job *job, assay_err *err)
{
    uint64_t groups;

    if (assay_job_find_own(job, "", &job->kernels[TALLY], err) ||
        assay_job_find_own(job, "_finish", &job->kernels[FINISH], err))
        return -1;
    groups = assay_kernel_groups(&job->kernels[TALLY], PAIRS_PER_LAUNCH, 1);
    return assay_job_scratch(job, 0, groups * EP_TOTALS * sizeof(double), ASSAY_POISON, err);
}

/* Each group leaves its totals. The second kernel adds them up, onto those of earlier launches. */
static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    assay_arg partials = ASSAY_ARG_SCRATCH(job, 0);

    for (uint64_t done = 0; done < range.count; done += PAIRS_PER_LAUNCH) {
        uint64_t pairs = assay_min(range.count - done, PAIRS_PER_LAUNCH);
        uint64_t groups = assay_kernel_groups(&job->kernels[TALLY], pairs, 1);

        if (ASSAY_LAUNCH(job, TALLY, pairs, err, partials, ASSAY_ARG_ARRAY(job, 1),
                         ASSAY_ARG_U64(range.first + done), ASSAY_ARG_U64(pairs)) ||
            ASSAY_LAUNCH(job, FINISH, EP_TOTALS, err, ASSAY_ARG_ARRAY(job, 0), partials,
                         ASSAY_ARG_U32((uint32_t)groups), ASSAY_ARG_U32(done != 0)))
            return -1;
    }
    return 0;
}

const assay_bench assay_ep_bench = {
    .name = "ep",
    .level = 1,
    .summary = "NAS EP: turns random numbers into Gaussian pairs and tallies them",
    .about = "The \"embarrassingly parallel\" kernel of the NAS Parallel Benchmarks, a stand-in "
             "for Monte Carlo programs. It draws pairs of uniform random numbers, keeps those "
             "inside the unit circle, turns them into Gaussian ones (with a logarithm and a square "
             "root each), and gives their sums and how many fall in each of ten square rings. It "
             "uses next to no memory, so it shows double-precision speed on a real calculation.",
    .work_help = "One operation for each uniform number, kept or not, as NASA counts it.",
    .check_help = "Both of NASA's schemes, against its published answers: the signed sums, and the "
                  "sums of magnitudes with the number of pairs kept, each within 1e-8 of its "
                  "value. Up to class C the ten counts must also be exactly right. Class F leaves "
                  "out the signed sums, which cancel too far.",
    .untimed_help = "Making the logarithm's table of 256 rows. Finding each thread's place in the "
                    "random sequence, and the final sums, are timed.",
    ASSAY_BENCH_MEMBERS(int),
    .mpi_mode = ASSAY_CAN_DIVIDE,
    .answer = answer,
    .launcher = { .load = load, .enqueue = enqueue },
};
