/* What the device layer calls: NVIDIA's driver, a kernel of its own, and the runtime. */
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

/* The calls that differ between the runtimes of OpenACC and OpenMP. */

#define ASSAY_RUNTIME_HOST UINT32_MAX /* as a device's number */

#ifdef _OPENACC
#define ASSAY_RUNTIME_BACKEND "openacc"
#define ASSAY_RUNTIME_MODEL "OpenACC"
#define ASSAY_RUNTIME_DATE _OPENACC
#else
#define ASSAY_RUNTIME_BACKEND "openmp-target"
#define ASSAY_RUNTIME_MODEL "OpenMP"
#define ASSAY_RUNTIME_DATE _OPENMP

/* The largest number of teams to ask GCC for; each is one warp. */
extern int assay_runtime_max_teams;
#pragma omp declare target(assay_runtime_max_teams)
#endif

/* Counts the GPUs. It starts the driver, but makes no context; a missing or broken one gives 0. */
uint32_t assay_runtime_gpus(void);

/* Returns how many threads a kernel gets on the host; 0 if the runtime does not say. */
uint32_t assay_runtime_host_threads(void);

/* Chooses the device for all that follows, and asks a kernel there whether it is on the host. */
bool assay_runtime_select(uint32_t device, uint32_t units);

/* These allocate, free and copy a GPU's memory. */
void *assay_runtime_alloc(size_t bytes);
void assay_runtime_free(void *address);
bool assay_runtime_copy(void *to, void *from, size_t bytes, bool to_device);
