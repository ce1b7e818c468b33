/* The graphs that bfs generates, and the host's own search. */
#pragma once

#include "bench/bench.h"
#include "kernels/level1/bfs_layout.h"

enum {
    ASSAY_KRONECKER_EDGE_FACTOR = 16,
    ASSAY_KRONECKER_MAX_SCALE = 26 /* entries are numbered in 32 bits */
};

/* Each edge is an entry in the lists of both its ends, even if they are one vertex. */
typedef struct {
    uint32_t vertices;
    uint32_t *starts, *neighbors;
} assay_graph;

/* These generate a graph into arrays that are already allocated. */
void assay_graph_tree(const assay_graph *graph, uint64_t degree);
void assay_graph_kronecker(const assay_graph *graph, unsigned scale);

typedef struct {
    uint32_t source, reached, depth;
    uint64_t edges; /* between reached vertices */
    int32_t *levels;
} assay_search;

/* Searches from `search->source`, and fills in the other fields. `levels` must be allocated. */
void assay_graph_search(const assay_graph *graph, assay_search *search);

/* The `reference` of a bfs plan. The arrays lie behind its copy in the plan's block. */
typedef struct {
    assay_graph graph;
    assay_search search;
    uint32_t words[];
} assay_bfs_problem;

/* These return the bytes on the device of the two bitmaps, and of each of the two queues. */
static inline uint64_t assay_bfs_bitmaps_bytes(uint64_t vertices)
{
    return 2 * sizeof(uint32_t) * BFS_BITMAP_WORDS(vertices);
}

static inline uint64_t assay_bfs_queue_bytes(uint64_t vertices, uint64_t entries)
{
    return sizeof(bfs_piece) * (vertices + entries / BFS_PIECE);
}
