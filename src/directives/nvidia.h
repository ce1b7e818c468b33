/* Identifies NVIDIA cards through their driver, since neither OpenACC nor OpenMP can. */
#ifndef ASSAY_DIRECTIVES_NVIDIA_H
#define ASSAY_DIRECTIVES_NVIDIA_H

#include "common/abi/backend.h"

/* Names the card with this CUDA ordinal. It makes no context, and is false if there is none. */
bool assay_nvidia_describe(uint32_t ordinal, assay_info *info);

/* Returns whether an address is in the memory of a card that has been described. */
bool assay_nvidia_holds(uint32_t ordinal, const void *address);

#endif
