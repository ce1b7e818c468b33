#include <stdlib.h>

#include "common/util.h"
#include "launch/level1/stencil2d_halo.h"

/* A grid on its way through some steps. */
typedef struct {
    uint64_t rows, cols; /* with the outermost, which stay as they are */
    assay_buf *now;
    assay_buf *const *spares; /* two, which the passes take turns to write */
    uint64_t passes;          /* so far */
} sweep;

static assay_stencil2d_block block_of(const assay_job *job)
{
    return assay_stencil2d_block_of(job->plan->params, job->plan->team->rank);
}

static bool has_neighbours(const assay_job *job)
{
    assay_stencil2d_block block = block_of(job);

    return block.down.parts * block.across.parts > 1;
}

static uint64_t passes_of(const assay_job *job)
{
    const struct assay_stencil2d *params = job->plan->params;
    uint64_t round = has_neighbours(job) ? params->halo : params->steps;
    uint64_t most = job->tools[0].shape.steps;

    return params->steps / round * assay_divide_up(round, most) +
           assay_divide_up(params->steps % round, most);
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
    for (int slot = 0; bytes && slot < (int)assay_min(passes_of(job) - 1, 2); slot++) {
        if (assay_job_scratch(job, slot, bytes, ASSAY_POISON, err))
            return -1;
    }
    return 0;
}

static int set_up(assay_job *job, assay_err *err)
{
    assay_stencil2d_block block = block_of(job);

    if (!has_neighbours(job))
        return 0;
    job->state = assay_new(1, sizeof(assay_stencil2d_halo));
    return assay_stencil2d_halo_set_up(job->state, job, &block, err);
}

static void release(assay_job *job)
{
    assay_stencil2d_halo *halo = job->state;

    if (halo)
        assay_exchange_free(&halo->exchange);
    free(halo);
}

/* Tall tiles repeat the least work, but the groups should fill the device in whole waves. */
static uint64_t tile_height(const assay_shape *shape, uint64_t rows, uint64_t across)
{
    uint64_t waves;

    if (!shape->most_groups)
        return shape->rows;
    waves = assay_divide_up(across * assay_divide_up(rows, shape->rows), shape->most_groups);
    return assay_divide_up(rows, waves * shape->most_groups / across);
}

static assay_arg weight(const assay_plan *plan, double value)
{
    return plan->arrays[0].type == ASSAY_F32 ? ASSAY_ARG_F32((float)value) : ASSAY_ARG_F64(value);
}

/* The last pass writes `output`, if there is one. */
static int advance(const assay_job *job, sweep *grid, uint64_t left, assay_buf *output,
                   assay_err *err)
{
    const assay_plan *plan = job->plan;
    const struct assay_stencil2d *params = plan->params;
    const assay_loaded_kernel *tool = &job->tools[0];
    uint64_t pitch = assay_stencil2d_pitch(grid->cols - 2);
    uint64_t across = assay_divide_up(pitch, tool->shape.tile);
    uint64_t height = tile_height(&tool->shape, grid->rows, across);
    uint64_t groups = across * assay_divide_up(grid->rows, height);

    for (; left; grid->passes++) {
        uint64_t steps = assay_min(left, tool->shape.steps);
        assay_buf *from = grid->now;

        left -= steps;
        grid->now = left || !output ? grid->spares[grid->passes % 2] : output;
        if (job->backend->launch(
                tool->kernel, 0, groups,
                ASSAY_ARGS(ASSAY_BUF(grid->now), ASSAY_BUF(from),
                           ASSAY_ARG_U32((uint32_t)grid->rows - 2),
                           ASSAY_ARG_U32((uint32_t)grid->cols - 2), ASSAY_ARG_U32((uint32_t)pitch),
                           ASSAY_ARG_U32((uint32_t)across), ASSAY_ARG_U32((uint32_t)height),
                           ASSAY_ARG_U32((uint32_t)steps), weight(plan, params->center),
                           weight(plan, params->cardinal), weight(plan, params->diagonal)),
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

/* The input comes with its halo, and the output gets one, so that the check sees the last messages.
 */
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
    assay_stencil2d_block block = block_of(job);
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

const assay_launcher assay_stencil2d_launcher = {
    .load = load, .set_up = set_up, .enqueue = enqueue, .release = release
};
