#include <time.h>
#include <unistd.h>

#include "bench/launcher.h"
#include "kernels/level0/launch_layout.h"

enum {
    LAUNCH_LATENCY,
    LAUNCH_THROUGHPUT,
    LAUNCH_COMPILE,
    LAUNCH_GRAPH
};

static const assay_option options[] = {
    { "launches", 0, ASSAY_COUNT, 0, "1000", .min = 1, .max = ASSAY_MI,
      .help = "kernels that throughput starts before it waits for them, and that graph holds" },
    { 0 }
};

static const assay_unit milliseconds = { "ms", 1e-3, true, "milliseconds; lower is better" };
static const assay_unit kilolaunches_per_s = { "klaunch/s", 1e3, false,
                                               "thousands of kernels started a second" };

static const assay_case cases[] = {
    { "latency", "starts one tiny kernel and waits for it", &assay_microseconds,
      .variant = LAUNCH_LATENCY, .headline = true, .host_timer = true },
    { "throughput", "starts many, one behind another", &kilolaunches_per_s,
      .variant = LAUNCH_THROUGHPUT, .host_timer = true },
    { "compile", "compiles a small kernel from source and runs it once (OpenCL only)",
      &milliseconds, .variant = LAUNCH_COMPILE, .host_timer = true },
    { "graph", "starts many as one graph, which was recorded before (CUDA only)",
      &kilolaunches_per_s, .variant = LAUNCH_GRAPH, .host_timer = true },
    { 0 }
};

static void prepare(assay_plan *plan)
{
    uint64_t *start = plan->reference = assay_new(1, sizeof *start);
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    *start = assay_random(0, (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec) ^
             (uint64_t)getpid();
}

/* The number to compile into the kernel of an execution, counted from 0. No run repeats one. */
static uint64_t salt_of(const assay_plan *plan, uint64_t execution)
{
    return assay_random(0, *(const uint64_t *)plan->reference + execution);
}

ASSAY_DEFINE_FILL(count_value, uint32_t, plan->executions * plan->items * LAUNCH_STEP)
ASSAY_DEFINE_FILL(salt_words, uint32_t, salt_of(plan, plan->executions - 1) >> (32 * i))

static int make_plan(assay_plan *plan, assay_err *err)
{
    const uint64_t *launches = plan->params;

    (void)err;
    plan->items = 1;
    if (plan->bcase->variant == LAUNCH_THROUGHPUT || plan->bcase->variant == LAUNCH_GRAPH) {
        plan->items = *launches;
        assay_plan_show(plan, "launches", *launches);
    }
    plan->work = plan->items;
    if (plan->bcase->variant == LAUNCH_COMPILE)
        assay_plan_array(plan, "output", ASSAY_OUTPUT, ASSAY_U32, 2, salt_words)->varies = true;
    else
        assay_plan_array(plan, "output", ASSAY_COUNTER, ASSAY_U32, 1, count_value);
    return 0;
}

/* The launcher. */

static int load(assay_job *job, assay_err *err)
{
    if (job->plan->bcase->variant == LAUNCH_GRAPH && !job->backend->graphs)
        return assay_fail_unsupported(err, "use -b cuda", "this back end has no graphs");
    if (job->plan->bcase->variant != LAUNCH_COMPILE)
        return assay_job_find(job, "launch_count", &job->kernels[0], err);
    if (!job->backend->compile)
        return assay_fail_unsupported(err, "use -b opencl",
                                      "this back end's kernels were compiled with assay");
    return 0;
}

static int launch_all(assay_job *job, assay_kernel *kernel, assay_err *err)
{
    for (uint64_t left = job->plan->items; left--;) {
        if (job->backend->launch(kernel, 0, 1, ASSAY_ARGS(ASSAY_ARG_ARRAY(job, 0)), err))
            return -1;
    }
    return 0;
}

/* The job's state is the graph. */
static int set_up(assay_job *job, assay_err *err)
{
    const struct assay_graphs *graphs = job->backend->graphs;
    assay_launch_graph *graph = NULL;
    assay_err later;
    int status;

    if (job->plan->bcase->variant != LAUNCH_GRAPH)
        return 0;
    if (graphs->capture(job->dev, 0, err))
        return -1;
    status = launch_all(job, job->kernels[0].kernel, err);
    /* The capture must end even after a failure. */
    if (graphs->instantiate(job->dev, 0, &graph, status ? &later : err))
        return -1;
    job->state = graph;
    return status;
}

static void release(assay_job *job)
{
    if (job->state)
        job->backend->graphs->release(job->state);
}

/* The wait is part of what is measured. Some compilers finish only at a kernel's first launch. */
static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    const assay_plan *plan = job->plan;
    assay_kernel *kernel = job->kernels[0].kernel;

    (void)range;
    if (plan->bcase->variant == LAUNCH_GRAPH) /* the sample ends with a wait for all its graphs */
        return job->backend->graphs->launch(job->state, 0, err);
    if (plan->bcase->variant == LAUNCH_COMPILE &&
        job->backend->compile(job->dev, "compile_salt", salt_of(plan, plan->executions), &kernel,
                              err))
        return -1;
    return launch_all(job, kernel, err) ? -1 : job->backend->wait(job->dev, 0, err);
}

const assay_bench assay_launch_bench = {
    .name = "launch",
    .level = 0,
    .summary = "starts kernels that do next to nothing",
    .about = "Measures the fixed cost of handing the device a piece of work (a kernel). Work that "
             "takes less time than this is better merged, or left on the host. The host's clock "
             "does the timing, since the host does most of what is measured. For compile, the "
             "source holds a new random number each time, so that no cache can supply the kernel.",
    .work_help = "Kernels started, or compiled.",
    .check_help = "Each kernel adds to a counter, which must show the number started. The "
                  "compiled kernel must give back the number that was in its source.",
    .untimed_help =
        "Loading the driver, making the graph and, by way of the warm-up, the compiler.",
    ASSAY_BENCH_MEMBERS(uint64_t),
    .prepare = prepare,
    .launcher = { .load = load, .set_up = set_up, .enqueue = enqueue, .release = release },
};
