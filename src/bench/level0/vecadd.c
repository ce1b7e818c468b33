#include "bench/launcher.h"

static const assay_option options[] = {
    { ASSAY_SIZE_OPTION("length", 0, ASSAY_MAX_LENGTH),
      .help = "numbers in each of the three arrays, 4 bytes apiece; sizes 1 to 4 are 256Ki, 2Mi, "
              "16Mi and 64Mi, and auto is many times the device's cache" },
    { 0 }
};

static const assay_case cases[] = { { "fp32", "c = a + b, in single precision",
                                      &assay_gigabytes_per_s, ASSAY_PEAK_MEMORY, .headline = true },
                                    { 0 } };

static float term(unsigned stream, uint64_t index)
{
    return (float)(2 * assay_random_real(stream, index) - 1);
}

ASSAY_DEFINE_FILL(a_values, float, term(0, i))
ASSAY_DEFINE_FILL(b_values, float, term(1, i))
ASSAY_DEFINE_FILL(c_values, float, term(0, i) + term(1, i))

static int make_plan(assay_plan *plan, assay_err *err)
{
    static const unsigned mebibytes[] = { 1, 8, 64, 256 };
    uint64_t length = assay_plan_length(plan, mebibytes, ASSAY_F32);

    (void)err;
    assay_plan_array(plan, "c", ASSAY_OUTPUT, ASSAY_F32, length, c_values);
    assay_plan_array(plan, "a", ASSAY_INPUT, ASSAY_F32, length, a_values);
    assay_plan_array(plan, "b", ASSAY_INPUT, ASSAY_F32, length, b_values);
    plan->items = length;
    plan->work = plan->footprint = 3 * sizeof(float) * length;
    plan->flops_each = 1.0 / (3 * sizeof(float));
    plan->bytes_each = 1;
    return 0;
}

struct part {
    float *a, *b, *c;
};

static void fill_part(void *context, uint64_t first, uint64_t count)
{
    const struct part *part = context;

    a_values(NULL, first, count, part->a + first);
    b_values(NULL, first, count, part->b + first);
    for (uint64_t i = first; i < first + count; i++)
        part->c[i] = 1; /* so that no page fault is timed */
}

/* The first part of the arrays stands for the whole. It is at most half of what the device holds.
 */
static double host_seconds(const assay_plan *plan)
{
    uint64_t count = assay_min(assay_divide_up(plan->items, 2), 16 * ASSAY_MI);
    float *memory = assay_new(3 * count, sizeof(float));
    struct part part = { memory, memory + count, memory + 2 * count };
    double seconds;

    assay_parallel_for(count, 64 * ASSAY_KI, fill_part, &part);
    seconds = -assay_now_s();
    for (uint64_t i = 0; i < count; i++)
        part.c[i] = part.a[i] + part.b[i];
    __asm__ volatile("" : : "r"(part.c) : "memory"); /* keeps the unread sums */
    seconds += assay_now_s();
    free(memory);
    return seconds * (double)plan->items / (double)count;
}

/* The launcher. */

static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    return ASSAY_LAUNCH(job, 0, range.count, err, ASSAY_ARG_ARRAY(job, 0), ASSAY_ARG_ARRAY(job, 1),
                        ASSAY_ARG_ARRAY(job, 2), ASSAY_ARG_U64(range.count));
}

const assay_bench assay_vecadd_bench = {
    .name = "vecadd",
    .level = 0,
    .summary = "adds two arrays: the first thing to try after an install",
    .about = "Copies two arrays to the device, adds them there, copies the sums back and compares "
             "them with the host's. If this passes, the driver, the compiler and the device work "
             "together. The line under the row compares three times: a plain loop on one host "
             "core, the device alone, and the device with the copies. The copies usually take "
             "far longer than the addition, which is why programs keep their data on the device.",
    .work_help = "12 bytes for each element: two numbers read and one written.",
    .check_help = "Every sum must equal the host's, bit for bit, since both round alike.",
    .untimed_help = "The copies, which are timed apart.",
    ASSAY_BENCH_MEMBERS(uint64_t),
    .host_seconds = host_seconds,
    .launcher = { .load = assay_job_load_own, .enqueue = enqueue },
};
