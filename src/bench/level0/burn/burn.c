
#include "bench/level0/burn/burn.h"
#include "bench/mathlib.h"
#include "results/field.h"

/* The two loads of `assay burn`. doc/burn.md describes them. */

/* Shares of memory: what is free, all that a card has where that is not told, and the host's. */
#define OF_FREE 0.95
#define OF_CARD 0.90
#define OF_HOST 0.10

#define CONTEXT_BYTES 0x1p30 /* left to each process on a card, for the driver and a library */

/* For each unit. A GPU's fill it several times over, and far exceed its cache. */
#define GPU_CHAINS 48
#define CPU_CHAINS 8

struct burn {
    uint64_t memory, sharers, host_memory;
    double hold_s;
};

/* The command sets all but the first. */
static const assay_option options[] = {
    { "memory", 0, ASSAY_COUNT, offsetof(struct burn, memory), "auto", .min = 1,
      .value_name = "BYTES" },
    { "sharers", 0, ASSAY_COUNT, offsetof(struct burn, sharers), "1", .min = 1 },
    { "host-memory", 0, ASSAY_COUNT, offsetof(struct burn, host_memory), "auto", .min = 1 },
    { "hold", 0, ASSAY_TIME, offsetof(struct burn, hold_s), .preset = "1s" },
    { 0 }
};

static const assay_case cases[] = {
    { .name = "arithmetic", .unit = &assay_gigaflops_per_s, .variant = BURN_ARITHMETIC },
    { .name = "memory", .unit = &assay_gigabytes_per_s, .variant = BURN_MEMORY },
    { 0 }
};

/* Every chain has the same matrices, in memory of its own. */
struct reference {
    uint16_t chain[BURN_CHAIN];
    int32_t total[BURN_SQUARE];
};

static int32_t weight_at(uint64_t index)
{
    return assay_random_nonzero(1, index, 63);
}

static float float_of(uint32_t bits)
{
    float number;

    memcpy(&number, &bits, sizeof number);
    return number;
}

static void prepare_chain(assay_plan *plan)
{
    struct reference *reference = plan->reference = assay_new(1, sizeof *reference);

    for (unsigned i = 0; i < BURN_CHAIN; i++) {
        int32_t value = assay_random_nonzero(0, i, 255);

        reference->chain[i] = assay_half_bits(value);
        reference->total[i % BURN_SQUARE] += value;
    }
}

static void prepare(assay_plan *plan)
{
    (assay_burn_uses_gemm(plan) ? assay_burn_gemm_prepare : prepare_chain)(plan);
}

ASSAY_DEFINE_FILL(matrix_values, uint16_t,
                  ((const struct reference *)plan->reference)->chain[i % BURN_CHAIN])
ASSAY_DEFINE_FILL(weight_values, uint16_t, assay_half_bits(weight_at(i)))

/* The sum of the products is the product of the sums, which the host works out in integers. */
static void start_values(const assay_plan *plan, uint64_t first, size_t count, void *out)
{
    const struct reference *reference = plan->reference;

    for (size_t i = 0; i < count; i++) {
        uint64_t row = (first + i) / BURN_COLUMNS, column = (first + i) % BURN_COLUMNS;
        int32_t sum = 0;

        for (uint64_t k = 0; k < (uint64_t)BURN_LAYERS * BURN_SIDE; k++)
            sum += reference->total[row * BURN_SIDE + k % BURN_SIDE] *
                   weight_at(k * BURN_COLUMNS + column);
        ((float *)out)[i] = float_of(BURN_GOAL) - (float)sum;
    }
}

/* Items so far. An execution checks each tile twice. */
static uint64_t parts_checked(const assay_plan *plan)
{
    return plan->executions * plan->items * (assay_burn_is_arithmetic(plan) ? 1 : 2);
}

ASSAY_DEFINE_FILL(done_values, uint32_t, parts_checked(plan))

static double value_of(const assay_plan *plan, uint32_t bits)
{
    return assay_burn_is_arithmetic(plan) ? (double)float_of(bits) : bits;
}

static void verify_log(const assay_plan *plan, uint64_t first, size_t count, const void *got,
                       assay_check *check)
{
    static const burn_log clean;
    const burn_log *log = got;
    const burn_find *find = log->finds;

    (void)first, (void)count;
    /* The log itself is in the memory under test, so any mark in it counts. */
    if (memcmp(log, &clean, sizeof clean) != 0) {
        assay_check_value(check, assay_burn_join(find->high, find->low), value_of(plan, find->got),
                          value_of(plan, find->expected), 1, -1);
        check->wrong = assay_max(assay_burn_join(log->high, log->low) & INT64_MAX, 1);
    }
    check->checked =
        parts_checked(plan) * (assay_burn_is_arithmetic(plan) ? assay_burn_sums(plan) : BURN_TILE);
}

static assay_finds list_finds(const assay_plan *plan, const void *output, assay_arena *arena)
{
    const burn_log *log = output;
    assay_finds finds = { 0 };

    (void)plan;
    for (const burn_find *logged = log->finds; logged < log->finds + BURN_MAX_FINDS; logged++) {
        assay_find find = ASSAY_BLANK(assay_find);

        find.index = (int64_t)assay_burn_join(logged->high & INT32_MAX, logged->low);
        find.got = logged->got;
        find.expected = logged->expected;
        find.unit = (int64_t)logged->unit - 1;
        if (find.got != find.expected)
            ASSAY_APPEND(arena, finds, find);
    }
    return finds;
}

uint64_t assay_burn_bytes(const assay_plan *plan, uint64_t free_bytes)
{
    const struct burn *params = plan->params;
    double all = (double)plan->device->memory_bytes / (double)params->sharers;
    double allowed =
        params->host_memory ? (double)params->host_memory / (double)params->sharers : all;

    if (params->memory)
        return params->memory;
    if (plan->device->kind == ASSAY_CPU || plan->device->shares_host_memory)
        return (uint64_t)(OF_HOST * fmin(all, allowed));
    /* Ranks that share a card would each see the same memory as free. */
    if (params->sharers > 1)
        return (uint64_t)fmin(OF_CARD * all, fmax(all - CONTEXT_BYTES, all / 2));
    if (free_bytes == UINT64_MAX)
        return (uint64_t)(OF_CARD * all);
    return (uint64_t)(OF_FREE * (double)free_bytes);
}

void assay_burn_claim(assay_plan *plan, uint64_t free_bytes)
{
    const struct burn *params = plan->params;
    uint64_t bytes = assay_burn_bytes(plan, free_bytes);

    if (!params->memory && bytes > 256 * ASSAY_MI)
        bytes -= bytes % ASSAY_MI;
    plan->items = assay_max(assay_divide_up(bytes, BURN_TILE_BYTES), 1);
    plan->range.count = plan->items;
    if (!params->memory && free_bytes < plan->device->memory_bytes / 2 && params->sharers == 1 &&
        !plan->device->shares_host_memory)
        plan->note = "over half of the memory is in use, and goes untested";
    plan->work = 3 * plan->items * BURN_TILE_BYTES;
    assay_plan_show(plan, "bytes", plan->items * BURN_TILE_BYTES);
}

static void plan_arithmetic(assay_plan *plan)
{
    uint64_t each = plan->device->kind == ASSAY_CPU ? CPU_CHAINS : GPU_CHAINS;
    uint64_t max = assay_burn_bytes(plan, UINT64_MAX) / (BURN_CHAIN * sizeof(uint16_t));

    plan->items = assay_max(assay_min(each * plan->device->units, max), 1);
    plan->work = plan->items * 2 * BURN_STEPS * BURN_LAYERS * BURN_SIDE * BURN_SUMS;
    assay_plan_show(plan, "chains", plan->items);
    assay_plan_array(plan, "matrices", ASSAY_INPUT, ASSAY_F16, plan->items * BURN_CHAIN,
                     matrix_values);
    assay_plan_array(plan, "weights", ASSAY_INPUT, ASSAY_F16, (uint64_t)BURN_LAYERS * BURN_SUMS,
                     weight_values);
    assay_plan_array(plan, "starts", ASSAY_INPUT, ASSAY_F32, BURN_SUMS, start_values);
}

static int make_plan(assay_plan *plan, assay_err *err)
{
    const struct burn *params = plan->params;

    (void)err;
    /* A wrong value is reported under the name of the array whose judge found it. */
    assay_plan_array(plan, assay_burn_is_arithmetic(plan) ? "sum" : "word", ASSAY_COUNTER,
                     ASSAY_U32, sizeof(burn_log) / sizeof(uint32_t), NULL)
        ->judge = verify_log;
    assay_plan_array(plan, "groups_that_ran", ASSAY_COUNTER, ASSAY_U32, 1, done_values);
    plan->hold_s = params->hold_s;
    if (assay_burn_is_arithmetic(plan)) {
        plan_arithmetic(plan);
    } else {
        assay_burn_claim(plan, UINT64_MAX);
        if (params->memory || plan->device->shares_host_memory)
            plan->extra_bytes = plan->items * BURN_TILE_BYTES;
    }
    return 0;
}

/* The launcher. */

enum {
    MAX_BUFFERS = ASSAY_MAX_SCRATCH - ASSAY_SCRATCH_SLOTS - 1
};

/* Scratch slots. The first is a library's. */
enum {
    SELF_TEST_LOG = 1,
    SELF_TEST_DONE,
    PRODUCT
};

#define PLANTED_BIT 0x80000000u

/* The memory under test. All buffers but the last have `tiles_each`. */
struct test_memory {
    assay_buf *buffers[MAX_BUFFERS];
    uint64_t tiles_each;
};

/* Where a launch notes what it finds, and counts its groups. */
typedef struct {
    assay_buf *log, *done;
} error_log;

typedef struct {
    uint32_t mask, bits;
} pattern;

/* A worker goes on through the patterns from one phase to the next. */
static uint64_t next_turn;

/* Each is followed by its inverse: random words, zeros, stripes, and one bit that walks. */
static pattern pattern_of(uint64_t turn)
{
    uint64_t pair = turn / 2;
    const pattern kinds[] = {
        { ~0u, (uint32_t)assay_random(2, pair) }, { 0, 0 },
        { ~0u, (uint32_t)assay_random(3, pair) }, { 0, 0x55555555 },
        { ~0u, (uint32_t)assay_random(4, pair) }, { 0, 1u << pair / 6 % 32 }
    };
    pattern chosen = kinds[pair % ASSAY_COUNT_OF(kinds)];

    chosen.bits ^= turn % 2 ? ~0u : 0;
    return chosen;
}

static int sweep(const assay_job *job, error_log to, uint32_t mode, pattern old, pattern new,
                 assay_err *err)
{
    const struct test_memory *test_memory = job->state;

    for (uint64_t first = 0; first < job->plan->items; first += test_memory->tiles_each) {
        if (ASSAY_LAUNCH(job, 0, assay_min(test_memory->tiles_each, job->plan->items - first), err,
                         ASSAY_BUF(to.log), ASSAY_BUF(to.done),
                         ASSAY_BUF(test_memory->buffers[first / test_memory->tiles_each]),
                         ASSAY_ARG_U64(first * BURN_TILE), ASSAY_ARG_U32(mode),
                         ASSAY_ARG_U32(old.mask), ASSAY_ARG_U32(old.bits), ASSAY_ARG_U32(new.mask),
                         ASSAY_ARG_U32(new.bits)))
            return -1;
    }
    return 0;
}

/* cuBLASLt reaches tensor instructions that a portable kernel cannot. It has bf16 from 8.0 on. */
static int load(assay_job *job, assay_err *err)
{
    assay_plan *plan = job->plan;
    const assay_lib_problem lib_problem = { ASSAY_IN_BF16, assay_burn_gemm_side(plan),
                                            .transposed[0] = true };

    if (!assay_burn_is_arithmetic(job->plan) || !job->backend->cuda_stream ||
        plan->device->compute_capability < 80 || !lib_problem.length)
        return assay_job_load_own(job, err);
    if (assay_library_load(job, "cublas", NULL, &lib_problem, err)) {
        *plan->library = 0;
        plan->note =
            "cuBLASLt is not to be had, so the load may be lighter; assay run gemm/bf16 says why";
        return err->kind == ASSAY_ERR_UNSUPPORTED ? assay_job_load_own(job, err) : -1;
    }
    assay_burn_use_gemm(plan, lib_problem.length);
    if (assay_job_scratch(job, PRODUCT, lib_problem.length * lib_problem.length * sizeof(float),
                          ASSAY_POISON, err))
        return -1;
    return assay_job_find(job, "burn_product", &job->kernels[0], err);
}

/* Checks the first `items`, against sums in which the bits of `flip` are wrong. */
static int multiply(assay_job *job, error_log to, uint64_t items, uint32_t flip, assay_err *err)
{
    assay_buf *const *arrays = job->arrays, *product = job->scratch[PRODUCT].buf;

    if (!assay_burn_uses_gemm(job->plan))
        return ASSAY_LAUNCH(job, 0, items, err, ASSAY_BUF(to.log), ASSAY_BUF(to.done),
                            ASSAY_BUF(arrays[BURN_MATRICES]), ASSAY_BUF(arrays[BURN_WEIGHTS]),
                            ASSAY_BUF(arrays[BURN_STARTS]), ASSAY_ARG_U32(BURN_GOAL ^ flip));
    if (assay_library_call(job, product, arrays[BURN_A], arrays[BURN_B], err))
        return -1;
    return ASSAY_LAUNCH(job, 0, items, err, ASSAY_BUF(to.log), ASSAY_BUF(to.done),
                        ASSAY_BUF(product), ASSAY_BUF(arrays[BURN_CORNER]),
                        ASSAY_ARG_U32((uint32_t)job->plan->items), ASSAY_ARG_U32(flip));
}

static int claim_memory(assay_job *job, assay_err *err)
{
    struct test_memory *test_memory = job->state =
        assay_arena_new(&job->plan->arena, 1, sizeof *test_memory);
    assay_plan *plan = job->plan;

    assay_burn_claim(plan, job->backend->free_bytes(job->dev));
    test_memory->tiles_each =
        assay_min(plan->items, plan->device->max_buffer_bytes / BURN_TILE_BYTES);
    if (plan->items > MAX_BUFFERS * test_memory->tiles_each)
        return assay_fail(err, "the device's buffers are too small to cover that much of its "
                               "memory; ask for less with --memory");
    for (uint64_t first = 0; first < plan->items; first += test_memory->tiles_each) {
        if (assay_job_add_scratch(
                job, ASSAY_DEVICE,
                assay_min(test_memory->tiles_each, plan->items - first) * BURN_TILE_BYTES, false,
                &test_memory->buffers[first / test_memory->tiles_each], err))
            return -1;
    }
    return 0;
}

/* Flips the last word's highest bit. What the memory holds afterwards is the first pattern. */
static int plant_in_memory(const assay_job *job, error_log self_test, assay_err *err)
{
    const struct test_memory *test_memory = job->state;
    const pattern zeros = { 0, 0 };
    uint64_t last = job->plan->items - 1;
    assay_place byte = { test_memory->buffers[last / test_memory->tiles_each],
                         (last % test_memory->tiles_each + 1) * BURN_TILE_BYTES - 1 };

    if (sweep(job, self_test, BURN_WRITE, zeros, zeros, err) ||
        job->backend->fill(job->dev, 0, byte, PLANTED_BIT >> 24, 1, err))
        return -1;
    return sweep(job, self_test, BURN_CHECK | BURN_WRITE, zeros, pattern_of(next_turn), err);
}

/* Whatever else is wrong beside the bit planted in the word at `index` is the device's own. */
static void forget_planted(burn_log *log, uint64_t index)
{
    uint64_t others = assay_burn_join(log->high, log->low) - 1;
    burn_log kept = { 0 };

    for (int from = 0, to = 0; from < BURN_MAX_FINDS; from++) {
        burn_find find = log->finds[from];

        if (assay_burn_join(find.high, find.low) == index) {
            find.expected = PLANTED_BIT;
            others += find.got != find.expected;
        }
        if (find.got != find.expected)
            kept.finds[to++] = find;
    }
    kept.low = (uint32_t)others;
    kept.high = (uint32_t)(others >> 32);
    *log = kept;
}

/* The device checks itself, so it must first show that it finds what is known to be wrong. */
static int set_up(assay_job *job, assay_err *err)
{
    bool in_memory = !assay_burn_is_arithmetic(job->plan);
    uint64_t planted = in_memory ? 1 : assay_burn_sums(job->plan), found;
    burn_log *log;
    assay_buf *copy;
    error_log self_test;

    if (assay_job_scratch(job, SELF_TEST_LOG, sizeof *log, 0, err) ||
        assay_job_scratch(job, SELF_TEST_DONE, sizeof(uint32_t), 0, err) ||
        assay_job_add_scratch(job, ASSAY_PINNED, sizeof *log, false, &copy, err) ||
        (in_memory && claim_memory(job, err)))
        return -1;
    self_test = (error_log){ job->scratch[SELF_TEST_LOG].buf, job->scratch[SELF_TEST_DONE].buf };
    memset(job->backend->host(copy), 0, sizeof *log);
    if (job->backend->fill(job->dev, 0, (assay_place){ self_test.log, 0 }, 0, sizeof *log, err) ||
        (in_memory ? plant_in_memory(job, self_test, err) : multiply(job, self_test, 1, 1, err)) ||
        job->backend->copy(job->dev, 0, (assay_place){ copy, 0 }, (assay_place){ self_test.log, 0 },
                           sizeof *log, err) ||
        job->backend->wait(job->dev, 0, err))
        return -1;
    log = job->backend->host(copy);
    found = assay_burn_join(log->high, log->low);
    if (found < planted)
        return assay_fail(err,
                          "the device finds %" PRIu64 " of %" PRIu64 " wrong values that were "
                          "planted, so its checks mean nothing; suspect the device or its driver",
                          found, planted);
    if (!in_memory)
        return 0;
    forget_planted(log, job->plan->items * BURN_TILE - 1);
    return job->backend->copy(job->dev, 0, (assay_place){ job->arrays[BURN_LOG], 0 },
                              (assay_place){ copy, 0 }, sizeof *log, err);
}

static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    error_log own = { job->arrays[BURN_LOG], job->arrays[BURN_DONE] };
    pattern old = pattern_of(next_turn), new = pattern_of(next_turn + 1);

    if (assay_burn_is_arithmetic(job->plan))
        return multiply(job, own, range.count, 0, err);
    next_turn++;
    if (sweep(job, own, BURN_CHECK | BURN_WRITE, old, new, err))
        return -1;
    return sweep(job, own, BURN_CHECK, new, new, err);
}

static void release(assay_job *job)
{
    if (assay_burn_is_arithmetic(job->plan))
        assay_library_release(job);
}

const assay_bench assay_burn_bench = {
    .name = "burn",
    ASSAY_BENCH_MEMBERS(struct burn),
    .prepare = prepare,
    .finds = list_finds,
    .launcher = { .load = load, .set_up = set_up, .enqueue = enqueue, .release = release },
};
