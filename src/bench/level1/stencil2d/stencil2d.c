#include <float.h>

#include "bench/level1/stencil2d/stencil2d.h"

#define FIELD(name) offsetof(struct assay_stencil2d, name)
#define MAX_WEIGHT 1e6

enum {
    GRIDS = 4 /* the input, the output, and two for the passes between */
};

static const assay_option options[] = {
    { ASSAY_SIZE_OPTION("rows", FIELD(rows), ASSAY_GI),
      .help = "rows of the grid, without its fixed outer ring; sizes 1 to 4 are 512, 1024, 2048 "
              "and 4096, as in SHOC, and auto makes the grid many times the device's cache" },
    { ASSAY_SIZE_OPTION("cols", FIELD(cols), ASSAY_GI), .help = "columns of the grid, likewise" },
    { ASSAY_SIZE_OPTION("steps", FIELD(steps), 1000000),
      .help = "times that every cell is updated; auto is 48, or 8 on a CPU where the size is "
              "auto too" },
    { ASSAY_SIZE_OPTION("halo", FIELD(halo), 1000000),
      .help = "under --cooperative, the steps that ranks take between exchanges, and so the depth "
              "of the cells that they exchange; auto is 1, or 8 for a fused case" },
    { "weight-center", 0, ASSAY_REAL, FIELD(center), "0.2", .min_real = -MAX_WEIGHT,
      .max_real = MAX_WEIGHT, .help = "weight of the cell itself" },
    { "weight-cardinal", 0, ASSAY_REAL, FIELD(cardinal), "0.15", .min_real = -MAX_WEIGHT,
      .max_real = MAX_WEIGHT,
      .help = "weight of each of the four cells that share a side with it" },
    { "weight-diagonal", 0, ASSAY_REAL, FIELD(diagonal), "0.05", .min_real = -MAX_WEIGHT,
      .max_real = MAX_WEIGHT, .help = "weight of each of the four that share only a corner" },
    { 0 }
};

static const assay_unit gigacells_per_s = { "Gcell/s", 1e9, false, "10^9 cell updates a second" };

static const assay_case cases[] = {
    { "fp32", "single precision (float), one pass over memory for each step", &gigacells_per_s,
      ASSAY_PEAK_MEMORY, ASSAY_F32, .headline = true },
    { "fp64", "the same in double precision (double)", &gigacells_per_s, ASSAY_PEAK_MEMORY,
      .variant = ASSAY_F64 },
    { "fp32-fused", "single precision, several steps in each pass over memory", &gigacells_per_s,
      .variant = ASSAY_F32 + ASSAY_STENCIL2D_FUSED },
    { "fp64-fused", "the same in double precision", &gigacells_per_s,
      .variant = ASSAY_F64 + ASSAY_STENCIL2D_FUSED },
    { 0 }
};

static assay_type type_of(const assay_plan *plan)
{
    return (assay_type)(plan->bcase->variant % ASSAY_STENCIL2D_FUSED);
}

static assay_stencil2d_block block_of(const assay_plan *plan)
{
    return assay_stencil2d_block_of(plan->params, plan->team->rank);
}

static void prepare(assay_plan *plan)
{
    plan->reference = assay_stencil2d_solve(plan->params, type_of(plan));
    if (assay_stencil2d_settled(plan->reference))
        plan->partial = "the last step changes no cell, so a step too few would not show";
}

static void cells_of(const assay_plan *plan, int array, uint64_t first, size_t count, void *out)
{
    assay_stencil2d_block block = block_of(plan);

    assay_stencil2d_cells(plan->reference, array, &block, first, count, out);
}

ASSAY_BIND_FILL(input_values, cells_of, ASSAY_STENCIL2D_INPUT)
ASSAY_BIND_FILL(output_values, cells_of, ASSAY_STENCIL2D_OUTPUT)

/*
 * A power of two. On a GPU both types get the same grid, where the memory allows. A CPU gets the
 * least that keeps the grid read and the grid written out of its cache, as it is slower by far.
 */
static uint64_t automatic_cells(const assay_plan *plan)
{
    const assay_info *device = plan->sizer;
    uint64_t cell_bytes = assay_type_bytes(type_of(plan)), bytes = assay_plan_bytes(plan, NULL);

    bytes = device->kind == ASSAY_GPU ? bytes / sizeof(float) * cell_bytes : bytes / 2;
    while (bytes > ASSAY_MI &&
           bytes > assay_min(device->memory_bytes / (GRIDS + 3), device->max_buffer_bytes / 2))
        bytes /= 2;
    return bytes / cell_bytes;
}

static void settle_sizes(assay_plan *plan)
{
    struct assay_stencil2d *params = plan->params;
    uint64_t side = plan->size ? UINT64_C(256) << plan->size : 1;
    uint64_t cells = plan->size ? side * side : automatic_cells(plan);
    bool long_for_a_cpu =
        plan->sizer->kind == ASSAY_CPU && !plan->size && !(params->rows && params->cols);

    while (side * side < cells)
        side *= 2;
    if (!params->rows)
        params->rows = cells / side;
    if (!params->cols)
        params->cols = side;
    if (!params->steps)
        params->steps = long_for_a_cpu ? 8 : 48;
    if (!params->halo)
        params->halo = plan->bcase->variant >= ASSAY_STENCIL2D_FUSED ? 8 : 1;
    params->halo = assay_min(params->halo, params->steps);
}

/* No input is above 1 in size, and no step multiplies the largest cell by more than `growth`. */
static int check_overflow(const assay_plan *plan, assay_err *err)
{
    const struct assay_stencil2d *params = plan->params;
    bool single = type_of(plan) == ASSAY_F32;
    double growth = fabs(params->center) + 4 * fabs(params->cardinal) + 4 * fabs(params->diagonal);
    double rounding = 4 * (single ? (double)FLT_EPSILON : DBL_EPSILON);
    double room =
        log((single ? (double)FLT_MAX : DBL_MAX) / 2); /* two cells are added unweighted */
    double per_step = log(growth * (1 + rounding));

    if ((double)params->steps * per_step <= room)
        return 0;
    return assay_fail(err,
                      "a step with these weights can multiply a cell by %.9g, so %s could overflow "
                      "in %" PRIu64 " steps; give --steps %.0f or fewer, or smaller weights",
                      growth, single ? "a float" : "a double", params->steps,
                      floor(room / per_step));
}

/* With weak scaling, `rows` and `cols` then become those of the whole grid. */
static int arrange_ranks(assay_plan *plan, assay_err *err)
{
    struct assay_stencil2d *params = plan->params;
    bool weak = plan->scaling == ASSAY_WEAK;
    uint64_t ranks = (uint64_t)plan->team->count;
    uint64_t used = assay_stencil2d_arrange(params, ranks, weak);

    if (!used)
        return assay_fail(err,
                          "a rank's %" PRIu64 " rows of %" PRIu64
                          " columns cannot fill a halo of %" PRIu64
                          "; lower --halo, or give more --rows or --cols",
                          params->rows, params->cols, params->halo);
    if (params->rows * params->cols * params->steps > INT64_MAX / assay_plan_copies(plan))
        return assay_fail(
            err,
            "%" PRIu64
            " ranks would update more than 2^63 cells; give fewer --steps, --rows or --cols",
            ranks);
    if (used < ranks)
        plan->note = "some ranks were idle, since a block must be as deep as the halo";
    if (weak) {
        params->rows *= params->ranks_down;
        params->cols *= params->ranks_across;
    }
    if (plan->scaling) {
        assay_plan_show(plan, "halo", params->halo);
        assay_plan_show_text(
            plan, "blocks",
            assay_internf("%" PRIu64 "x%" PRIu64, params->ranks_down, params->ranks_across));
    }
    return 0;
}

/* The rows or columns of the whole grid that a rank dumps: its own, and the ring beside them. */
static assay_range dumped(const assay_stencil2d_span *span)
{
    uint64_t before = span->part > 0 ? span->before : 0;
    uint64_t after = span->part + 1 < span->parts ? span->after : 0;

    return (assay_range){ span->first + before, span->length - before - after };
}

static void add_grid(assay_plan *plan, const char *name, assay_role role, assay_fill_fn *values)
{
    const struct assay_stencil2d *params = plan->params;
    assay_stencil2d_block block = block_of(plan);
    assay_range rows = dumped(&block.down), cols = dumped(&block.across);
    uint64_t pitch = assay_stencil2d_pitch(block.across.length - 2);
    assay_array *grid =
        assay_plan_array(plan, name, role, type_of(plan), block.down.length * pitch, values);

    grid->columns = pitch;
    if (plan->team->count == 1)
        grid->kept_columns = cols.count;
    else
        assay_array_place_block(
            grid, (rows.first - block.down.first) * pitch + cols.first - block.across.first, rows,
            cols, params->rows + 2, params->cols + 2);
}

/* For each of the two strips, two grids; and messages out and in, which are no larger. */
static uint64_t strip_bytes(const assay_plan *plan)
{
    assay_stencil2d_block block = block_of(plan);
    uint64_t rows = block.down.head + block.down.tail, cols = block.across.head + block.across.tail;
    uint64_t cells = rows * assay_stencil2d_pitch(block.across.length - 2) +
                     (cols ? block.down.length * assay_stencil2d_pitch(cols - 2) : 0);

    return 4 * cells * assay_type_bytes(type_of(plan));
}

static int make_plan(assay_plan *plan, assay_err *err)
{
    const struct assay_stencil2d *params = plan->params;
    uint64_t grid_bytes;

    settle_sizes(plan);
    assay_plan_show(plan, "rows", params->rows);
    assay_plan_show(plan, "cols", params->cols);
    assay_plan_show(plan, "steps", params->steps);
    assay_plan_show_real(plan, "weight-center", params->center);
    assay_plan_show_real(plan, "weight-cardinal", params->cardinal);
    assay_plan_show_real(plan, "weight-diagonal", params->diagonal);
    /* With the limit on steps, this keeps the work inside 63 bits. */
    if (params->rows * params->cols > 1024 * ASSAY_GI)
        return assay_fail(err,
                          "%" PRIu64 " rows of %" PRIu64 " columns are above the limit of 1Ti "
                          "cells; give fewer --rows or --cols",
                          params->rows, params->cols);
    if (check_overflow(plan, err) || arrange_ranks(plan, err))
        return -1;

    add_grid(plan, "output", ASSAY_OUTPUT, output_values);
    add_grid(plan, "input", ASSAY_INPUT, input_values);
    grid_bytes = assay_array_bytes(&plan->arrays[0]);
    plan->extra_bytes = assay_min(params->steps - 1, GRIDS - 2) * grid_bytes + strip_bytes(plan);
    plan->host_bytes = assay_stencil2d_reference_bytes(params, type_of(plan));
    plan->items = params->rows;
    plan->range.count = block_of(plan).down.own;
    plan->work = params->rows * params->cols * params->steps;
    plan->peak_scale = 1.0 / (double)(2 * assay_type_bytes(type_of(plan)));
    if (plan->bcase->variant < ASSAY_STENCIL2D_FUSED) {
        plan->flops_each = 9; /* six operations, of which three are multiply-adds */
        plan->bytes_each = 1 / plan->peak_scale;
    }
    plan->untuned = params->rows < 4 * ASSAY_KI || params->cols < 4 * ASSAY_KI;
    plan->footprint = 2 * grid_bytes;
    /* Each step reads what the last one wrote, so no flush could keep a small grid uncached. */
    plan->wants_cache = params->steps > 1 && plan->footprint < 4 * plan->device->cache_bytes;
    return 0;
}

/* The launcher. */

enum {
    TILED,
    DEEP /* only some devices have this kernel, which takes more steps in a pass */
};

/* A deep group sweeps some rows before and after its share, so that must be this many at least. */
#define MIN_DEEP_SHARE 128

/* A grid on its way through some steps. */
typedef struct {
    uint64_t rows, cols; /* with the outermost, which stay as they are */
    assay_buf *now;
    assay_buf *const *spares; /* two, which the passes take turns to write */
    uint64_t passes;          /* so far */
} sweep;

static bool has_neighbours(const assay_job *job)
{
    assay_stencil2d_block block = block_of(job->plan);

    return block.down.parts * block.across.parts > 1;
}

/* Returns the passes of the tiled kernel. The deep one needs no more. */
static uint64_t passes_of(const assay_job *job)
{
    const struct assay_stencil2d *params = job->plan->params;
    uint64_t round = has_neighbours(job) ? params->halo : params->steps;
    uint64_t max = job->kernels[TILED].shape.steps;

    return params->steps / round * assay_divide_up(round, max) +
           assay_divide_up(params->steps % round, max);
}

/*
 * The passes between the first and the last alternate between two grids of their own. That keeps
 * the input for the next execution, and the output poisoned until the last pass.
 */
static int load(assay_job *job, assay_err *err)
{
    uint64_t bytes = assay_array_bytes(&job->plan->arrays[ASSAY_STENCIL2D_OUTPUT]);

    if (assay_job_load_own(job, err))
        return -1;
    if (job->plan->bcase->variant >= ASSAY_STENCIL2D_FUSED &&
        assay_job_find_own(job, "_deep", &job->kernels[DEEP], err) &&
        err->kind != ASSAY_ERR_UNSUPPORTED)
        return -1;
    for (int slot = 0; bytes && slot < (int)assay_min(passes_of(job) - 1, 2); slot++) {
        if (assay_job_scratch(job, slot, bytes, ASSAY_POISON, err))
            return -1;
    }
    return 0;
}

static int set_up(assay_job *job, assay_err *err)
{
    assay_stencil2d_block block = block_of(job->plan);

    if (!has_neighbours(job))
        return 0;
    job->state = assay_arena_new(&job->plan->arena, 1, sizeof(assay_stencil2d_halo));
    return assay_stencil2d_halo_set_up(job->state, job, &block, err);
}

/* Tall tiles repeat the least work, but the groups should fill the device in whole waves. */
static uint64_t tile_height(const assay_shape *shape, uint64_t rows, uint64_t across)
{
    uint64_t waves;

    if (!shape->max_groups)
        return shape->rows;
    waves = assay_divide_up(across * assay_divide_up(rows, shape->rows), shape->max_groups);
    return assay_divide_up(rows, waves * shape->max_groups / across);
}

/* One pass over a grid. */
typedef struct {
    const assay_loaded_kernel *loaded;
    uint64_t across, height, groups, steps;
} pass;

static pass next_pass(const assay_job *job, uint64_t rows, uint64_t pitch, uint64_t steps_left)
{
    const assay_shape *deep = &job->kernels[DEEP].shape, *tiled = &job->kernels[TILED].shape;
    uint64_t across, height;

    if (job->kernels[DEEP].kernel && steps_left >= deep->steps) {
        across = assay_divide_up(pitch, deep->tile);
        if (across * rows >= MIN_DEEP_SHARE * (uint64_t)deep->max_groups)
            return (pass){ &job->kernels[DEEP], across, 0, deep->max_groups, deep->steps };
    }
    across = assay_divide_up(pitch, tiled->tile);
    height = tile_height(tiled, rows, across);
    return (pass){ &job->kernels[TILED], across, height, across * assay_divide_up(rows, height),
                   assay_min(steps_left, tiled->steps) };
}

/* The last pass writes `output`, if there is one. */
static int advance(const assay_job *job, sweep *grid, uint64_t left, assay_buf *output,
                   assay_err *err)
{
    const assay_plan *plan = job->plan;
    const struct assay_stencil2d *params = plan->params;
    assay_type type = plan->arrays[0].type;
    uint64_t pitch = assay_stencil2d_pitch(grid->cols - 2);

    for (; left; grid->passes++) {
        pass next = next_pass(job, grid->rows, pitch, left);
        assay_buf *from = grid->now;

        left -= next.steps;
        grid->now = left || !output ? grid->spares[grid->passes % 2] : output;
        if (job->backend->launch(
                next.loaded->kernel, 0, next.groups,
                ASSAY_ARGS(
                    ASSAY_BUF(grid->now), ASSAY_BUF(from), ASSAY_ARG_U32((uint32_t)grid->rows - 2),
                    ASSAY_ARG_U32((uint32_t)grid->cols - 2), ASSAY_ARG_U32((uint32_t)pitch),
                    ASSAY_ARG_U32((uint32_t)next.across), ASSAY_ARG_U32((uint32_t)next.height),
                    ASSAY_ARG_U32((uint32_t)next.steps), assay_real_arg(type, params->center),
                    assay_real_arg(type, params->cardinal), assay_real_arg(type, params->diagonal)),
                err))
            return -1;
    }
    return 0;
}

/* Leaves in the outbox what the block's edges will be after these steps. */
static int foresee_edges(const assay_job *job, assay_buf *block, uint64_t steps, assay_err *err)
{
    const assay_stencil2d_halo *halo = job->state;

    for (const assay_stencil2d_strip *strip = halo->strips; strip < halo->strips + 2; strip++) {
        sweep grid = { strip->rows, strip->cols, strip->grids[0], strip->grids, .passes = 1 };

        if (strip->rows &&
            (assay_copier_run(&halo->copier, job, strip->cut, grid.now, block, err) ||
             advance(job, &grid, steps, NULL, err) ||
             assay_copier_run(&halo->copier, job, strip->pack, halo->outbox, grid.now, err)))
            return -1;
    }
    return 0;
}

/* The input comes with its halo, and the output gets one, so the check sees the last messages. */
static int advance_in_rounds(const assay_job *job, sweep *grid, assay_buf *output, assay_err *err)
{
    const struct assay_stencil2d *params = job->plan->params;
    assay_stencil2d_halo *halo = job->state;

    for (uint64_t left = params->steps; left;) {
        uint64_t steps = assay_min(left, params->halo);

        left -= steps;
        if (foresee_edges(job, grid->now, steps, err) ||
            assay_exchange_start(&halo->exchange, err) ||
            advance(job, grid, steps, left ? NULL : output, err) ||
            assay_exchange_finish(&halo->exchange, err) ||
            assay_copier_run(&halo->copier, job, halo->unpack, grid->now, halo->inbox, err))
            return -1;
    }
    return assay_exchange_account(&halo->exchange, err);
}

static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    const struct assay_stencil2d *params = job->plan->params;
    assay_stencil2d_block block = block_of(job->plan);
    assay_buf *spares[] = { job->scratch[0].buf, job->scratch[1].buf };
    assay_buf *output = job->arrays[ASSAY_STENCIL2D_OUTPUT];
    sweep grid = { block.down.length, block.across.length, job->arrays[ASSAY_STENCIL2D_INPUT],
                   .spares = spares };

    if (!range.count)
        return 0;
    if (job->state)
        return advance_in_rounds(job, &grid, output, err);
    return advance(job, &grid, params->steps, output, err);
}

const assay_bench assay_stencil2d_bench = {
    .name = "stencil2d",
    .level = 1,
    .summary = "smooths a grid with a nine-point stencil",
    .about = "In each step, every cell of a grid becomes a weighted sum of itself and its eight "
             "neighbours, as in a simulation of heat flow. The outer ring of cells stays fixed. "
             "The plain cases read and write the whole grid for each step, and so run at the speed "
             "of the memory. The fused cases take each part of the grid through several steps "
             "while it is on the chip, and get the same answer sooner.",
    .work_help = "Rows times columns times steps. SHOC counts 11 flops for a cell update, so "
                 "multiply by 11 for its GFLOP/s. Cells that a fused case computes twice count "
                 "once.",
    .check_help = "Every cell must equal the host's result bit for bit: the order of the "
                  "operations is fixed. Only the last pass writes the output, which starts as NaN, "
                  "so a cell that it misses shows however smooth the grid has become.",
    .untimed_help = "Copying the grid to the device and back, which SHOC's figure includes.",
    ASSAY_BENCH_MEMBERS(struct assay_stencil2d),
    .mpi_mode = ASSAY_CAN_DIVIDE,
    .prepare = prepare,
    .launcher = { .load = load, .set_up = set_up, .enqueue = enqueue },
};
