#include "bench/level1/bfs/graphs.h"

void assay_graph_tree(const assay_graph *graph, uint64_t degree)
{
    uint32_t entries = 0, child = 1, parent = 0;
    uint64_t elders = 0; /* the children of `parent` so far */

    for (uint32_t v = 0; v < graph->vertices; v++) {
        graph->starts[v] = entries;
        if (v) {
            graph->neighbors[entries++] = parent;
            elders = elders + 1 < degree ? elders + 1 : 0;
            parent += !elders;
        }
        for (uint64_t i = 0; i < degree && child < graph->vertices; i++)
            graph->neighbors[entries++] = child++;
    }
    graph->starts[graph->vertices] = entries;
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
