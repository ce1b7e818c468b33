/* Helpers for building compressed sparse rows (CSR), in linear time. */
#ifndef ASSAY_BENCH_INPUT_CSR_H
#define ASSAY_BENCH_INPUT_CSR_H

#include <stddef.h>

#include "bench/input/sparse.h"

/* Allocates as assay_new does, but in huge pages if it can, which speeds up scattered writes. */
void *assay_csr_array(uint64_t count, size_t size);

/* Sorts each row by column, adds up the entries that share one, and sets `entries`. */
void assay_csr_sort_and_merge(assay_sparse *sparse);

#endif
