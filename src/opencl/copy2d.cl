#include "opencl/kernel.clh"

#include "kernels/copy2d.h"

#define RUN (ASSAY_CPU ? 4096 : 1) /* words for each thread */

ASSAY_KERNEL(copy2d_words, ASSAY_GROUP, 0, (ASSAY_GROUP * RUN))
(__global uint *to, __global const uint *from, __global const assay_rect *rects, uint start,
 ulong words)
{
    ulong first = (ulong)get_global_id(0) * RUN;

    if (first < words)
        copy_words(to, from, rects + start, first, min(words - first, (ulong)RUN));
}
