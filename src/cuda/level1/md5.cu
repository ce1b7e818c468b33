#include "cuda/kernel.cuh"

#include "kernels/level1/md5.h"

enum {
    GROUP = 128
};

ASSAY_KERNEL(md5_search, GROUP, 0, MD5_SEGMENT)
(uint32_t *sums, uint32_t *found, const uint32_t *wanted, uint32_t runs, uint32_t key_bytes,
 uint32_t base, uint32_t one)
{
    uint32_t sum = group_sum<GROUP>(
        md5_search_part(found, wanted, runs, key_bytes, base, one, blockIdx.x, threadIdx.x, GROUP));

    if (threadIdx.x == 0)
        sums[blockIdx.x] = sum;
}
