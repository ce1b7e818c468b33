#include "bench/level1/bfs/graphs.h"

struct tree {
    const assay_graph *graph;
    uint32_t degree;
};

/* A vertex lists its parent and then its children. Those before it have listed all of theirs. */
static void list_tree(void *context, uint64_t first, uint64_t count)
{
    const struct tree *tree = context;
    const assay_graph *graph = tree->graph;

    for (uint64_t v = first; v < first + count; v++) {
        uint64_t child = assay_min(v * tree->degree + 1, graph->vertices);
        uint64_t end = assay_min(child + tree->degree, graph->vertices),
                 at = v - (v > 0) + child - 1;

        graph->starts[v] = (uint32_t)at;
        if (v)
            graph->neighbors[at++] = (uint32_t)(v - 1) / (uint32_t)assay_max(tree->degree, 1);
        while (child < end)
            graph->neighbors[at++] = (uint32_t)child++;
    }
}

void assay_graph_tree(const assay_graph *graph, uint64_t degree)
{
    assay_parallel_for(graph->vertices, 256 * ASSAY_KI, list_tree,
                       &(struct tree){ graph, (uint32_t)degree });
    graph->starts[graph->vertices] = 2 * (graph->vertices - 1);
}

/* The textbook's search. Its marks are bits, to stay in the cache. */
void assay_graph_search(const assay_graph *graph, assay_search *search)
{
    enum {
        AHEAD = 8 /* lists that are on their way from memory */
    };
    uint32_t *queue = assay_new(graph->vertices, sizeof *queue), queued = 0;
    uint64_t *marks = assay_new(graph->vertices / 64 + 1, sizeof *marks), entries = 0;

    memset(search->levels, 0xFF, graph->vertices * sizeof *search->levels);
    search->levels[search->source] = 0;
    marks[search->source / 64] = UINT64_C(1) << search->source % 64;
    queue[queued++] = search->source;
    for (uint32_t head = 0; head < queued; head++) {
        uint32_t from = queue[head], end = graph->starts[from + 1];

        if (head + AHEAD < queued)
            __builtin_prefetch(graph->neighbors + graph->starts[queue[head + AHEAD]]);
        entries += end - graph->starts[from];
        for (uint32_t i = graph->starts[from]; i < end; i++) {
            uint32_t to = graph->neighbors[i];

            if (marks[to / 64] >> to % 64 & 1)
                continue;
            marks[to / 64] |= UINT64_C(1) << to % 64;
            search->levels[to] = search->levels[from] + 1;
            queue[queued++] = to;
        }
    }
    search->reached = queued;
    search->depth = (uint32_t)search->levels[queue[queued - 1]];
    search->edges = entries / 2;
    free(marks);
    free(queue);
}
