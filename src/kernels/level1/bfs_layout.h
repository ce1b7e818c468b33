/* What bfs's description, launcher and kernels agree on. Valid as C, CUDA and OpenCL C. */
#ifndef ASSAY_KERNELS_BFS_LAYOUT_H
#define ASSAY_KERNELS_BFS_LAYOUT_H

/* The plan's arrays. Vertex v lists neighbors[starts[v]] up to neighbors[starts[v + 1]]. */
enum {
    BFS_LEVEL,
    BFS_STARTS,
    BFS_NEIGHBORS
};

/*
 * A queue holds its vertices' lists in pieces of up to BFS_PIECE entries, so that several groups
 * share a hub.
 */
#define BFS_PIECE 1024

typedef struct {
    uint32_t first, count;
} bfs_piece;

/*
 * Where the search stands before a step. Step t reads state t % BFS_STATES, makes the next one, and
 * clears the counters of the third.
 */
#define BFS_STATES 3

typedef struct {
    uint32_t entries; /* a counter: in the frontier's lists; 0 once the search is over */
    uint32_t pieces;  /* a counter: in the queue; 0 if only the bitmaps tell the frontier */
    uint32_t level;   /* of the frontier */
    uint32_t left;    /* entries in the lists of the frontier and of all that is not reached */
    uint32_t bitmap;  /* which of the two has all the vertices that are reached */
} bfs_state;

#define BFS_BITMAP_WORDS(vertices) (((vertices) + 31) / 32)

#endif
