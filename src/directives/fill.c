#include "directives/private.h"

#include "directives/stream.h"

static struct arguments {
    uint64_t *to, word, count, groups;
} on;
RESIDENT(on)

#define WORD(i) on.word
DEFINE_STORE(fill_share, uint64_t, WORD)

ASSAY_FUNCTION void fill_lane(uint64_t group, uint32_t lane)
{
    fill_share(on.to, group, lane, on.count);
}

void assay_fill_words(uint64_t *words, uint64_t word, uint64_t count)
{
    on = (struct arguments){ words, word, count, assay_divide_up(count, STORE_TILE) };
    LAUNCH_LANES(on, fill_lane);
}
