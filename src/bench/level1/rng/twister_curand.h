/* MT19937 in cuRAND's ordering: an engine's plan, prepare and words. A group fills each stream. */
#pragma once

#include "bench/level1/rng/engine.h"
#include "bench/level1/rng/twister.h"

void assay_curand_mt19937_plan(assay_plan *plan, assay_rng *rng);
void assay_curand_mt19937_prepare(assay_plan *plan);
void assay_curand_mt19937_words(const assay_plan *plan, uint64_t first, size_t count, void *out);
