/*
 * Graph500's Kronecker graph. An edge depends only on its number, so the edges are drawn twice and
 * never stored: to count the entries in each bucket of vertices, and to put them there. Each bucket
 * is then sorted within the cache. A list is in the order of its edges, however many threads work.
 */

#include "bench/level1/bfs/graphs.h"

enum {
    /* Hundredths of the edges in each quadrant of the matrix; the last has the other 5. */
    SHARE_A = 57,
    SHARE_B = 19,
    SHARE_C = 19,

    OUTCOMES = 100 * 100, /* of two choices of a quadrant, each as likely */
    BITS_PER_DRAW = 8,    /* of each end, from one random number: 100^8 is far below 2^64 */
    DRAWS = (ASSAY_KRONECKER_MAX_SCALE + BITS_PER_DRAW - 1) / BITS_PER_DRAW,
    SLICES = 32, /* of the edges, for threads to share */
    BATCH = 32   /* edges drawn before any is placed; a slice has fewer, or a multiple */
};

typedef struct {
    const assay_graph *graph;
    unsigned scale;
    uint64_t edges;
    uint8_t ends[OUTCOMES]; /* two bits of one end, and above them two of the other */

    unsigned bucket_bits; /* a bucket's vertices differ only in these, the lowest */
    uint32_t buckets;
    uint32_t *cursors; /* for each slice and bucket: its entries, then where the next one goes */
    uint16_t *owners;  /* of each entry, within its bucket; NULL while entries are counted */
} generator;

static unsigned quadrant(unsigned hundredth)
{
    return (hundredth >= SHARE_A ? 1u : 0u) + (hundredth >= SHARE_A + SHARE_B) +
           (hundredth >= SHARE_A + SHARE_B + SHARE_C);
}

static void tabulate_ends(generator *g)
{
    for (unsigned i = 0; i < OUTCOMES; i++) {
        unsigned first = quadrant(i / 100), second = quadrant(i % 100);

        g->ends[i] = (uint8_t)((first / 2 * 2 + second / 2) << 2 | (first % 2 * 2 + second % 2));
    }
}

/*
 * Renumbers the vertices, so that a number tells nothing of a degree. The one with every third bit
 * set becomes 0, the default source: at any scale it can expect from 14 to 80 neighbors.
 */
static uint32_t scramble(uint32_t vertex, unsigned scale)
{
    uint32_t mask = (1u << scale) - 1;

    vertex = (vertex ^ 0x49249249u) * 0x9E3779B1u & mask;
    vertex = (vertex ^ vertex >> (scale + 1) / 2) * 0x85EBCA6Bu & mask;
    return vertex ^ vertex >> (scale + 1) / 2;
}

static void draw_edge(const generator *g, uint64_t edge, uint32_t ends[2])
{
    uint32_t row = 0, column = 0;

    for (unsigned draw = 0; draw * BITS_PER_DRAW < g->scale; draw++) {
        uint64_t fraction = assay_random(0, edge * DRAWS + draw);

#pragma GCC unroll 4
        for (int bit = 0; bit < BITS_PER_DRAW; bit += 2, fraction *= OUTCOMES) {
            unsigned both = g->ends[(fraction >> 32) * OUTCOMES >> 32];

            row = row << 2 | both >> 2;
            column = column << 2 | (both & 3);
        }
    }
    ends[0] = scramble(row, g->scale);
    ends[1] = scramble(column, g->scale);
}

static void deal_slices(void *context, uint64_t first, uint64_t count)
{
    const generator *g = context;
    uint64_t edges = g->edges / SLICES, batch = assay_min(edges, BATCH);
    uint32_t ends[2 * BATCH] = { 0 };

    for (uint64_t edge = first * edges; edges && edge < (first + count) * edges; edge += batch) {
        uint32_t *cursors = g->cursors + edge / edges * g->buckets;

        for (uint64_t i = 0; i < batch; i++)
            draw_edge(g, edge + i, ends + 2 * i);
        for (uint64_t i = 0; i < 2 * batch; i++) {
            uint32_t place = cursors[ends[i] >> g->bucket_bits]++;

            if (g->owners) {
                g->owners[place] = (uint16_t)(ends[i] & ((1u << g->bucket_bits) - 1));
                g->graph->neighbors[place] = ends[i ^ 1];
            }
        }
    }
}

static void place_slices(const generator *g)
{
    uint32_t place = 0;

    for (uint32_t bucket = 0; bucket < g->buckets; bucket++) {
        for (uint32_t slice = 0; slice < SLICES; slice++) {
            uint32_t *cursor = &g->cursors[slice * g->buckets + bucket], entries = *cursor;

            *cursor = place;
            place += entries;
        }
    }
    g->graph->starts[g->graph->vertices] = place;
}

/* A counting sort, from the back, so that `starts` ends up at each list's first entry. */
static void sort_buckets(void *context, uint64_t first, uint64_t count)
{
    const generator *g = context;
    const uint32_t *bucket_ends = g->cursors + (size_t)(SLICES - 1) * g->buckets;
    uint32_t vertices = 1u << g->bucket_bits, *copy = NULL, room = 0;

    for (uint64_t bucket = first; bucket < first + count; bucket++) {
        uint32_t from = bucket ? bucket_ends[bucket - 1] : 0, entries = bucket_ends[bucket] - from;
        uint32_t *starts = g->graph->starts + bucket * vertices;
        const uint16_t *owners = g->owners + from;

        if (entries >= room)
            copy = assay_resize(copy, room = entries + 1, sizeof *copy);
        memcpy(copy, g->graph->neighbors + from, entries * sizeof *copy);
        memset(starts, 0, vertices * sizeof *starts);
        for (uint32_t i = 0; i < entries; i++)
            starts[owners[i]]++;
        for (uint32_t v = 0; v < vertices; v++)
            starts[v] = from += starts[v];
        for (uint32_t i = entries; i-- > 0;)
            g->graph->neighbors[--starts[owners[i]]] = copy[i];
    }
    free(copy);
}

void assay_graph_kronecker(const assay_graph *graph, unsigned scale)
{
    generator g = { graph, scale, .edges = (uint64_t)ASSAY_KRONECKER_EDGE_FACTOR << scale,
                    .bucket_bits = scale * 5 / 8 };

    g.buckets = graph->vertices >> g.bucket_bits;
    g.cursors = assay_new((size_t)SLICES * g.buckets, sizeof *g.cursors);
    tabulate_ends(&g);
    assay_parallel_for(SLICES, 1, deal_slices, &g);
    place_slices(&g);
    g.owners = assay_new(2 * g.edges, sizeof *g.owners);
    assay_parallel_for(SLICES, 1, deal_slices, &g);
    assay_parallel_for(g.buckets, 1, sort_buckets, &g);
    free(g.owners);
    free(g.cursors);
}
