/*
 * How a rank of the stencil gets its halo. The cells that its neighbours will need after a round of
 * steps depend only on a strip along the edge. So the strips take those steps first, in small grids
 * of their own, and the messages travel while the kernel takes the whole block through the round.
 */
#pragma once

#include "bench/copy2d.h"
#include "bench/halo_exchange.h"
#include "bench/level1/stencil2d/decomposition.h"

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
