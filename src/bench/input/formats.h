/* The readers of Matrix Market and METIS files. One that fails may leave arrays to free. */
#ifndef ASSAY_BENCH_INPUT_FORMATS_H
#define ASSAY_BENCH_INPUT_FORMATS_H

#include "bench/input/sparse.h"
#include "bench/input/tokenizer.h"

/* Moves to the first word of a file, and returns whether it is Matrix Market's banner. */
bool assay_market_begins(assay_tokenizer *in);

/* Both readers expect the tokenizer at the file's first word. */
int assay_market_read(assay_tokenizer *in, bool as_graph, uint64_t room_bytes, assay_sparse *sparse,
                      assay_err *err);
int assay_metis_read(assay_tokenizer *in, uint64_t room_bytes, assay_sparse *graph, assay_err *err);

#endif
