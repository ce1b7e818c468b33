#include "opencl/kernel.clh"

#define GROUP ASSAY_GROUP
#define GLOBAL_ADD atomic_add
#define GLOBAL_OR atomic_or
#define HIGHEST_BIT(word) (31u - clz(word))

#if ASSAY_CPU
#define LOCAL_ADD add_alone
#define PER_UNIT 1

ASSAY_FUNCTION uint add_alone(__local uint *sum, uint term)
{
    *sum += term;
    return *sum - term;
}
#else
#define LOCAL_ADD atomic_add
#define PER_UNIT 12 /* whole waves, whether a unit holds 2, 3, 4 or 6 groups */
#endif

#include "kernels/level1/bfs.h"

ASSAY_KERNEL(bfs_start, GROUP, PER_UNIT, BFS_TILE)
(__global int *level, __global const uint *starts, uint vertices, __global uint *bitmaps,
 __global bfs_piece *queue, __global bfs_state *states, uint source)
{
    bfs_graph graph = { level, starts, 0, vertices };

    bfs_begin(graph, bitmaps, queue, states, source);
}

ASSAY_KERNEL(bfs_step, GROUP, PER_UNIT, BFS_TILE)
(__global int *restrict level, __global const uint *restrict starts,
 __global const uint *restrict neighbors, uint vertices, __global uint *bitmaps,
 __global const bfs_piece *restrict queue, __global bfs_piece *restrict next_queue,
 __global bfs_state *states, uint turn)
{
    __local bfs_shared shared;
    bfs_graph graph = { level, starts, neighbors, vertices };

    bfs_advance(graph, bitmaps, queue, next_queue, states, turn, &shared);
}
