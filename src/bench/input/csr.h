/* Making compressed rows, in linear time. */
#ifndef ASSAY_BENCH_INPUT_CSR_H
#define ASSAY_BENCH_INPUT_CSR_H

#include <stddef.h>

#include "bench/input/sparse.h"

/* As assay_new, but in huge pages where it can be, which makes scattered writes much faster. */
void *assay_rows_array(uint64_t count, size_t size);

/* Sorts each row by column, adds up the entries that share one, and sets `entries`. */
void assay_rows_tidy(assay_sparse *sparse);

#endif
