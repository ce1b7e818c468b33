
#include "bench/launcher.h"
#include "bench/level1/bfs/graphs.h"

#define MAX_EDGES (2 * ASSAY_GI - ASSAY_MI) /* 32 bits number the entries, with some to spare */

struct bfs {
    uint64_t scale, vertices, degree, source;
    const char *graph;
};

enum {
    KRONECKER,
    TREE,
    FROM_FILE
};

static const assay_option options[] = {
    { ASSAY_SIZE_OPTION("scale", offsetof(struct bfs, scale), ASSAY_KRONECKER_MAX_SCALE),
      .help = "kronecker has 2^scale vertices; sizes 1 to 4 are 13, 16, 19 and 22, and auto is 24 "
              "on a GPU, less if its memory is short, and 19 on a CPU" },
    { "vertices", 0, ASSAY_COUNT, offsetof(struct bfs, vertices), "auto", .min = 2, .max = ASSAY_GI,
      .help = "vertices of the tree; sizes 1 to 4 are 10^3, 10^4, 10^5 and 10^6, as in SHOC, and "
              "auto is as many as kronecker has" },
    { "degree", 0, ASSAY_COUNT, offsetof(struct bfs, degree), "2", .min = 1, .max = ASSAY_GI,
      .help = "children of each vertex of the tree" },
    { "graph", 0, ASSAY_TEXT, .offset = offsetof(struct bfs, graph), .value_name = "FILE",
      .help = "a METIS or square Matrix Market file, plain or gzip, to search in place of the "
              "generated graphs" },
    { "source", 0, ASSAY_COUNT, offsetof(struct bfs, source), "0",
      .help = "the vertex where the search starts, counted from 0: a file's first is 0" },
    { 0 }
};

static const assay_unit gigaedges_per_s = { "Gedge/s", 1e9, false,
                                            "10^9 traversed edges a second (GTEPS)" };

static const assay_case cases[] = { { "kronecker",
                                      "Graph500's graph: a few vertices have most of the edges",
                                      &gigaedges_per_s, .variant = KRONECKER, .host_waits = true },
                                    { "tree", "a complete tree, as in SHOC", &gigaedges_per_s,
                                      .variant = TREE, .host_waits = true, .headline = true },
                                    { "file", "the graph that --graph names", &gigaedges_per_s,
                                      .variant = FROM_FILE, .host_waits = true, .of_input = true },
                                    { 0 } };

static const assay_bfs_problem *problem_of(const assay_plan *plan)
{
    return plan->reference;
}

ASSAY_DEFINE_FILL(level_values, int32_t, problem_of(plan)->search.levels[i])
ASSAY_DEFINE_FILL(start_values, uint32_t, problem_of(plan)->graph.starts[i])
ASSAY_DEFINE_FILL(neighbor_values, uint32_t, problem_of(plan)->graph.neighbors[i])

/* The levels, the starts and, unless a file has them, the lists. */
static uint64_t problem_bytes(const assay_plan *plan)
{
    uint64_t entries = plan->bcase->of_input ? 0 : plan->arrays[BFS_NEIGHBORS].count;

    return sizeof(assay_bfs_problem) + (2 * plan->items + 1 + entries) * sizeof(uint32_t);
}

/* Points a problem at its arrays, which lie behind the problem at the start of `block`. */
static void locate_arrays(const assay_plan *plan, assay_bfs_problem *problem,
                          assay_bfs_problem *block)
{
    uint32_t *starts = block->words + plan->items;

    problem->graph = (assay_graph){ (uint32_t)plan->items, starts,
                                    plan->bcase->of_input ? plan->input->sparse.columns
                                                          : starts + plan->items + 1 };
    problem->search.levels = (int32_t *)block->words;
}

static void search_on_host(const assay_plan *plan, void *block)
{
    const struct bfs *params = plan->params;
    assay_bfs_problem *problem = block;

    locate_arrays(plan, problem, block);
    problem->search.source = (uint32_t)params->source;
    if (plan->bcase->variant == KRONECKER)
        assay_graph_kronecker(&problem->graph, (unsigned)params->scale);
    else if (plan->bcase->variant == TREE)
        assay_graph_tree(&problem->graph, params->degree);
    for (uint64_t v = 0; plan->bcase->of_input && v <= plan->items; v++)
        problem->graph.starts[v] = (uint32_t)plan->input->sparse.starts[v];
    assay_graph_search(&problem->graph, &problem->search);
}

static void prepare(assay_plan *plan)
{
    assay_bfs_problem *problem = plan->reference = assay_new(1, sizeof *problem);

    memcpy(problem, assay_plan_share(plan, problem_bytes(plan), search_on_host), sizeof *problem);
    locate_arrays(plan, problem, plan->block);
    if (2 * problem->search.edges <= plan->work)
        plan->note = "the source reaches at most half of the edges, and only those count; try "
                     "another --source";
    plan->work = problem->search.edges;
}

static assay_values answer(const assay_plan *plan, const void *output, assay_arena *arena)
{
    const assay_bfs_problem *problem = plan->reference;
    assay_values values = { 0 };

    (void)output; /* it may be only the first part, and the check holds all of it to these */
    ASSAY_APPEND(arena, values, assay_integer_value("reached", (int64_t)problem->search.reached));
    ASSAY_APPEND(arena, values, assay_integer_value("depth", (int64_t)problem->search.depth));
    return values;
}

/* The lists take 128 bytes a vertex. */
static uint64_t auto_scale(const assay_info *device)
{
    uint64_t scale = device->kind == ASSAY_GPU ? 24 : 19;
    uint64_t room = assay_min(device->memory_bytes / 3, device->max_buffer_bytes - 1);

    while (scale > 10 && UINT64_C(128) << scale > room)
        scale--;
    return scale;
}

/* Sets `items` to the vertices, and `work` to the edges. */
static void size_graph(assay_plan *plan)
{
    static const uint64_t scales[] = { 13, 16, 19, 22 };
    static const uint64_t shoc_vertices[] = { 1000, 10000, 100000, 1000000 };
    struct bfs *params = plan->params;

    if (!params->scale)
        params->scale = plan->size ? scales[plan->size - 1] : auto_scale(plan->sizer);
    if (!params->vertices)
        params->vertices =
            plan->size ? shoc_vertices[plan->size - 1] : UINT64_C(1) << auto_scale(plan->sizer);
    if (plan->bcase->variant == KRONECKER) {
        plan->items = UINT64_C(1) << params->scale;
        plan->work = ASSAY_KRONECKER_EDGE_FACTOR * plan->items;
    } else if (plan->bcase->variant == TREE) {
        plan->items = params->vertices;
        plan->work = plan->items - 1;
    } else {
        plan->items = plan->input->sparse.rows;
        plan->work = plan->input->sparse.entries / 2;
    }
}

static void show_params(assay_plan *plan)
{
    const struct bfs *params = plan->params;

    assay_plan_show(plan, "vertices", plan->items);
    assay_plan_show(plan, "edges", plan->work);
    if (plan->bcase->variant == KRONECKER)
        assay_plan_show(plan, "scale", params->scale);
    else if (plan->bcase->variant == TREE)
        assay_plan_show(plan, "degree", params->degree);
    else
        assay_plan_show_input(plan);
    assay_plan_show(plan, "source", params->source);
}

static void add_arrays(assay_plan *plan)
{
    uint64_t vertices = plan->items, entries = 2 * plan->work;

    assay_plan_array(plan, "level", ASSAY_OUTPUT, ASSAY_I32, vertices, level_values)
        ->has_minus_one = true;
    assay_plan_array(plan, "starts", ASSAY_INPUT, ASSAY_U32, vertices + 1, start_values);
    assay_plan_array(plan, "neighbors", ASSAY_INPUT, ASSAY_U32, entries, neighbor_values);
    plan->footprint = (2 * vertices + 1 + entries) * sizeof(uint32_t);
    plan->extra_bytes =
        assay_bfs_bitmaps_bytes(vertices) + 2 * assay_bfs_queue_bytes(vertices, entries);
    /* The generator takes two bytes an entry, and then the host's search under five a vertex. */
    plan->host_bytes =
        problem_bytes(plan) + (plan->bcase->variant == KRONECKER ? 2 * entries : 5 * vertices);
}

/* A search from a vertex without neighbors traverses nothing, and so has no rate. */
static int check_source(const assay_sparse *file, uint64_t source, assay_err *err)
{
    uint64_t other = 0;

    if (file->starts[source] < file->starts[source + 1])
        return 0;
    if (!file->entries)
        return assay_fail(err, "the graph has no edges to traverse; name another --graph");
    while (!file->starts[other + 1])
        other++;
    return assay_fail(err,
                      "vertex %" PRIu64 " has no neighbors, so there is no search to time; give a "
                      "--source that has, such as %" PRIu64,
                      source, other);
}

static int make_plan(assay_plan *plan, assay_err *err)
{
    const struct bfs *params = plan->params;

    if (plan->bcase->of_input && !plan->input)
        return assay_fail(err, "there is no graph to search; name one with --graph FILE");
    size_graph(plan);
    show_params(plan);
    if (plan->work > MAX_EDGES)
        return assay_fail(
            err, "the graph has %" PRIu64 " edges, and the limit is %" PRIu64 "; use a smaller one",
            plan->work, MAX_EDGES);
    if (params->source >= plan->items)
        return assay_fail(err, "there is no vertex %" PRIu64 "; give a --source from 0 to %" PRIu64,
                          params->source, plan->items - 1);
    if (plan->bcase->of_input && check_source(&plan->input->sparse, params->source, err))
        return -1;
    add_arrays(plan);
    return 0;
}

/* The launcher. */

enum {
    START,
    STEP
};

enum {
    QUEUES, /* two, which take turns */
    BITMAPS = QUEUES + 2,
    STATES
};

/*
 * Steps between two looks at whether the search is over. A step after the end does nothing, and
 * costs less than a look. This many finish a Kronecker graph, and bring the queues and the states
 * round to where they began.
 */
enum {
    ROUND = 2 * 2 * BFS_STATES
};

/* The job's state is the pinned buffer for those looks, which the harness frees. */
static int load(assay_job *job, assay_err *err)
{
    uint64_t vertices = job->plan->items;
    uint64_t queue_bytes = assay_bfs_queue_bytes(vertices, job->plan->arrays[BFS_NEIGHBORS].count);
    assay_buf *latest;

    if (assay_job_find(job, "bfs_start", &job->kernels[START], err) ||
        assay_job_find(job, "bfs_step", &job->kernels[STEP], err) ||
        assay_job_scratch(job, QUEUES, queue_bytes, 0, err) ||
        assay_job_scratch(job, QUEUES + 1, queue_bytes, 0, err) ||
        assay_job_scratch(job, BITMAPS, assay_bfs_bitmaps_bytes(vertices), ASSAY_POISON, err) ||
        assay_job_scratch(job, STATES, BFS_STATES * sizeof(bfs_state), 0, err) ||
        assay_job_add_scratch(job, ASSAY_PINNED, sizeof(bfs_state), false, &latest, err))
        return -1;
    job->state = latest;
    return 0;
}

/* A generated graph is not known before now. The device is not at fault. */
static int set_up(assay_job *job, assay_err *err)
{
    if (job->plan->work)
        return 0;
    return assay_fail_unsupported(err, "give another --source, or leave it out",
                                  "the source has no neighbors, so there is no search to time");
}

static int take_round(const assay_job *job, bfs_state *state, assay_err *err)
{
    uint64_t vertices = job->plan->items, entries = job->plan->arrays[BFS_NEIGHBORS].count;

    for (uint32_t turn = 0; turn < ROUND; turn++) {
        if (ASSAY_LAUNCH(job, STEP, vertices + entries, err, ASSAY_ARG_ARRAY(job, BFS_LEVEL),
                         ASSAY_ARG_ARRAY(job, BFS_STARTS), ASSAY_ARG_ARRAY(job, BFS_NEIGHBORS),
                         ASSAY_ARG_U32((uint32_t)vertices), ASSAY_ARG_SCRATCH(job, BITMAPS),
                         ASSAY_ARG_SCRATCH(job, QUEUES + turn % 2),
                         ASSAY_ARG_SCRATCH(job, QUEUES + (turn + 1) % 2),
                         ASSAY_ARG_SCRATCH(job, STATES), ASSAY_ARG_U32(turn)))
            return -1;
    }
    if (job->backend->copy(job->dev, 0, (assay_place){ job->state, 0 },
                           (assay_place){ job->scratch[STATES].buf, 0 }, sizeof *state, err) ||
        job->backend->wait(job->dev, 0, err))
        return -1;
    *state = *(const bfs_state *)job->backend->host(job->state);
    return 0;
}

/* The depth is the device's to find out: the host's own answer is never consulted. */
static int enqueue(assay_job *job, assay_range range, assay_err *err)
{
    const assay_bfs_problem *problem = job->plan->reference;
    bfs_state state = { 0 };
    uint32_t level;

    if (ASSAY_LAUNCH(job, START, range.count, err, ASSAY_ARG_ARRAY(job, BFS_LEVEL),
                     ASSAY_ARG_ARRAY(job, BFS_STARTS), ASSAY_ARG_U32((uint32_t)range.count),
                     ASSAY_ARG_SCRATCH(job, BITMAPS), ASSAY_ARG_SCRATCH(job, QUEUES),
                     ASSAY_ARG_SCRATCH(job, STATES), ASSAY_ARG_U32(problem->search.source)))
        return -1;
    /* A faulty device that stands still, or never ends, is left to the check. */
    do {
        level = state.level;
        if (take_round(job, &state, err))
            return -1;
    } while (state.entries && state.level > level && state.level < range.count);
    return 0;
}

const assay_bench assay_bfs_bench = {
    .name = "bfs",
    .level = 1,
    .summary = "breadth-first search: how far each vertex of a graph is from one of them",
    .about = "Finds the level of every vertex of an undirected graph: the fewest edges between it "
             "and the source. That takes scattered reads, atomic operations and a launch for each "
             "level, and little arithmetic. The search is direction-optimising: while the frontier "
             "is small it claims its neighbors, and when it is large each other vertex looks for a "
             "neighbor in it. A deep or small graph mostly measures the launches.",
    .work_help = "As Graph500 counts it: each edge of the source's component once, whether or not "
                 "the search had to look at it. Kronecker's repeated edges and loops stay in the "
                 "graph and count; a file's are dropped. Graph500 itself asks for parents, not "
                 "levels, and for a mean over 64 sources, so this is not an official figure.",
    .check_help = "Every vertex's level must equal that from a plain search with a queue on the "
                  "host, and be -1 where there is no path.",
    .untimed_help = "Making or reading the graph, laying it out as a list for each vertex, and the "
                    "copies. Clearing the levels, choosing each step's direction and finding out "
                    "that the search is over are timed.",
    ASSAY_BENCH_MEMBERS(struct bfs),
    .input = { "graph", .as_graph = true },
    .prepare = prepare,
    .answer = answer,
    .launcher = { .load = load, .set_up = set_up, .enqueue = enqueue },
};
