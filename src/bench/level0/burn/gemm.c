/*
 * The arithmetic as a library's product of Aᵀ and B, on two sets of inputs in turn.
 *
 * The exact set has whole numbers whose sums are never rounded, in whatever order they are added.
 * The host knows their product, which shows a unit that is wrong in the same way every time. The
 * other set has full mantissas, and must give the very bits that it gave the first time.
 *
 * Each matrix repeats a panel of BURN_PERIOD columns, so the host makes little data, and knows all
 * of the exact product from one corner of it.
 */

#include "bench/level1/gemm/gemm.h"
#include "bench/level0/burn/arithmetic.h"
#include "bench/mathlib.h"
#include "health/models.h"

enum {
    LIBRARY_BYTES = 64 << 20
};

/* The operands, in the order of their panels among the arrays, and of their streams. */
enum {
    EXACT_A,
    EXACT_B,
    FULL_A,
    FULL_B,
    OPERANDS
};

enum {
    PANELS = BURN_OWN_ARRAYS,
    RIGHT_COLUMNS = PANELS + OPERANDS /* the first of the exact product */
};

enum {
    PRODUCT = 1 /* a scratch slot */
};

/*
 * Each exact term has one `wide` and one `narrow` factor, of at most these sizes. With random
 * signs, a sum of 8192 would have to stray by 9 standard deviations or more to be rounded.
 */
static const struct {
    int32_t wide, narrow;
    uint64_t side; /* on a large card */
} types[] = {
    [ASSAY_IN_FP64] = { (1 << 29) - 1, (1 << 14) - 1, 4096 },
    [ASSAY_IN_FP32] = { 4095, 7, 4096 },
    [ASSAY_IN_TF32] = { 2047, 15, 8192 },
    [ASSAY_IN_FP16] = { 3, 1, 8192 },
    [ASSAY_IN_BF16] = { 255, 127, 8192 },
    [ASSAY_IN_FP8] = { 3, 1, 8192 },
    [ASSAY_IN_INT8] = { 127, 127, 8192 },
};

struct reference {
    const assay_gemm_format *format;
    uint64_t side;
    assay_buf *operands[OPERANDS], *first_product; /* the job's scratch */
    int64_t corner[BURN_PERIOD * BURN_PERIOD];
    int32_t entries[]; /* the exact panels */
};

static uint64_t bytes_needed(assay_precision precision, uint64_t side)
{
    const assay_gemm_format *format = assay_gemm_format_of(precision);

    return LIBRARY_BYTES +
           side * side *
               (OPERANDS * assay_type_bytes(format->input) + 2 * assay_type_bytes(format->output));
}

/* Returns 0 if the card lacks the type, or memory is too short. */
static uint64_t side_of(const assay_plan *plan, assay_precision precision)
{
    const assay_burn_params *params = assay_burn_params_of(plan);
    unsigned capability = plan->device->compute_capability;
    uint64_t side = plan->device->units >= 64 ? types[precision].side : 4096;
    uint64_t min = params->dimension ? params->dimension : BURN_MIN_DIMENSION;

    if (params->chains || !capability ||
        capability < assay_gemm_format_of(precision)->min_capability)
        return 0;
    /* A card that is not built for fp64 has 4 lanes of it at most. An unknown one may be such. */
    if (precision == ASSAY_IN_FP64 && assay_model_of(plan->device)->lanes[ASSAY_PEAK_FP64] < 16)
        side /= 4;
    if (params->dimension)
        side = params->dimension;
    while (side >= min && bytes_needed(precision, side) > assay_burn_bytes(plan, UINT64_MAX))
        side /= 2;
    return side >= min ? side : 0;
}

static uint64_t max_bytes(const assay_plan *plan)
{
    uint64_t max = 0;

    for (size_t i = 0; i < ASSAY_COUNT_OF(types); i++) {
        uint64_t side = side_of(plan, (assay_precision)i);

        max = assay_max(max, side ? bytes_needed((assay_precision)i, side) : 0);
    }
    return max;
}

/* Every term of a sum is odd but the first, so that no sum is a zero, whose sign could differ. */
static void make_entries(void *context, uint64_t first, uint64_t count)
{
    const assay_plan *plan = context;
    struct reference *reference = plan->reference;
    uint64_t origin = assay_burn_origin(plan), panel = BURN_PERIOD * reference->side;
    assay_precision precision = assay_burn_precision(plan);

    for (uint64_t i = first; i < first + count; i++) {
        int32_t max = i % 2 == (i >= panel) ? types[precision].wide : types[precision].narrow;
        int32_t value = assay_random_nonzero(EXACT_A, origin + i, max);
        int32_t size = i < panel && i % reference->side == 0 ? 2 : abs(value) | 1;

        reference->entries[i] = value < 0 ? -size : size;
    }
}

static void make_corner(void *context, uint64_t first, uint64_t count)
{
    struct reference *reference = context;

    for (uint64_t i = first; i < first + count; i++) {
        const int32_t *a = reference->entries + i % BURN_PERIOD * reference->side;
        const int32_t *b = reference->entries + (BURN_PERIOD + i / BURN_PERIOD) * reference->side;
        int64_t sum = 0;

        for (uint64_t k = 0; k < reference->side; k++)
            sum += (int64_t)a[k] * b[k];
        reference->corner[i] = sum;
    }
}

static void prepare(assay_plan *plan)
{
    uint64_t entries = plan->items * 2 * BURN_PERIOD;
    struct reference *reference = plan->reference =
        assay_new(1, sizeof *reference + entries * sizeof(int32_t));

    reference->format = assay_gemm_format_of(assay_burn_precision(plan));
    reference->side = plan->items;
    assay_parallel_for(entries, 64 * ASSAY_KI, make_entries, plan);
    assay_parallel_for(ASSAY_COUNT_OF(reference->corner), BURN_PERIOD, make_corner, reference);
}

static void fill_panel(const assay_plan *plan, unsigned operand, uint64_t first, size_t count,
                       void *out)
{
    const struct reference *reference = plan->reference;
    const assay_gemm_format *format = reference->format;
    uint64_t origin = assay_burn_origin(plan), panel = BURN_PERIOD * reference->side;

    for (size_t i = 0; i < count; i++)
        assay_gemm_store(format,
                         operand < FULL_A ? reference->entries[operand * panel + first + i]
                                          : assay_gemm_random(format, operand, origin + first + i),
                         out, i);
}

ASSAY_BIND_FILL(exact_a_values, fill_panel, EXACT_A)
ASSAY_BIND_FILL(exact_b_values, fill_panel, EXACT_B)
ASSAY_BIND_FILL(full_a_values, fill_panel, FULL_A)
ASSAY_BIND_FILL(full_b_values, fill_panel, FULL_B)

static void right_values(const assay_plan *plan, uint64_t first, size_t count, void *out)
{
    const struct reference *reference = plan->reference;
    assay_type type = reference->format->output;

    for (size_t i = 0; i < count; i++) {
        uint64_t row = (first + i) % reference->side, column = (first + i) / reference->side;
        int64_t sum = reference->corner[column * BURN_PERIOD + row % BURN_PERIOD];

        if (type == ASSAY_I32)
            ((int32_t *)out)[i] = (int32_t)sum;
        else if (type == ASSAY_F16)
            ((uint16_t *)out)[i] = assay_half_bits((double)sum);
        else
            assay_store_real(type, out, i, (double)sum);
    }
}

static void plan_product(assay_plan *plan, uint64_t side)
{
    static assay_fill_fn *const panels[] = { exact_a_values, exact_b_values, full_a_values,
                                             full_b_values };
    const assay_gemm_format *format = assay_gemm_format_of(assay_burn_precision(plan));

    plan->items = plan->range.count = side;
    plan->work = 2 * side * side * side;
    plan->shown.count = 0;
    assay_plan_show(plan, "dimension", side);
    for (int i = PANELS; i < ASSAY_MAX_ARRAYS; i++)
        plan->arrays[i].name = NULL;
    for (int i = 0; i < OPERANDS; i++)
        assay_plan_array(plan, "panel", ASSAY_INPUT, format->input, BURN_PERIOD * side, panels[i])
            ->space = ASSAY_PINNED;
    assay_plan_array(plan, "right", ASSAY_INPUT, format->output, BURN_PERIOD * side, right_values);
}

static uint64_t words_each(const assay_plan *plan)
{
    return plan->items * assay_type_bytes(plan->arrays[RIGHT_COLUMNS].type) / sizeof(uint32_t);
}

static uint64_t product_bytes(const assay_plan *plan)
{
    return plan->items * words_each(plan) * sizeof(uint32_t);
}

static int load(assay_job *job, assay_err *err)
{
    assay_plan *plan = job->plan;
    assay_precision precision = assay_burn_precision(plan);
    uint64_t side = side_of(plan, precision);
    const assay_lib_problem lib_problem = { precision, side, side, side, .transposed[0] = true };

    if (!job->backend->cuda_stream || !side)
        return assay_fail_as(err, ASSAY_ERR_UNSUPPORTED,
                             "that product needs cuBLASLt, a card with the type, and room");
    if (assay_library_load(job, "cublas", NULL, &lib_problem, err)) {
        plan->note = assay_internf(
            "cuBLASLt is not to be had, so the load may be lighter; assay run gemm/%s says why",
            precision == ASSAY_IN_BF16 ? "bf16" : plan->bcase->name);
        return -1;
    }
    plan_product(plan, side);
    if (assay_job_scratch(job, PRODUCT, product_bytes(plan), ASSAY_POISON, err))
        return -1;
    return assay_job_find(job, "burn_product", &job->kernels[0], err);
}

static int make_operand(assay_job *job, int operand, assay_buf **matrix, assay_err *err)
{
    uint64_t panel = assay_array_bytes(&job->plan->arrays[PANELS + operand]);
    uint64_t bytes = panel / BURN_PERIOD * job->plan->items;

    if (assay_job_add_scratch(job, ASSAY_DEVICE, bytes, false, matrix, err))
        return -1;
    for (uint64_t at = 0; at < bytes; at += panel) {
        if (job->backend->copy(job->dev, 0, (assay_place){ *matrix, at },
                               (assay_place){ job->arrays[PANELS + operand], 0 },
                               assay_min(panel, bytes - at), err))
            return -1;
    }
    return 0;
}

static int set_up(assay_job *job, assay_err *err)
{
    struct reference *reference = job->plan->reference;
    assay_library_state *library = job->state;
    assay_buf **operands = reference->operands;

    for (int i = 0; i < OPERANDS; i++) {
        if (make_operand(job, i, &operands[i], err))
            return -1;
    }
    if (assay_job_add_scratch(job, ASSAY_DEVICE, product_bytes(job->plan), false,
                              &reference->first_product, err))
        return -1;
    /* The library may refuse a kernel that it has suggested. */
    while (assay_library_call(job, reference->first_product, operands[FULL_A], operands[FULL_B],
                              err)) {
        if (!library->refused)
            return -1;
        if (++library->candidate == library->lib_plan.candidates) {
            err->kind = job->plan->bcase->optional ? ASSAY_ERR_UNSUPPORTED : err->kind;
            return -1;
        }
    }
    return 0;
}

static int multiply(assay_job *job, assay_burn_log to, uint64_t items, uint32_t flip,
                    assay_err *err)
{
    const assay_plan *plan = job->plan;
    const struct reference *reference = plan->reference;
    bool exact = plan->executions % 2 == 0;
    assay_buf *const *operands = reference->operands + (exact ? EXACT_A : FULL_A);

    if (assay_library_call(job, job->scratch[PRODUCT].buf, operands[0], operands[1], err))
        return -1;
    return ASSAY_LAUNCH(
        job, 0, items, err, ASSAY_BUF(to.log), ASSAY_BUF(to.done), ASSAY_ARG_SCRATCH(job, PRODUCT),
        ASSAY_BUF(exact ? job->arrays[RIGHT_COLUMNS] : reference->first_product),
        ASSAY_ARG_U32((uint32_t)words_each(plan)),
        ASSAY_ARG_U32(exact ? BURN_PERIOD : (uint32_t)plan->items), ASSAY_ARG_U32(flip));
}

const assay_burn_form assay_burn_gemm = {
    .max_bytes = max_bytes,
    .load = load,
    .prepare = prepare,
    .set_up = set_up,
    .multiply = multiply,
    .words_each = words_each,
};
