#include "cuda/kernel.cuh"

#define GROUP 256
#include "kernels/level1/bfs.h"

/* All groups run at once, in 40 registers. An SM of Turing holds only 1024 threads. */
#define PER_UNIT (__CUDA_ARCH__ == 750 ? 4 : 6)

ASSAY_KERNEL(bfs_start, GROUP, PER_UNIT, BFS_TILE)
(int *level, const uint32_t *starts, uint32_t vertices, uint32_t *bitmaps, bfs_piece *queue,
 bfs_state *states, uint32_t source)
{
    bfs_begin({ level, starts, nullptr, vertices }, bitmaps, queue, states, source);
}

ASSAY_GRID_KERNEL(bfs_step, GROUP, PER_UNIT, BFS_TILE, 0, 0)
(int *__restrict__ level, const uint32_t *__restrict__ starts,
 const uint32_t *__restrict__ neighbors, uint32_t vertices, uint32_t *bitmaps,
 const bfs_piece *__restrict__ queue, bfs_piece *__restrict__ next_queue, bfs_state *states,
 uint32_t turn)
{
    __shared__ bfs_shared shared;

    bfs_advance({ level, starts, neighbors, vertices }, bitmaps, queue, next_queue, states, turn,
                &shared);
}
