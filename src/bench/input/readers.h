/* The readers of Matrix Market and METIS files, and their helpers for compressed sparse rows. */
#pragma once

#include <stddef.h>

#include "bench/input/sparse.h"
#include "bench/input/tokenizer.h"

/* Moves to the first word of a file, and returns whether it is Matrix Market's banner. */
bool assay_market_begins(assay_tokenizer *in);

/* Both readers start at the file's first word. One that fails may leave arrays to free. */
int assay_market_read(assay_tokenizer *in, bool as_graph, uint64_t room_bytes, assay_sparse *sparse,
                      assay_err *err);
int assay_metis_read(assay_tokenizer *in, uint64_t room_bytes, assay_sparse *graph, assay_err *err);

/* Allocates as assay_new does, but in huge pages if it can, which speeds up scattered writes. */
void *assay_csr_array(uint64_t count, size_t size);

/* Sorts each row by column, adds up the entries that share one, and sets `entries`. */
void assay_csr_sort_and_merge(assay_sparse *sparse);
