#include "bench/level1/stencil2d/stencil2d.h"

enum {
    ROWS,
    COLUMNS
};

/* The eight neighbours. The messages to the first six come from the strip of rows. */
static const struct direction {
    int down, across;
} directions[] = { { -1, -1 }, { -1, 0 }, { -1, 1 }, { 1, -1 },
                   { 1, 0 },   { 1, 1 },  { 0, -1 }, { 0, 1 } };

typedef struct {
    assay_arena *arena;
    assay_stencil2d_halo *halo;
    const assay_stencil2d_block *block;
    uint64_t depth, cell_bytes;
} layout;

/* A cell of a grid. */
typedef struct {
    uint64_t row, col, pitch;
} corner;

static uint64_t pitch_of(uint64_t cols)
{
    return assay_stencil2d_pitch(cols - 2);
}

static void add(const layout *with, assay_copy *copy, corner to, corner from, uint64_t rows,
                uint64_t cols)
{
    uint64_t words = with->cell_bytes / sizeof(uint32_t);

    assay_copier_add(&with->halo->copier, copy,
                     (assay_rect){ (to.row * to.pitch + to.col) * words, to.pitch * words,
                                   (from.row * from.pitch + from.col) * words, from.pitch * words,
                                   cols * words, rows * cols * words });
}

/* Where the block's two ends meet in a strip, a round spoils as much as it does at a halo. */
static void add_cuts(const layout *with)
{
    const assay_stencil2d_span *down = &with->block->down, *across = &with->block->across;
    assay_stencil2d_strip *rows = &with->halo->strips[ROWS], *cols = &with->halo->strips[COLUMNS];
    uint64_t pitch = pitch_of(across->length);

    if (down->parts > 1) {
        *rows = (assay_stencil2d_strip){ .rows = down->head + down->tail, .cols = across->length };
        add(with, &rows->cut, (corner){ 0, 0, pitch }, (corner){ 0, 0, pitch }, down->head,
            across->length);
        add(with, &rows->cut, (corner){ down->head, 0, pitch },
            (corner){ down->length - down->tail, 0, pitch }, down->tail, across->length);
    }
    if (across->parts > 1) {
        uint64_t narrow = pitch_of(across->head + across->tail);

        *cols =
            (assay_stencil2d_strip){ .rows = down->length, .cols = across->head + across->tail };
        add(with, &cols->cut, (corner){ 0, 0, narrow }, (corner){ 0, 0, pitch }, down->length,
            across->head);
        add(with, &cols->cut, (corner){ 0, across->head, narrow },
            (corner){ 0, across->length - across->tail, pitch }, down->length, across->tail);
    }
}

static bool has_neighbour(const assay_stencil2d_span *span, int direction)
{
    return direction < 0 ? span->part > 0 : direction == 0 || span->part + 1 < span->parts;
}

/* The rank's own rows or columns that face this way, as its strip numbers them if it is cut so. */
static assay_range edge_of(const assay_stencil2d_span *span, int direction, uint64_t depth,
                           bool cut)
{
    uint64_t length = cut ? span->head + span->tail : span->length;

    if (direction > 0)
        return (assay_range){ length - 2 * depth, depth };
    return (assay_range){ span->before, direction ? depth : span->own };
}

static assay_range halo_of(const assay_stencil2d_span *span, int direction, uint64_t depth)
{
    if (direction == 0)
        return (assay_range){ span->before, span->own };
    return (assay_range){ direction < 0 ? 0 : span->length - depth, depth };
}

/* Adds the rectangles and messages of the outbox or the inbox, and returns its size in bytes. */
static uint64_t add_messages(const layout *with, bool sent)
{
    const assay_stencil2d_span *down = &with->block->down, *across = &with->block->across;
    assay_stencil2d_halo *halo = with->halo;
    uint64_t cells = 0, depth = with->depth;

    for (const struct direction *direction = directions;
         direction < directions + ASSAY_COUNT_OF(directions); direction++) {
        assay_stencil2d_strip *strip = &halo->strips[direction->down ? ROWS : COLUMNS];
        int rank = ((int)down->part + direction->down) * (int)across->parts + (int)across->part +
                   direction->across;
        assay_range rows = sent ? edge_of(down, direction->down, depth, true)
                                : halo_of(down, direction->down, depth);
        assay_range cols = sent ? edge_of(across, direction->across, depth, !direction->down)
                                : halo_of(across, direction->across, depth);
        corner in_box = { 0, cells, cols.count };
        corner in_grid = { rows.first, cols.first, pitch_of(sent ? strip->cols : across->length) };

        if (!has_neighbour(down, direction->down) || !has_neighbour(across, direction->across))
            continue;
        if (sent)
            add(with, &strip->pack, in_box, in_grid, rows.count, cols.count);
        else
            add(with, &halo->unpack, in_grid, in_box, rows.count, cols.count);
        assay_mailbox_add(with->arena, sent ? &halo->exchange.out : &halo->exchange.in,
                          (assay_exchange_message){ rank, cells * with->cell_bytes,
                                                    rows.count * cols.count * with->cell_bytes });
        cells += rows.count * cols.count;
    }
    return cells * with->cell_bytes;
}

int assay_stencil2d_halo_set_up(assay_stencil2d_halo *halo, assay_job *job,
                                const assay_stencil2d_block *block, assay_err *err)
{
    const struct assay_stencil2d *params = job->plan->params;
    layout with = { &job->plan->arena, halo, block, params->halo,
                    assay_type_bytes(job->plan->arrays[0].type) };

    add_cuts(&with);
    for (int i = 0; i < 4; i++) {
        assay_stencil2d_strip *strip = &halo->strips[i / 2];

        if (strip->rows &&
            assay_job_add_scratch(job, ASSAY_DEVICE,
                                  strip->rows * pitch_of(strip->cols) * with.cell_bytes, true,
                                  &strip->grids[i % 2], err))
            return -1;
    }
    if (assay_job_add_scratch(job, ASSAY_DEVICE, add_messages(&with, true), true, &halo->outbox,
                              err) ||
        assay_job_add_scratch(job, ASSAY_DEVICE, add_messages(&with, false), true, &halo->inbox,
                              err) ||
        assay_copier_set_up(&halo->copier, job, err))
        return -1;
    return assay_exchange_set_up(&halo->exchange, job, halo->outbox, halo->inbox, err);
}
