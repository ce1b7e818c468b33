/* METIS: a header, then a line for each vertex, with its size, weights and neighbours. */

#include "bench/input/readers.h"
#include "bench/random.h"

typedef struct {
    assay_tokenizer *in;
    assay_sparse *graph;
    uint64_t header_line, edges;
    uint64_t leading; /* numbers before a vertex's neighbours */
    bool edge_weights;
    uint64_t listed, loops; /* neighbours so far; loops are among them until those are dropped */
    uint64_t *lines;        /* of each vertex, for errors */
} metis;

static bool has_word(assay_tokenizer *in)
{
    return assay_tokenizer_more(in) && !assay_tokenizer_at_comment(in);
}

/* The digits of fmt stand for vertex sizes, vertex weights and edge weights. */
static int read_format(metis *m, assay_err *err)
{
    uint64_t fmt = 0, weights = 0;

    if ((has_word(m->in) && assay_tokenizer_count(m->in, "fmt", 0, INT64_MAX, &fmt, err)) ||
        (has_word(m->in) && assay_tokenizer_count(m->in, "ncon", 0, ASSAY_MAX_SIDE, &weights, err)))
        return -1;
    if (fmt > 111 || fmt % 10 > 1 || fmt / 10 % 10 > 1)
        return assay_tokenizer_fail(m->in, err,
                                    "the fmt is %" PRIu64
                                    "; in a METIS header it has up to three digits, each 0 or 1, "
                                    "and a Matrix Market file must start with its banner",
                                    fmt);
    if (weights > 1 && fmt / 10 % 10 == 0)
        return assay_tokenizer_fail(m->in, err,
                                    "ncon gives vertices %" PRIu64
                                    " weights, and fmt gives them none; correct the header",
                                    weights);
    m->leading = fmt / 100 + fmt / 10 % 10 * assay_max(weights, 1);
    m->edge_weights = fmt % 10;
    return assay_tokenizer_end_line(m->in, "the numbers of vertices and edges, fmt and ncon", err);
}

static int read_header(metis *m, uint64_t room_bytes, assay_err *err)
{
    assay_sparse *graph = m->graph;
    assay_tokenizer *in = m->in;

    if (!assay_tokenizer_find(in))
        return assay_tokenizer_fail(in, err, "the file has only comments; check the name");
    m->header_line = in->line;
    /* At the peak the graph exists twice: here, and as it is handed on. */
    if (assay_tokenizer_count(in, "METIS header's number of vertices", 1, ASSAY_MAX_SIDE,
                              &graph->rows, err) ||
        assay_tokenizer_count(in, "METIS header's number of edges", 0, INT64_MAX, &m->edges, err) ||
        read_format(m, err) ||
        assay_tokenizer_check_room(in,
                                   2 * ((double)graph->rows * sizeof *graph->starts +
                                        (double)m->edges * 2 * sizeof *graph->columns),
                                   room_bytes, err))
        return -1;
    graph->cols = graph->rows;
    graph->starts = assay_csr_array(graph->rows + 1, sizeof *graph->starts);
    graph->columns = assay_csr_array(2 * m->edges, sizeof *graph->columns);
    m->lines = assay_csr_array(graph->rows, sizeof *m->lines);
    return 0;
}

/* A blank line is a vertex without neighbours, unless vertices have sizes or weights. */
static bool find_vertex(metis *m)
{
    do {
        if (!assay_tokenizer_next_line(m->in))
            return false;
    } while (assay_tokenizer_at_comment(m->in) || (m->leading && !assay_tokenizer_more(m->in)));
    return true;
}

static int read_vertex(metis *m, uint64_t vertex, assay_err *err)
{
    assay_tokenizer *in = m->in;
    uint64_t neighbour;
    double ignored;

    for (uint64_t i = 0; i < m->leading; i++) {
        if (assay_tokenizer_real(in, "vertex's size or weight", &ignored, err))
            return -1;
    }
    while (has_word(in)) {
        if (assay_tokenizer_count(in, "neighbour", 1, m->graph->rows, &neighbour, err) ||
            (m->edge_weights && assay_tokenizer_real(in, "edge's weight", &ignored, err)))
            return -1;
        if (m->listed == 2 * m->edges)
            return assay_tokenizer_fail(in, err,
                                        "the lists hold more than the header's %" PRIu64
                                        " edges; correct that number, or its fmt",
                                        m->edges);
        m->loops += neighbour - 1 == vertex;
        m->graph->columns[m->listed++] = (uint32_t)(neighbour - 1);
    }
    m->graph->starts[vertex + 1] = m->listed;
    return 0;
}

/* An edge is listed at both its ends. Writers list a loop once or twice. */
static bool has_all_edges(const metis *m)
{
    return m->listed == 2 * m->edges || m->listed + m->loops == 2 * m->edges;
}

/* Returns the first `lists` lists to the vertices that are named in any, if those are as many. */
static bool deal_out(const metis *m, uint64_t lists)
{
    assay_sparse *graph = m->graph;
    bool *named = assay_new(graph->rows, sizeof *named), fits;
    uint64_t count = 0;

    for (uint64_t k = 0; k < m->listed; k++) {
        count += !named[graph->columns[k]];
        named[graph->columns[k]] = true;
    }
    fits = count == lists;
    for (uint64_t vertex = graph->rows; fits && vertex-- > 0;) {
        graph->starts[vertex + 1] = graph->starts[count];
        if (named[vertex])
            m->lines[vertex] = m->lines[--count];
    }
    free(named);
    return fits;
}

/*
 * For a file with more lines than vertices, some of whose blank lines are therefore only spacing.
 * Which ones does not matter: the vertices with neighbours are those that others list.
 */
static int read_spaced(metis *m, assay_err *err)
{
    assay_sparse *graph = m->graph;
    uint64_t lists = 0, line = m->in->line;

    for (uint64_t vertex = 0; vertex < graph->rows; vertex++) {
        if (graph->starts[vertex + 1] > graph->starts[lists]) {
            m->lines[lists] = m->lines[vertex];
            graph->starts[++lists] = graph->starts[vertex + 1];
        }
    }
    for (; !m->leading && lists < graph->rows && assay_tokenizer_find(m->in); lists++) {
        m->lines[lists] = m->in->line;
        if (read_vertex(m, lists, err))
            return -1;
    }
    if (!assay_tokenizer_find(m->in) && deal_out(m, lists))
        return 0;
    m->in->line = line;
    return assay_tokenizer_fail(
        m->in, err, "the file goes on after its %" PRIu64 " vertices; correct its header",
        graph->rows);
}

static void drop_loops(metis *m)
{
    assay_sparse *graph = m->graph;
    uint64_t kept = 0;

    for (uint64_t vertex = 0, k = 0; vertex < graph->rows; vertex++) {
        for (; k < graph->starts[vertex + 1]; k++) {
            if (graph->columns[k] != vertex)
                graph->columns[kept++] = graph->columns[k];
        }
        graph->starts[vertex + 1] = kept;
    }
    m->loops = m->listed - kept;
}

static int read_vertices(metis *m, assay_err *err)
{
    assay_sparse *graph = m->graph;

    for (uint64_t vertex = 0; vertex < graph->rows; vertex++) {
        bool found = find_vertex(m);

        /* Without its newline, a last line that is blank leaves no trace. */
        if (!found && (vertex + 1 < graph->rows || m->leading || !has_all_edges(m)))
            return assay_tokenizer_fail(
                m->in, err,
                "the file ends after %" PRIu64 " of its %" PRIu64
                " vertices, so it is truncated; fetch it again, or correct its header",
                vertex, graph->rows);
        m->lines[vertex] = m->in->line + !found;
        graph->starts[vertex + 1] = m->listed;
        if (found && read_vertex(m, vertex, err))
            return -1;
    }
    if (assay_tokenizer_find(m->in) && read_spaced(m, err))
        return -1;
    drop_loops(m);
    if (has_all_edges(m))
        return 0;
    return assay_tokenizer_fail(m->in, err,
                                "the lists end with %" PRIu64 " neighbours, and line %" PRIu64
                                " gives %" PRIu64 " edges, which take two each; fetch the file "
                                "again if it is truncated, or correct that line",
                                m->listed, m->header_line, m->edges);
}

/* Each edge adds a hash of itself at its lower end, and takes it away at its upper one. */
static bool is_symmetric(const assay_sparse *graph)
{
    uint64_t balance = 0;

    for (uint64_t from = 0; from < graph->rows; from++) {
        for (uint64_t k = graph->starts[from]; k < graph->starts[from + 1]; k++) {
            uint64_t to = graph->columns[k];
            uint64_t hash = assay_random(0, assay_min(from, to) << 32 | assay_max(from, to));

            balance += from < to ? hash : -hash;
        }
    }
    return balance == 0;
}

static int compare_vertices(const void *a, const void *b)
{
    return *(const int32_t *)a - *(const int32_t *)b;
}

static int check_both_ends(const metis *m, assay_err *err)
{
    const assay_sparse *graph = m->graph;

    if (is_symmetric(graph))
        return 0;
    for (uint32_t from = 0; from < graph->rows; from++) {
        for (uint64_t k = graph->starts[from]; k < graph->starts[from + 1]; k++) {
            uint32_t to = graph->columns[k];

            if (bsearch(&from, graph->columns + graph->starts[to],
                        graph->starts[to + 1] - graph->starts[to], sizeof from, compare_vertices))
                continue;
            m->in->line = m->lines[from];
            return assay_tokenizer_fail(m->in, err,
                                        "vertex %" PRIu32 " lists %" PRIu32
                                        ", which does not list it on line %" PRIu64
                                        "; list each edge at both its ends",
                                        from + 1, to + 1, m->lines[to]);
        }
    }
    return 0;
}

int assay_metis_read(assay_tokenizer *in, uint64_t room_bytes, assay_sparse *graph, assay_err *err)
{
    metis m = { in, .graph = graph };
    bool failed = read_header(&m, room_bytes, err) || read_vertices(&m, err);

    if (!failed)
        assay_csr_sort_and_merge(graph);
    failed = failed || check_both_ends(&m, err);
    free(m.lines);
    return failed ? -1 : 0;
}
