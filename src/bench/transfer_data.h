/* The data sent over a bus or a network. Each sender has its own, so that a mix-up shows. */
#pragma once

#include "bench/bench.h"

/* Writes a sender's random bytes. None is ASSAY_POISON, so even a single missing one shows. */
void assay_payload(uint64_t sender, uint64_t first, size_t count, uint8_t *out);

/* These fill an array with the bytes of sender 0, and of sender 1. */
assay_fill_fn assay_payload_out, assay_payload_back;

/*
 * These fill an array with this rank's floats, and with their sums over the team. The floats are
 * whole and above 0, so a sum is exact in any order (for up to 30,000 ranks), and a missing term
 * shows.
 */
assay_fill_fn assay_payload_terms, assay_payload_sums;
