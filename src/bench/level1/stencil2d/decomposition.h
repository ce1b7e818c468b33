/* How ranks divide the stencil's grid: each takes a block, with a halo of its neighbours' cells. */
#pragma once

#include <stdbool.h>

#include "bench/level1/stencil2d/stencil2d.h"

/* A block's rows, or its columns. */
typedef struct {
    uint64_t part, parts;
    uint64_t first;              /* in the whole grid, where the ring is 0 */
    uint64_t before, own, after; /* on each side is the halo or, with no neighbour, the ring */
    uint64_t length;             /* the sum of those */
    /*
     * The first `head` and last `tail` decide what the neighbours need after a round of steps: the
     * halo, the edge, and as much again. They never overlap: in a short span the head is all of it.
     */
    uint64_t head, tail;
} assay_stencil2d_span;

typedef struct {
    assay_stencil2d_span down, across;
} assay_stencil2d_block;

/*
 * Sets how many ranks stand down the grid and across it, and returns their product. That is as many
 * as leave each block as deep as the halo that it must fill, and then the cuts are shortest. With
 * `weak`, the problem's size is that of one block, and the whole is as near a square as can be; it
 * takes all of the ranks or, failing that, gives 0.
 */
uint64_t assay_stencil2d_arrange(struct assay_stencil2d *problem, uint64_t ranks, bool weak);

/*
 * Returns a rank's block. Ranks are numbered row by row; any left over get one that is all zeros.
 */
assay_stencil2d_block assay_stencil2d_block_of(const struct assay_stencil2d *problem, int rank);
