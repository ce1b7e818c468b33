#include "directives/kernel.h"

#include "kernels/copy2d.h"

static struct arguments {
    uint32_t *to;
    const uint32_t *from;
    const assay_rect *rects;
    uint64_t words, groups;
} on;
RESIDENT(on)

ASSAY_FUNCTION void copy_lane(uint64_t group, uint32_t lane)
{
    uint64_t first = group * LANES + lane;

    if (first < on.words)
        copy_words(on.to, on.from, on.rects, first, 1);
}

ASSAY_KERNEL(copy2d_words, LANES, 0, LANES, (uint32_t *, to), (const uint32_t *, from),
             (const assay_rect *, rects), (uint32_t, start), (uint64_t, words))
{
    on = (struct arguments){ to, from, rects + start, words, my.groups };
    LAUNCH_LANES(on, copy_lane);
}
