/* The stencil's parameters and the layout of its grid, for all files of this directory. */
#pragma once

#include "bench/halo_exchange.h"

struct assay_stencil2d {
    uint64_t rows, cols; /* of the interior */
    uint64_t steps;
    double center, cardinal, diagonal;
    uint64_t halo;                     /* steps from one exchange to the next, and so its depth */
    uint64_t ranks_down, ranks_across; /* no option's: see assay_stencil2d_arrange */
};

/* A case's variant is its type, plus this if it is fused. */
enum {
    ASSAY_STENCIL2D_FUSED = 0x100
};

enum {
    ASSAY_STENCIL2D_OUTPUT,
    ASSAY_STENCIL2D_INPUT
};

/*
 * Returns the elements from one row to the next: the ring, the interior, the ring again, and zeros
 * up to a multiple of 128 bytes. Kernels treat those zeros as they do the ring, and copy them.
 */
static inline uint64_t assay_stencil2d_pitch(uint64_t cols)
{
    return (cols + 2 + 31) / 32 * 32;
}

/* How ranks divide the stencil's grid: each takes a block, with a halo of its neighbours' cells. */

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

/* Returns a rank's block. Ranks are numbered row by row; any left over get a block of zeros. */
assay_stencil2d_block assay_stencil2d_block_of(const struct assay_stencil2d *problem, int rank);

/*
 * How a rank of the stencil gets its halo. The cells that its neighbours will need after a round of
 * steps depend only on a strip along the edge. So the strips take those steps first, in small grids
 * of their own, and the messages travel while the kernel takes the whole block through the round.
 */

/* A strip is the block without its middle rows, or without its middle columns. */
typedef struct {
    uint64_t rows, cols; /* with the outermost; 0 if there is no neighbour that way */
    assay_buf *grids[2];
    assay_copy cut;  /* from the block to grids[0] */
    assay_copy pack; /* from either grid to the outbox */
} assay_stencil2d_strip;

typedef struct {
    assay_stencil2d_strip strips[2];
    assay_buf *outbox, *inbox;
    assay_copy unpack; /* from the inbox to the block's halo */
    assay_copier copier;
    assay_exchange exchange;
} assay_stencil2d_halo;

/* Prepares the exchange of a block that has neighbours. `halo` starts zeroed. */
int assay_stencil2d_halo_set_up(assay_stencil2d_halo *halo, assay_job *job,
                                const assay_stencil2d_block *block, assay_err *err);

/* The stencil's input, and the exact result for every cell, at the cost of a small grid. */
typedef struct assay_stencil2d_reference assay_stencil2d_reference;

/* Returns the peak memory use of assay_stencil2d_solve. */
uint64_t assay_stencil2d_reference_bytes(const struct assay_stencil2d *problem, assay_type type);

/* Computes the reference as one block, to free(). The type is ASSAY_F32 or ASSAY_F64. */
assay_stencil2d_reference *assay_stencil2d_solve(const struct assay_stencil2d *problem,
                                                 assay_type type);

/* Returns whether the last step left every cell as it was. */
bool assay_stencil2d_settled(const assay_stencil2d_reference *reference);

/* Writes elements of a block of ASSAY_STENCIL2D_INPUT or _OUTPUT, as the device holds it. */
void assay_stencil2d_cells(const assay_stencil2d_reference *reference, int array,
                           const assay_stencil2d_block *block, uint64_t first, size_t count,
                           void *cells);
