#include "openmp/kernel.h"

ASSAY_KERNEL(vecadd_fp32, 1, 1, CHUNK_TILE, (float *, c), (const float *, a), (const float *, b),
             (uint64_t, length))
{
    FOR_EACH_CHUNK (chunk, my, length) {
        uint64_t i = chunk.first, end = chunk.end;

        for (; i + LANES_32 <= end; i += LANES_32)
            store_streaming(c + i, (vu32)(*(const vf32 *)(a + i) + *(const vf32 *)(b + i)));
        for (; i < end; i++)
            c[i] = a[i] + b[i];
    }
}
