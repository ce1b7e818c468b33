#include "bench/level1/stencil2d/stencil2d.h"

static uint64_t max_parts(uint64_t interior, uint64_t halo, uint64_t ranks, bool weak)
{
    if (interior < halo)
        return 1;
    return weak ? ranks : assay_min(interior / halo, ranks);
}

/* Of two arrangements that are as good, the one with more rows of ranks: rows are contiguous. */
uint64_t assay_stencil2d_arrange(struct assay_stencil2d *problem, uint64_t ranks, bool weak)
{
    uint64_t max_across = max_parts(problem->cols, problem->halo, ranks, weak);
    uint64_t max_used = 0, shortest = 0;

    for (uint64_t down = max_parts(problem->rows, problem->halo, ranks, weak); down; down--) {
        uint64_t across = assay_min(ranks / down, max_across), used = down * across;
        uint64_t cuts = weak ? down * problem->rows + across * problem->cols
                             : down * problem->cols + across * problem->rows;

        if (used > max_used || (used == max_used && cuts < shortest)) {
            problem->ranks_down = down;
            problem->ranks_across = across;
            max_used = used;
            shortest = cuts;
        }
    }
    return weak && max_used < ranks ? 0 : max_used;
}

static assay_stencil2d_span span_of(uint64_t interior, uint64_t part, uint64_t parts, uint64_t halo)
{
    assay_range own = assay_range_part(interior, 1, (int)part, (int)parts);
    bool first = part == 0, last = part + 1 == parts;
    assay_stencil2d_span span = { .part = part,
                                  .parts = parts,
                                  .before = first ? 1 : halo,
                                  .own = own.count,
                                  .after = last ? 1 : halo,
                                  .head = first ? 0 : 3 * halo,
                                  .tail = last ? 0 : 3 * halo };

    span.first = 1 + own.first - span.before;
    span.length = span.before + span.own + span.after;
    if (span.head + span.tail >= span.length) {
        span.head = span.length;
        span.tail = 0;
    }
    return span;
}

assay_stencil2d_block assay_stencil2d_block_of(const struct assay_stencil2d *problem, int rank)
{
    uint64_t down = problem->ranks_down, across = problem->ranks_across, index = (uint64_t)rank;

    if (index >= down * across)
        return (assay_stencil2d_block){ 0 };
    return (assay_stencil2d_block){ span_of(problem->rows, index / across, down, problem->halo),
                                    span_of(problem->cols, index % across, across, problem->halo) };
}
