#include "cuda/kernel.cuh"

/*
 * Long runs suit the memory, so an SM has one group, with large tiles. These fill a
 * group's shared memory: 48 KiB before Volta, and at least 64 KiB since.
 */
#if __CUDA_ARCH__ < 700
#define ITEMS 16
#else
#define ITEMS 24
#endif
#define GROUP 512
#define COUNT_ITEMS 8
#include "kernels/level1/sort_offsets.h"
#include "kernels/level1/sort_scatter.h"

ASSAY_KERNEL(sort_count, GROUP, 0, COUNT_ITEMS *GROUP)
(uint32_t *counts, const uint32_t *keys, uint32_t length, uint32_t shift, uint32_t part)
{
    __shared__ uint32_t own[SORT_DIGITS];

    sort_count_part(counts, keys, length, shift, part, own);
}

ASSAY_KERNEL(sort_add, GROUP, 0, 1)(uint32_t *totals, uint32_t *counts, uint32_t part_count)
{
    __shared__ uint32_t scratch[GROUP_SCAN_SCRATCH];

    sort_add_parts(totals, counts, part_count, scratch);
}

extern __shared__ sort_memory memory[];
static_assert(sizeof *memory <= (ITEMS == 16 ? 48 : 64) * 1024, "some cards have no more");

ASSAY_KERNEL_DYN_SHARED(sort_keys, GROUP, 1, SORT_TILE, sizeof *memory)(SORT_PARAMETERS)
{
    sort_move_span(false, memory, SORT_ARGUMENTS);
}

ASSAY_KERNEL_DYN_SHARED(sort_pairs, GROUP, 1, SORT_TILE, sizeof *memory)(SORT_PARAMETERS)
{
    sort_move_span(true, memory, SORT_ARGUMENTS);
}

/* The data centre's cards since Hopper have what these need. Bulk copies came with CUDA 12. */
#if ASSAY_NVIDIA >= 90 && ASSAY_NVIDIA < 110 && __CUDACC_VER_MAJOR__ >= 12
#include "cuda/level1/sort_bulk.cuh"
#endif
