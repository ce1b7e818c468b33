/* Lays a sparse matrix out for the device, as kernels/level1/spmv_layout.h describes. */
#pragma once

#include "bench/bench.h"
#include "bench/level1/spmv/sparsity_patterns.h"
#include "kernels/level1/spmv_layout.h"

/* The matrix and the vector of a product, generated or the user's, entry by entry. */

/*
 * The largest generated entry and element of x. Both kinds are whole and never 0. In the longest
 * row 2^24 is ten standard deviations of the sum.
 */
enum {
    SPMV_MAX_VALUE = 15,
    SPMV_MAX_X = 63
};

typedef struct {
    uint64_t rows, cols, entries, empty_rows;
    const assay_sparse *file; /* NULL if it is generated */
    spmv_pattern pattern;
} spmv_matrix;

typedef struct {
    uint32_t column;
    double value;
} spmv_entry;

static inline uint64_t spmv_length_of(const spmv_matrix *a, uint64_t row)
{
    return a->file ? a->file->starts[row + 1] - a->file->starts[row]
                   : spmv_row_length(a->pattern, a->rows, row);
}

static inline int32_t spmv_generated_value(uint64_t row, uint64_t k)
{
    return assay_random_nonzero(1, spmv_draw(row, k), SPMV_MAX_VALUE);
}

static inline spmv_entry spmv_entry_of(const spmv_matrix *a, uint64_t row, uint64_t k,
                                       uint64_t length)
{
    if (a->file)
        return (spmv_entry){ a->file->columns[a->file->starts[row] + k],
                             a->file->values[a->file->starts[row] + k] };
    return (spmv_entry){ spmv_column(a->pattern, a->rows, row, k, length),
                         spmv_generated_value(row, k) };
}

static inline int32_t spmv_x(uint64_t column)
{
    return assay_random_nonzero(0, column, SPMV_MAX_X);
}

/* The plan's arrays, in the order of the kernels' arguments. */
enum {
    SPMV_Y,
    SPMV_X,
    SPMV_COLUMNS,
    SPMV_VALUES,
    SPMV_FIRST_ROWS, /* the row of each slice's first slot */
    SPMV_JOINS,      /* with room for one for each tile */
    SPMV_ROWS        /* only for dumps */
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

/* Writes elements of SPMV_COLUMNS or SPMV_VALUES, interleaved as the device holds them. */
void assay_spmv_interleave(const assay_plan *plan, int part, uint64_t first, size_t count,
                           void *out);

/* Writes the entries' SPMV_ROWS, SPMV_COLUMNS or SPMV_VALUES in plain order, for dumps. */
void assay_spmv_list_plainly(const assay_plan *plan, int part, uint64_t first, size_t count,
                             void *out);
