/* The two loads of `assay burn`. doc/burn.md describes them. */
#include <math.h>
#include <string.h>

#include "bench/catalog.h"
#include "bench/half.h"
#include "bench/level0/burn_plan.h"
#include "bench/random.h"
#include "common/util.h"

/* Shares of memory: what is free, all that a card has where that is not told, and the host's. */
#define OF_FREE 0.95
#define OF_CARD 0.90
#define OF_HOST 0.10

#define CONTEXT_BYTES 0x1p30 /* left to each process on a card, for the driver and a library */

/* For each unit. A GPU's fill it several times over, and far exceed its cache. */
#define GPU_CHAINS 48
#define CPU_CHAINS 8

struct burn {
    uint64_t memory, sharers;
    double hold_s;
};

/* The command sets the last two. */
static const assay_option options[] = {
    { "memory", 0, ASSAY_COUNT, offsetof(struct burn, memory), "auto", .min = 1,
      .value_name = "BYTES" },
    { "sharers", 0, ASSAY_COUNT, offsetof(struct burn, sharers), "1", .min = 1 },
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

static void matrix_values(const assay_plan *plan, uint64_t first, size_t count, void *out)
{
    const struct reference *reference = plan->reference;

    for (size_t i = 0; i < count; i++)
        ((uint16_t *)out)[i] = reference->chain[(first + i) % BURN_CHAIN];
}

static void weight_values(const assay_plan *plan, uint64_t first, size_t count, void *out)
{
    (void)plan;
    for (size_t i = 0; i < count; i++)
        ((uint16_t *)out)[i] = assay_half_bits(weight_at(first + i));
}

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

static void done_values(const assay_plan *plan, uint64_t first, size_t count, void *out)
{
    (void)first, (void)count;
    *(uint32_t *)out = (uint32_t)parts_checked(plan);
}

static double value_of(const assay_plan *plan, uint32_t bits)
{
    return assay_burn_is_arithmetic(plan) ? (double)float_of(bits) : bits;
}

static void judge_log(const assay_plan *plan, uint64_t first, size_t count, const void *got,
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

static json_t *answer(const assay_plan *plan, const void *output)
{
    const burn_log *log = output;
    json_t *finds = json_array();

    (void)plan;
    for (const burn_find *find = log->finds; find < log->finds + BURN_MOST_FINDS; find++) {
        if (find->got == find->expected)
            continue;
        json_array_append_new(
            finds, json_pack("{sI sI sI so*}", "index",
                             (json_int_t)assay_burn_join(find->high & INT32_MAX, find->low), "got",
                             (json_int_t)find->got, "expected", (json_int_t)find->expected, "unit",
                             find->unit ? json_integer(find->unit - 1) : NULL));
    }
    return json_pack("{so}", "finds", finds);
}

uint64_t assay_burn_bytes(const assay_plan *plan, uint64_t free_bytes)
{
    const struct burn *params = plan->params;
    double all = (double)plan->device->memory_bytes / (double)params->sharers;

    if (params->memory)
        return params->memory;
    if (plan->device->kind == ASSAY_CPU || plan->device->shares_host_memory)
        return (uint64_t)(OF_HOST * all);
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
    uint64_t most = assay_burn_bytes(plan, UINT64_MAX) / (BURN_CHAIN * sizeof(uint16_t));

    plan->items = assay_max(assay_min(each * plan->device->units, most), 1);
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
        ->judge = judge_log;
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

const assay_bench assay_burn_bench = {
    .name = "burn",
    .cases = cases,
    .options = options,
    .params_size = sizeof(struct burn),
    .plan = make_plan,
    .prepare = prepare,
    .answer = answer,
};
