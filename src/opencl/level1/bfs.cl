#include "opencl/kernel.clh"

#define GROUP ASSAY_GROUP
#include "kernels/level1/bfs.h"

/* 12 makes whole waves, whether a unit holds 2, 3, 4 or 6 groups. */
#define PER_UNIT (ASSAY_CPU ? 1 : 12)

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
