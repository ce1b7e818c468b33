/* The stencil's input, and the exact result for every cell, at the cost of a small grid. */
#pragma once

#include <stdbool.h>

#include "bench/check.h"
#include "bench/level1/stencil2d/decomposition.h"

typedef struct assay_stencil2d_reference assay_stencil2d_reference;

/* Returns the peak memory use of assay_stencil2d_solve. */
uint64_t assay_stencil2d_reference_bytes(const struct assay_stencil2d *problem, assay_type type);

/* Computes the reference as one block, to free(). The type is ASSAY_F32 or ASSAY_F64. */
assay_stencil2d_reference *assay_stencil2d_solve(const struct assay_stencil2d *problem,
                                                 assay_type type);

/* Returns whether the last step left every cell as it was. */
bool assay_stencil2d_settled(const assay_stencil2d_reference *reference);

/* These write elements [first, first + count) of a block of the grid, as the device holds it. */
void assay_stencil2d_input(const assay_stencil2d_reference *reference,
                           const assay_stencil2d_block *block, uint64_t first, size_t count,
                           void *out);
void assay_stencil2d_output(const assay_stencil2d_reference *reference,
                            const assay_stencil2d_block *block, uint64_t first, size_t count,
                            void *out);
