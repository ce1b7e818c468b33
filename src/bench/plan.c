
#include "bench/bench.h"

const assay_unit assay_gigabytes_per_s = { "GB/s", 1e9, false, "10^9 bytes a second" };
const assay_unit assay_gigaflops_per_s = { "GFLOP/s", 1e9, false,
                                           "10^9 floating-point operations a second" };
const assay_unit assay_gigaops_per_s = { "GOP/s", 1e9, false, "10^9 integer operations a second" };
const assay_unit assay_microseconds = { "us", 1e-6, true, "microseconds; lower is better" };

/* Rows of unlike teams must never be compared. */
static void show_team(assay_plan *plan)
{
    if (plan->scaling || (plan->bench->mpi_mode == ASSAY_COMMUNICATES && !plan->pairwise))
        assay_plan_show(plan, "ranks", (uint64_t)plan->team->count);
    if (plan->scaling)
        assay_plan_show_text(plan, "scaling", plan->scaling == ASSAY_WEAK ? "weak" : "strong");
}

int assay_plan_make(assay_plan *plan, const assay_request *request, const assay_info *device,
                    assay_err *err)
{
    const assay_bench *bench = request->bench;
    int status;

    *plan = (assay_plan){
        .bench = bench,
        .bcase = request->bcase,
        .device = device,
        .sizer = request->sizer ? request->sizer : device,
        .team = request->team ? request->team : &assay_team_alone,
        .scaling = request->scaling,
        .size = request->size,
        .step = request->step,
        .cards = request->cards ? request->cards : 1,
        .params = assay_new(1, bench->params_size),
        .steps = 1,
        .range.count = UINT64_MAX,
        .peak = request->bcase->peak,
        .peak_scale = 1,
        .partner = -1,
    };
    if (assay_options_apply(bench->options, request->settings, plan->params, err) ||
        assay_input_open(&bench->input, request->settings, &plan->input, err))
        return -1;
    status = bench->plan(plan, err);
    if (plan->range.count == UINT64_MAX)
        plan->range.count = plan->items;
    show_team(plan);
    return status;
}

void assay_plan_prepare(assay_plan *plan)
{
    if (plan->bench->prepare && !plan->is_prepared)
        plan->bench->prepare(plan);
    plan->is_prepared = true;
}

void assay_plan_free(assay_plan *plan)
{
    assay_arena_free(&plan->arena);
    free(plan->params);
    free(plan->reference);
    assay_plan_release_block(plan);
    assay_input_close(plan->input);
    *plan = (assay_plan){ 0 };
}

bool assay_plan_needs_peer(const assay_plan *plan)
{
    const assay_array *array = plan->arrays;

    while (array->name && !array->on_peer)
        array++;
    return array->name != NULL;
}

void assay_plan_show(assay_plan *plan, const char *name, uint64_t value)
{
    assay_values_set(&plan->arena, &plan->shown, assay_integer_value(name, (int64_t)value));
}

void assay_plan_show_text(assay_plan *plan, const char *name, const char *value)
{
    assay_values_set(&plan->arena, &plan->shown, assay_text_value(name, value));
}

void assay_plan_show_real(assay_plan *plan, const char *name, double value)
{
    assay_values_set(&plan->arena, &plan->shown, assay_real_value(name, value));
}

void assay_plan_show_input(assay_plan *plan)
{
    assay_plan_show_text(plan, "checksum",
                         assay_internf("%016" PRIx64, plan->input->sparse.checksum));
}

assay_array *assay_plan_array(assay_plan *plan, const char *name, assay_role role, assay_type type,
                              uint64_t count, assay_fill_fn *values)
{
    assay_array *array = plan->arrays;

    while (array->name)
        array++;
    *array =
        (assay_array){ .name = name, .role = role, .type = type, .count = count, .values = values };
    return array;
}

uint64_t assay_plan_copies(const assay_plan *plan)
{
    return plan->scaling == ASSAY_WEAK ? (uint64_t)plan->team->count : 1;
}

assay_range assay_plan_divide(assay_plan *plan, uint64_t items, uint64_t grain)
{
    plan->items = items;
    plan->range = assay_range_part(items, grain, plan->team->rank, plan->team->count);
    return plan->range;
}

void assay_array_place(assay_array *array, uint64_t first, uint64_t count)
{
    array->portion = (assay_slice){ .count = count,
                                    .columns = array->columns,
                                    .rows = 1,
                                    .width = array->count,
                                    .stride = array->count,
                                    .to = first,
                                    .pitch = count };
}

void assay_array_place_block(assay_array *array, uint64_t from, assay_range rows,
                             assay_range columns, uint64_t whole_rows, uint64_t whole_columns)
{
    array->portion = (assay_slice){ .count = whole_rows * whole_columns,
                                    .columns = whole_columns,
                                    .rows = rows.count,
                                    .width = columns.count,
                                    .from = from,
                                    .stride = array->columns,
                                    .to = rows.first * whole_columns + columns.first,
                                    .pitch = whole_columns };
}

assay_slice assay_array_slice(const assay_array *array)
{
    assay_array whole = *array;

    if (array->portion.count)
        return array->portion;
    if (array->kept_columns) {
        assay_range rows = { 0, array->count / array->columns };

        assay_array_place_block(&whole, 0, rows, (assay_range){ 0, array->kept_columns },
                                rows.count, array->kept_columns);
    } else {
        assay_array_place(&whole, 0, array->count);
    }
    return whole.portion;
}

/*
 * A power of two, so that small differences between cards of one model change nothing. On a GPU it
 * is long enough for the start and end of a kernel to cost under 1%. Three such arrays always fit.
 */
static uint64_t streaming_bytes(const assay_info *device)
{
    bool gpu = device->kind == ASSAY_GPU;
    uint64_t bytes = gpu ? ASSAY_GI : 256 * ASSAY_MI;

    while (bytes < (gpu ? 16 : 8) * device->cache_bytes)
        bytes *= 2;
    while (bytes > ASSAY_MI &&
           bytes > assay_min(device->memory_bytes / 7, device->max_buffer_bytes / 2))
        bytes /= 2;
    return bytes;
}

uint64_t assay_plan_bytes(const assay_plan *plan, const unsigned mebibytes[4])
{
    return plan->size ? mebibytes[plan->size - 1] * ASSAY_MI : streaming_bytes(plan->sizer);
}

uint64_t assay_plan_length(assay_plan *plan, const unsigned mebibytes[4], assay_type type)
{
    uint64_t *length = plan->params;

    if (!*length)
        *length = assay_plan_bytes(plan, mebibytes) / assay_type_bytes(type);
    assay_plan_show(plan, "length", *length);
    return *length;
}

uint64_t assay_plan_sweep(assay_plan *plan, uint64_t min, uint64_t max, unsigned rounds)
{
    plan->steps = 1;
    while (min << (plan->steps - 1) < max)
        plan->steps++;
    return assay_min(min << plan->step / rounds, max);
}
