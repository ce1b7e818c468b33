/* Judges a GPU by its error counters and Xid events, whatever its speed. */
#pragma once

#include "results/record.h"

typedef struct {
    assay_texts faults;   /* each fails the GPU */
    assay_texts warnings; /* events that need not be the GPU's fault, nor assay's */
} assay_gpu_faults;

/*
 * Returns all that is wrong with a GPU, from its state at the start of the run and its latest.
 * `shared` says that other programs may be using it.
 */
assay_gpu_faults assay_find_gpu_faults(assay_arena *arena, const assay_card_state *first,
                                       const assay_card_state *latest, bool shared);
