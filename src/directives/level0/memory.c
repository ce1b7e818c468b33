#include "directives/stream.h"
#include "kernels/level0/memory_layout.h"

_Static_assert(MEMORY_SEGMENT == SUM_TILE, "a group adds up a segment");

static struct arguments {
    void *out;
    const void *in, *other;
    uint64_t length, groups;
} on;
RESIDENT(on)

/* The groups hold every pass, one behind another. */
ASSAY_FUNCTION uint64_t tile_of(uint64_t group, uint64_t tile)
{
    uint64_t tiles = (on.length - 1) / tile + 1;

    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): no array is empty */
    return group < tiles ? group : group % tiles;
}

ASSAY_FUNCTION uint32_t word_sum(wide all)
{
    return (uint32_t)(all[0] + (all[0] >> 32) + all[1] + (all[1] >> 32));
}

DEFINE_SUM_TILES(sum_tiles, uint32_t, 8, word_sum)

GROUP_FUNCTION void read_group(uint64_t group)
{
    uint64_t segment = tile_of(group, SUM_TILE);

    /* A step of the whole length ends the sum after one tile. */
    ((uint32_t *)on.out)[segment] = sum_tiles(on.in, segment * SUM_TILE, on.length, on.length);
}

ASSAY_KERNEL(memory_read, LANES, 0, SUM_TILE, (uint32_t *, sums), (const uint32_t *, in),
             (uint64_t, length), (uint32_t, passes))
{
    (void)passes;
    on = (struct arguments){ sums, in, NULL, length, my.groups };
    LAUNCH(on, read_group(group));
}

DEFINE_STORE(write_share, uint32_t, MEMORY_PATTERN)

ASSAY_FUNCTION void write_lane(uint64_t group, uint32_t lane)
{
    write_share(on.out, tile_of(group, STORE_TILE), lane, on.length);
}

ASSAY_KERNEL(memory_write, LANES, 0, STORE_TILE, (uint32_t *, out), (uint64_t, length),
             (uint32_t, passes))
{
    (void)passes;
    on = (struct arguments){ out, NULL, NULL, length, my.groups };
    LAUNCH_LANES(on, write_lane);
}

#define COPIED(i) ((const uint32_t *)on.in)[i]
DEFINE_STORE(copy_share, uint32_t, COPIED)

ASSAY_FUNCTION void copy_lane(uint64_t group, uint32_t lane)
{
    copy_share(on.out, tile_of(group, STORE_TILE), lane, on.length);
}

ASSAY_KERNEL(memory_copy, LANES, 0, STORE_TILE, (uint32_t *, out), (const uint32_t *, in),
             (uint64_t, length), (uint32_t, passes))
{
    (void)passes;
    on = (struct arguments){ out, in, NULL, length, my.groups };
    LAUNCH_LANES(on, copy_lane);
}

#define TRIAD(i) (((const float *)on.in)[i] + MEMORY_TRIAD_SCALE * ((const float *)on.other)[i])
DEFINE_STORE(triad_share, float, TRIAD)

ASSAY_FUNCTION void triad_lane(uint64_t group, uint32_t lane)
{
    triad_share(on.out, tile_of(group, STORE_TILE), lane, on.length);
}

ASSAY_KERNEL(memory_triad, LANES, 0, STORE_TILE, (float *, a), (const float *, b),
             (const float *, c), (uint64_t, length), (uint32_t, passes))
{
    (void)passes;
    on = (struct arguments){ a, b, c, length, my.groups };
    LAUNCH_LANES(on, triad_lane);
}
