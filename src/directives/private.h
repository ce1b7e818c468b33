/* What the device layer calls, beside the runtime. */
#pragma once

#include "common/abi/backend.h"

/*
 * Describes the card with this CUDA ordinal through its driver, since neither OpenACC nor OpenMP
 * can. It makes no context, and returns false if there is no such card.
 */
bool assay_nvidia_describe(uint32_t ordinal, assay_info *info);

/* Returns whether an address is in the memory of a card that has been described. */
bool assay_nvidia_holds(uint32_t ordinal, const void *address);

/* fill.c has the one kernel that the device layer runs for itself. */
void assay_fill_words(uint64_t *words, uint64_t word, uint64_t count);
