/* Lays a sparse matrix out for the device, as kernels/level1/spmv_layout.h describes. */
#pragma once

#include "bench/bench.h"
#include "bench/level1/spmv/matrix.h"
#include "kernels/level1/spmv_layout.h"

/* The plan's arrays, in the order of the kernels' arguments. */
enum {
    SPMV_Y,
    SPMV_X,
    SPMV_COLUMNS,
    SPMV_VALUES,
    SPMV_FIRST_ROWS, /* the row of each slice's first slot */
    SPMV_JOINS       /* with room for one for each tile */
};

/* The `reference` of an spmv plan: one block, to free(). */
typedef struct {
    spmv_matrix matrix;
    uint32_t joins, long_joins;
    uint32_t *first_rows, *join_words;
    uint64_t starts[]; /* each row's first slot, and then the end of the last */
} assay_spmv_slots;

uint64_t assay_spmv_tiles(const spmv_matrix *matrix);
uint64_t assay_spmv_slots_bytes(const spmv_matrix *matrix);
assay_spmv_slots *assay_spmv_slots_make(const spmv_matrix *matrix);

/* These fill the arrays on the device. */
assay_fill_fn assay_spmv_columns, assay_spmv_values, assay_spmv_first_rows, assay_spmv_joins;

/* These write the entries in plain order, for dumps. */
assay_fill_fn assay_spmv_plain_rows, assay_spmv_plain_columns, assay_spmv_plain_values;
