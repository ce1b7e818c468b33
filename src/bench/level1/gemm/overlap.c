/*
 * GEMM beside copies to and from the host. An execution does the timed work twice, alone and then
 * under the other's load. The two are milliseconds apart, so a power cap or a busy host bears on
 * both alike, and their ratio shows only what the overlap costs.
 */
#include "bench/catalog.h"
#include "bench/interconnect.h"
#include "bench/level1/gemm/gemm.h"
#include "bench/mathlib.h"
#include "common/stats.h"

/* These arrays follow gemm's. The first half of the three that are copied is for the work alone. */
enum {
    C_ALONE = GEMM_EXACT_B + 1,
    RETURNED,
    STAGED,
    SOURCE
};

enum {
    GEMM_QUEUE,
    COPY_QUEUE
};

enum {
    EVENT_BEGIN = ASSAY_EVENT_JOIN + 1, /* of the work alone, which ends at ASSAY_EVENT_FORK */
    EVENT_PRODUCTS_DONE
};

enum {
    PIECE_BYTES = 8 << 20, /* the direction changes so often that one product meets both */
    MAX_PRODUCTS = 256     /* of a load */
};

struct overlap {
    uint64_t dimension, length;
};

/* The library's functions take the job's state for their own, so theirs comes first. */
typedef struct {
    assay_library_state library;
    uint64_t products; /* that outlast the copies */
    assay_reals alone_s;
} overlap_state;

static const assay_option options[] = {
    { ASSAY_SIZE_OPTION("dimension", offsetof(struct overlap, dimension), 32 * ASSAY_KI),
      .help = "rows and columns of each matrix, as in gemm" },
    { ASSAY_SIZE_OPTION("length", offsetof(struct overlap, length), ASSAY_MAX_LENGTH / 2),
      .help = "bytes that go to the device and back; sizes 1 to 4 are 1Mi, 4Mi, 16Mi and 64Mi, and "
              "auto is 64Mi" },
    { 0 }
};

/* The variant is gemm's precision. Every card with tensor cores has fp16. */
static const assay_case cases[] = {
    { "gemm", "a product in fp16, while copies cross the bus", &assay_gigaflops_per_s,
      .variant = ASSAY_IN_FP16, .own_timer = true },
    { "copies", "to the device and back, while it multiplies", &assay_gigabytes_per_s,
      ASSAY_PEAK_BUS, .variant = ASSAY_IN_FP16, .own_timer = true },
    { 0 }
};

static bool times_copies(const assay_plan *plan)
{
    return plan->bcase->peak == ASSAY_PEAK_BUS;
}

/* Makes the plan one of gemm's, parameters and all, since the product has gemm's check. */
static int plan_product(assay_plan *plan, uint64_t dimension, assay_err *err)
{
    assay_settings settings = { 0 };
    int status;

    free(plan->params);
    plan->params = assay_new(1, assay_gemm_bench.params_size);
    if (dimension)
        assay_settings_add(&settings, "dimension", assay_internf("%" PRIu64, dimension),
                           "--dimension");
    status = assay_options_apply(assay_gemm_bench.options, &settings, plan->params, err);
    assay_settings_free(&settings);
    return status ? -1 : assay_gemm_bench.plan(plan, err);
}

static int make_plan(assay_plan *plan, assay_err *err)
{
    static const unsigned mebibytes[] = { 64, 1, 4, 16, 64 };
    struct overlap params = *(const struct overlap *)plan->params;
    assay_array *alone = &plan->arrays[C_ALONE];
    uint64_t bytes;

    if (plan_product(plan, params.dimension, err))
        return -1;
    if (!params.length)
        params.length = mebibytes[plan->size] * ASSAY_MI;
    assay_plan_show(plan, "length", params.length);
    *alone = plan->arrays[GEMM_C];
    alone->name = "c-alone";
    bytes = 2 * params.length;
    assay_plan_array(plan, "returned", ASSAY_OUTPUT, ASSAY_U8, bytes, assay_payload_out)->space =
        ASSAY_PINNED;
    assay_plan_array(plan, "staged", ASSAY_OUTPUT, ASSAY_U8, bytes, assay_payload_out);
    assay_plan_array(plan, "source", ASSAY_INPUT, ASSAY_U8, bytes, assay_payload_out)->space =
        ASSAY_PINNED;
    if (times_copies(plan))
        plan->work = 2 * params.length;
    plan->untuned |= params.length < 64 * ASSAY_MI;
    plan->footprint = 0;
    plan->min_span_s = 0;
    plan->has_burst = false;
    return 0;
}

static void prepare(assay_plan *plan)
{
    assay_gemm_bench.prepare(plan);
}

/* The launcher. */

static int load(assay_job *job, assay_err *err)
{
    overlap_state *state;

    if (assay_bus_bench.launcher.load(job, err) || assay_gemm_bench.launcher.load(job, err))
        return -1;
    state = assay_arena_new(&job->plan->arena, 1, sizeof *state);
    *state = (overlap_state){ *(assay_library_state *)job->state, .products = 1 };
    job->state = state;
    return 0;
}

static int multiply(assay_job *job, int product, uint64_t times, assay_err *err)
{
    while (times--) {
        if (assay_library_call(job, job->arrays[product], job->arrays[GEMM_A], job->arrays[GEMM_B],
                               err))
            return -1;
    }
    return 0;
}

/* The work is held against itself, so the first kernel that the library accepts will do. */
static int set_up(assay_job *job, assay_err *err)
{
    assay_library_state *library = job->state;

    while (multiply(job, GEMM_C, 1, err)) {
        if (!library->refused || ++library->candidate == library->lib_plan.candidates)
            return -1;
    }
    return 0;
}

/* Sends one half of the source to the device and back, piece by piece. */
static int send_and_return(const assay_job *job, uint64_t half, assay_err *err)
{
    uint64_t length = job->plan->arrays[SOURCE].count / 2, end = (half + 1) * length;

    for (uint64_t at = half * length; at < end; at += PIECE_BYTES) {
        assay_place source = { job->arrays[SOURCE], at }, staged = { job->arrays[STAGED], at };
        assay_place returned = { job->arrays[RETURNED], at };
        uint64_t bytes = assay_min(PIECE_BYTES, end - at);

        if (job->backend->copy(job->dev, COPY_QUEUE, staged, source, bytes, err) ||
            job->backend->copy(job->dev, COPY_QUEUE, returned, staged, bytes, err))
            return -1;
    }
    return 0;
}

/*
 * Both kinds of work run alone, the timed kind second, and the end of that is the fork. The first
 * keeps the device busy while the host enqueues the rest, so no time includes a wait for the host.
 */
static int enqueue_alone(assay_job *job, assay_err *err)
{
    bool failed;

    if (times_copies(job->plan))
        failed = multiply(job, C_ALONE, 1, err) ||
                 assay_job_order(job, GEMM_QUEUE, COPY_QUEUE, EVENT_BEGIN, err) ||
                 send_and_return(job, 0, err) ||
                 assay_job_order(job, COPY_QUEUE, GEMM_QUEUE, ASSAY_EVENT_FORK, err);
    else
        failed = assay_job_order(job, GEMM_QUEUE, COPY_QUEUE, EVENT_BEGIN, err) ||
                 send_and_return(job, 0, err) ||
                 assay_job_order(job, COPY_QUEUE, GEMM_QUEUE, EVENT_BEGIN, err) ||
                 multiply(job, C_ALONE, 1, err) ||
                 assay_job_order(job, GEMM_QUEUE, COPY_QUEUE, ASSAY_EVENT_FORK, err);
    return failed ? -1 : 0;
}

/* Both are timed from the fork, so a device that runs one after the other shows as slow. */
static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    const struct assay_backend *backend = job->backend;
    overlap_state *state = job->state;
    double alone_s, products_s, copies_s;

    (void)range;
    if (enqueue_alone(job, err) || multiply(job, GEMM_C, state->products, err) ||
        backend->mark(job->dev, GEMM_QUEUE, EVENT_PRODUCTS_DONE, err) ||
        send_and_return(job, 1, err) ||
        assay_job_order(job, COPY_QUEUE, GEMM_QUEUE, ASSAY_EVENT_JOIN, err) ||
        backend->elapsed(job->dev, EVENT_BEGIN, ASSAY_EVENT_FORK, &alone_s, err) ||
        backend->elapsed(job->dev, ASSAY_EVENT_FORK, EVENT_PRODUCTS_DONE, &products_s, err) ||
        backend->elapsed(job->dev, ASSAY_EVENT_FORK, ASSAY_EVENT_JOIN, &copies_s, err))
        return -1;
    ASSAY_APPEND(&job->plan->arena, state->alone_s, alone_s);
    job->timed_s += times_copies(job->plan) ? copies_s : products_s;
    if (times_copies(job->plan))
        state->products = (uint64_t)fmax(
            fmin(ceil(alone_s / products_s * (double)state->products), MAX_PRODUCTS), 1);
    return 0;
}

/* The earlier half of the executions includes the warm-up, and is left out of the time alone. */
static int confirm(assay_job *job, assay_err *err)
{
    assay_reals *alone_s = &((overlap_state *)job->state)->alone_s;
    size_t first = alone_s->count / 2;

    job->plan->alone_s = assay_median(alone_s->items + first, alone_s->count - first);
    return assay_gemm_bench.launcher.confirm(job, err);
}

const assay_bench assay_overlap_bench = {
    .name = "overlap",
    .level = 1,
    .summary = "GEMM beside copies, against each alone",
    .about = "Multiplies matrices while data goes from pinned memory to the device and back, as in "
             "training. Each execution does the timed work alone and then beside the other, and "
             "the verdict goes by the ratio of the two. It needs the cuda back end and cuBLASLt.",
    .work_help = "The operations of one product, as in gemm, or the bytes that are copied, in both "
                 "directions. The work beside it does not count.",
    .check_help = "The product is checked as in gemm, and every byte must arrive as it was sent. "
                  "That holds for the work alone too.",
    .untimed_help = "The work alone, and waiting for the load to end.",
    ASSAY_BENCH_MEMBERS(struct overlap),
    .prepare = prepare,
    .launcher = { .load = load,
                  .set_up = set_up,
                  .enqueue = enqueue,
                  .confirm = confirm,
                  .release = assay_library_release },
};
