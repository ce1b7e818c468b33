#include "cuda/kernel.cuh"

#define WORDS uint32_t
#define WIDTH 1
#define COUNTING 0
#define ANY(condition) (condition)
#define ROTATE(x, bits) rotate_left(x, bits)
#define HIGH_PRODUCT __umulhi
#define TWO_PIPES (__CUDA_ARCH__ >= 700)

ASSAY_FUNCTION uint32_t rotate_left(uint32_t x, uint32_t bits)
{
    return x << bits | x >> (32 - bits);
}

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
