#include "bench/launcher.h"
#include "kernels/level0/atomic_layout.h"

enum {
    ATOMIC_SPREAD,
    ATOMIC_CONTENDED
};

#define HOP (4 * ASSAY_KI)       /* words; whole lines, so that a warp's updates stay coalesced */
#define MAX_ITEMS (2 * ASSAY_GI) /* an item's number and a hop add up within 32 bits */

struct atomic {
    uint64_t length;

    uint32_t rounds; /* derived */
};

static const assay_option options[] = {
    { ASSAY_SIZE_OPTION("length", offsetof(struct atomic, length), ASSAY_MAX_LENGTH),
      .help = "threads that add, and for spread also the words of 4 bytes that they add to; auto "
              "is 1Mi on a GPU and 64Ki on a CPU" },
    { 0 }
};

static const assay_case cases[] = { { "spread", "neighbouring threads add to neighbouring words",
                                      &assay_gigaops_per_s, .variant = ATOMIC_SPREAD },
                                    { "contended", "all threads add to one word",
                                      &assay_gigaops_per_s, .variant = ATOMIC_CONTENDED },
                                    { 0 } };

static uint32_t rounds_so_far(const assay_plan *plan)
{
    return (uint32_t)plan->executions * ((const struct atomic *)plan->params)->rounds;
}

ASSAY_DEFINE_FILL(spread_sums, uint32_t, rounds_so_far(plan) * ATOMIC_TERM(i))

/* The first n odd numbers add up to n squared. */
ASSAY_DEFINE_FILL(contended_sum, uint32_t,
                  rounds_so_far(plan) * (uint32_t)(plan->items * plan->items) * ATOMIC_TERM(0))

static int make_plan(assay_plan *plan, assay_err *err)
{
    static const uint64_t updates[] = { 256, 1, 4, 16, 64 }; /* Mi, in one execution on a GPU */
    struct atomic *params = plan->params;
    bool gpu = plan->device->kind == ASSAY_GPU, spread = plan->bcase->variant == ATOMIC_SPREAD;
    uint64_t wanted =
        updates[plan->size] * ASSAY_MI / (gpu ? 1 : 16) * (spread && !plan->size ? 4 : 1);

    (void)err;
    if (!params->length)
        params->length = gpu ? ASSAY_MI : 64 * ASSAY_KI;
    params->length = assay_min(params->length, MAX_ITEMS);
    /* Odd counts keep the sums from being 0, which is what a kernel that does nothing leaves. */
    plan->items = spread ? params->length : (params->length - 1) | 1;
    params->rounds = (uint32_t)assay_min(wanted / params->length, ASSAY_KI) | 1;
    plan->work = plan->items * params->rounds;
    assay_plan_show(plan, "length", params->length);
    assay_plan_show(plan, "rounds", params->rounds);
    assay_plan_array(plan, "output", ASSAY_COUNTER, ASSAY_U32, spread ? plan->items : 1,
                     spread ? spread_sums : contended_sum);
    return 0;
}

/* The launcher. */

static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    const struct atomic *params = job->plan->params;
    assay_arg hop = ASSAY_ARG_U32((uint32_t)(HOP % range.count));

    return ASSAY_LAUNCH(job, 0, range.count, err, ASSAY_ARG_ARRAY(job, 0),
                        ASSAY_ARG_U32((uint32_t)range.count), ASSAY_ARG_U32(params->rounds),
                        job->plan->bcase->variant == ATOMIC_SPREAD ? hop : (assay_arg){ 0 });
}

const assay_bench assay_atomic_bench = {
    .name = "atomic",
    .level = 0,
    .summary = "adds to words in the device's memory, atomically",
    .about =
        "Each thread adds 32-bit integers with atomicAdd, and does not use what that returns. "
        "A GPU does this in its L2 cache, which the words fit. In contended a compiler may add "
        "up a warp's terms first, as it would in any program, and the rate includes that.",
    .work_help = "The additions that the threads ask for.",
    .check_help = "After each sample, every word must hold exactly the sum of all that has been "
                  "added to it, so one lost update shows.",
    .untimed_help = "Zeroing the words, and reading them back.",
    ASSAY_BENCH_MEMBERS(struct atomic),
    .launcher = { .load = assay_job_load_own, .enqueue = enqueue },
};
