#include "opencl/kernel.clh"

#if ASSAY_CPU
#define WORDS WIDE(uint)
#define WIDTH LANES
#define COUNTING LANE_NUMBERS
#define ANY(condition) any(condition)
#endif
#include "kernels/level1/md5.h"

#define GROUP (ASSAY_GROUP < 128 ? ASSAY_GROUP : 128)

DEFINE_GROUP_SUM(md5_group_sum, uint, GROUP)

ASSAY_KERNEL(md5_search, GROUP, 0, MD5_SEGMENT)
(__global uint *sums, __global uint *found, __global const uint *wanted, uint runs, uint key_bytes,
 uint base, uint one)
{
    __local uint scratch[GROUP];
    uint sum = md5_search_part(found, wanted, runs, key_bytes, base, one, get_group_id(0),
                               get_local_id(0), GROUP);

    sum = md5_group_sum(sum, scratch);
    if (get_local_id(0) == 0)
        sums[get_group_id(0)] = sum;
}
