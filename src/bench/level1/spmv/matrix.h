/* The matrix and the vector of a product, generated or the user's, entry by entry. */
#pragma once

#include "bench/input/sparse.h"
#include "bench/level1/spmv/sparsity_patterns.h"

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

static inline spmv_entry spmv_entry_of(const spmv_matrix *a, uint64_t row, uint64_t k,
                                       uint64_t length)
{
    if (a->file)
        return (spmv_entry){ a->file->columns[a->file->starts[row] + k],
                             a->file->values[a->file->starts[row] + k] };
    return (spmv_entry){ spmv_column(a->pattern, a->rows, row, k, length),
                         assay_random_nonzero(1, spmv_draw(row, k), SPMV_MAX_VALUE) };
}

static inline double spmv_x(uint64_t column)
{
    return assay_random_nonzero(0, column, SPMV_MAX_X);
}
