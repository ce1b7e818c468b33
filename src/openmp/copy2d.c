#include "openmp/kernel.h"

#include "kernels/copy2d.h"

enum {
    RUN = 4096
};

ASSAY_KERNEL(copy2d_words, 1, 0, RUN, (uint32_t *, to), (const uint32_t *, from),
             (const assay_rect *, rects), (uint32_t, start), (uint64_t, words))
{
    uint64_t first = my.group * RUN;

    copy_words(to, from, rects + start, first, assay_min(words - first, RUN));
}
