/* What the OpenMP device layer offers its kernels: the cache's size, and work stealing. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The instruction sets for which kernels are compiled, as values of ASSAY_VARIANT. */
#define ASSAY_PLAIN 0       /* whatever the compiler assumes of every processor */
#define ASSAY_AVX2 1        /* with FMA */
#define ASSAY_AVX512 2      /* F, DQ, BW and VL */
#define ASSAY_AVX512_FP16 3 /* only flops/fp16 needs it */

/* Returns the total size of the last-level caches of the cores in use; 0 if unknown. */
uint64_t assay_openmp_cache_bytes(void);

/* One thread's progress through items that `threads` threads share, once in a launch. */
typedef struct {
    uint64_t me, threads, items;
    uint64_t tile;       /* chunks start at multiples of this */
    uint64_t first, end; /* the chunk in hand */
    uint64_t runs_done;
} assay_chunk;

/* Takes the next chunk: from the thread's own run while that lasts, then from the others'. */
bool assay_openmp_next_chunk(assay_chunk *chunk);
