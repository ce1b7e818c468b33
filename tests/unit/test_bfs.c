#include "unit.h"

#include "bench/level1/bfs/graphs.h"
#include "bench/random.h"
#include "kernels/portable.h"

/* The kernels run as groups of one thread, one after another. */
#define GROUP 1u
#define NUM_GROUPS 3u
#define LOCAL_ID 0u
#define GROUP_ID group

static uint32_t group;

#include "kernels/level1/bfs.h"

static assay_plan prepared(const char *name, const char *parameter, const char *value)
{
    static assay_info device;
    assay_plan plan;

    device = h100();
    plan = plan_for(name, &device, parameter, value);
    plan.bench->prepare(&plan);
    return plan;
}

static uint32_t degree_of(const assay_graph *graph, uint32_t vertex)
{
    return graph->starts[vertex + 1] - graph->starts[vertex];
}

/* Runs the kernels in buffers of the launcher's sizes, and spells their steps: down, up or gather.
 */
static void search(const assay_graph *graph, uint32_t source, char steps[64])
{
    uint32_t vertices = graph->vertices;
    uint64_t queue_bytes = assay_bfs_queue_bytes(vertices, graph->starts[vertices]);
    bfs_piece *queues[] = { assay_new(1, queue_bytes), assay_new(1, queue_bytes) };
    uint32_t *bitmaps = assay_new(1, assay_bfs_bitmaps_bytes(vertices)), turn = 0;
    bfs_graph device = { assay_new(vertices, sizeof(int)), graph->starts, graph->neighbors,
                         vertices };
    assay_search expected = { source, .levels = assay_new(vertices, sizeof(int32_t)) };
    bfs_state states[BFS_STATES];
    bfs_shared shared;

    memset(states, ASSAY_POISON, sizeof states);
    for (group = 0; group < NUM_GROUPS; group++)
        bfs_begin(device, bitmaps, queues[0], states, source);
    for (; states[turn % BFS_STATES].entries; turn++) {
        const bfs_state *now = &states[turn % BFS_STATES], *next = &states[(turn + 1) % BFS_STATES];

        assert_true(turn < 63);
        for (group = 0; group < NUM_GROUPS; group++)
            bfs_advance(device, bitmaps, queues[turn % 2], queues[(turn + 1) % 2], states, turn,
                        &shared);
        steps[turn] = "dug"[next->level == now->level ? 2 : next->bitmap != now->bitmap];
    }
    steps[turn] = '\0';
    assay_graph_search(graph, &expected);
    assert_memory_equal(device.level, expected.levels, vertices * sizeof(int));
    free(expected.levels);
    free(device.level);
    free(bitmaps);
    free(queues[0]);
    free(queues[1]);
}

static void the_search_turns_round_and_back(void **state)
{
    assay_plan plan = prepared("bfs/kronecker", "scale", "13");
    const assay_graph *graph = &((const assay_bfs_problem *)plan.reference)->graph;
    char steps[64];

    (void)state;
    search(graph, 0, steps);
    assert_true(assay_starts_with(steps, "d") && strstr(steps, "du") && strstr(steps, "ugd"));
    for (uint32_t source = 1; source < graph->vertices; source += 273) {
        search(graph, source, steps);
        assert_int_equal(*steps != '\0', degree_of(graph, source) > 0);
    }
    assay_plan_free(&plan);
}

/* The mean degree of a vertex that has `ones` bits set before it is renumbered. */
static double mean_degree(int scale, int ones)
{
    return ldexp(32, scale) * pow(0.57 + 0.19, scale - ones) * pow(0.19 + 0.05, ones);
}

static void kronecker_has_graph500s_shape(void **state)
{
    enum {
        SCALE = 15
    };
    assay_plan plan = prepared("bfs/kronecker", "scale", "15");
    const assay_graph *graph = &((const assay_bfs_problem *)plan.reference)->graph;
    double lonely = 0, expected_lonely = 0, choices = 1, loops = 0, most = 0, lower_half;
    uint64_t there = 0, back = 0;

    (void)state;
    for (int ones = 0; ones <= SCALE; ones++) {
        expected_lonely += choices * exp(-mean_degree(SCALE, ones));
        choices = choices * (SCALE - ones) / (ones + 1);
    }
    for (uint64_t v = 0; v < graph->vertices; v++) {
        lonely += !degree_of(graph, (uint32_t)v);
        most = fmax(most, degree_of(graph, (uint32_t)v));
        for (uint32_t i = graph->starts[v]; i < graph->starts[v + 1]; i++) {
            uint64_t w = graph->neighbors[i];

            loops += v == w ? 0.5 : 0;
            there += assay_random(0, v << 32 | w);
            back += assay_random(0, w << 32 | v);
        }
    }
    lower_half = graph->starts[1 << (SCALE - 1)];
    assert_int_equal(graph->starts[graph->vertices], 32 << SCALE);
    assert_int_equal(there, back);
    assert_near(lonely, expected_lonely, 0.02);
    assert_near(most, mean_degree(SCALE, 0), 0.02);
    assert_near(loops, ldexp(16, SCALE) * pow(0.57 + 0.05, SCALE), 0.15);
    assert_near(lower_half, ldexp(16, SCALE), 0.1); /* 1.52 times that, if not renumbered */
    assay_plan_free(&plan);
}

static void the_default_source_reaches_nearly_every_edge(void **state)
{
    (void)state;
    for (int scale = 1; scale <= 14; scale++) {
        char text[12];
        assay_plan plan;

        assay_print_to(text, sizeof text, "%d", scale);
        plan = prepared("bfs/kronecker", "scale", text);
        assert_near((double)plan.work, ldexp(16, scale), 0.001);
        assert_null(plan.note);
        assay_plan_free(&plan);
    }
}

static void auto_suits_the_memory(void **state)
{
    assay_info device = h100();

    (void)state;
    for (int scale = 24; scale >= 22; scale -= 2) {
        assay_plan plan = plan_for("bfs/kronecker", &device, NULL, NULL);

        assert_int_equal(plan.items, 1 << scale);
        assay_plan_free(&plan);
        device.max_buffer_bytes = ASSAY_GI;
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_search_turns_round_and_back),
        cmocka_unit_test(kronecker_has_graph500s_shape),
        cmocka_unit_test(the_default_source_reaches_nearly_every_edge),
        cmocka_unit_test(auto_suits_the_memory),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
