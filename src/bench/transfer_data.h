/* What is sent over a bus or a network. Each sender has its own, so that a mix-up shows. */
#ifndef ASSAY_BENCH_TRANSFER_DATA_H
#define ASSAY_BENCH_TRANSFER_DATA_H

#include "bench/bench.h"

/* Random bytes. None is ASSAY_POISON, so even a single one that is left out shows. */
void assay_payload(uint64_t sender, uint64_t first, size_t count, uint8_t *out);

/* Those of senders 0 and 1, as an array's values. */
assay_fill_fn assay_payload_out, assay_payload_back;

/*
 * This rank's floats, and their sums over the team. They are whole and above 0, so a sum is exact
 * in any order (for up to 30,000 ranks), and lacks no term unseen.
 */
assay_fill_fn assay_payload_terms, assay_payload_sums;

#endif
