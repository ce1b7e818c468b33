/* The routes between a node's cards, their peaks, and the verdicts that rest on those. */
#include "unit.h"

#include "device/inventory.h"
#include "health/link_thresholds.h"
#include "health/routes.h"

enum {
    CARDS = 4
};

static const char *const addresses[CARDS] = { "0000:01:00.0", "0000:02:00.0", "0000:81:00.0",
                                              "0000:82:00.0" };

/* Cards 0 and 1 share a switch whose uplink has 8 lanes; 2 and 3 are on the other socket. */
typedef struct {
    assay_card_facts facts[CARDS];
    assay_pcie_hop hops[CARDS][2];
    assay_pcie_path paths[CARDS];
    assay_wiring cards[CARDS];
} server;

static void build(server *s, unsigned nvlinks, unsigned to_switch)
{
    const assay_pcie_speed x16 = { 4, 16 }, x8 = { 4, 8 };

    memset(s, 0, sizeof *s);
    for (int i = 0; i < CARDS; i++) {
        s->facts[i].nvlinks = (assay_card_links){ true, nvlinks, nvlinks, to_switch, 25 };
        s->hops[i][0] = (assay_pcie_hop){ addresses[i], "port", x16, x16 };
        s->hops[i][1] = (assay_pcie_hop){ "0000:00:01.0", "root", x8, x8 };
        s->paths[i].links.items = s->hops[i];
        s->paths[i].links.count = i < 2 ? 2 : 1;
        s->cards[i] = (assay_wiring){ addresses[i], &s->facts[i], &s->paths[i], i < 2 ? 1 : 2 };
    }
}

static void wire(server *s, int from, int link, int to)
{
    assay_print_to(s->facts[from].nvlink_peers[link], sizeof s->facts[from].nvlink_peers[link],
                   "%s", addresses[to]);
}

static void expect_route(assay_route_peak found, assay_route route, double gb_per_s)
{
    assert_int_equal(found.route, route);
    assert_near(found.bytes_per_s, gb_per_s * 1e9, 0.001);
}

static void test_switched_cards_have_all_their_links(void **state)
{
    server s;

    (void)state;
    build(&s, 12, 12);
    expect_route(assay_route_among(s.cards, CARDS), ASSAY_ROUTE_NVSWITCH, 300);
    s.facts[3].nvlinks.up = 10;
    expect_route(assay_route_between(&s.cards[0], &s.cards[3]), ASSAY_ROUTE_NVSWITCH, 250);
    expect_route(assay_route_among(s.cards, CARDS), ASSAY_ROUTE_NVSWITCH, 250);
    s.cards[3].facts = NULL;
    expect_route(assay_route_between(&s.cards[0], &s.cards[3]), ASSAY_ROUTE_NVSWITCH, 300);
    expect_route(assay_route_among(s.cards, CARDS), 0, 0);
}

static void test_a_mesh_shares_its_links_out(void **state)
{
    server s;

    (void)state;
    build(&s, 12, 0);
    for (int i = 0; i < CARDS * 12; i++)
        wire(&s, i / 12, i % 12, (i / 12 + 1 + i % 3) % CARDS);
    expect_route(assay_route_between(&s.cards[0], &s.cards[2]), ASSAY_ROUTE_NVLINK, 100);
    expect_route(assay_route_among(s.cards, CARDS), ASSAY_ROUTE_NVLINK, 300);
    expect_route(assay_route_among(s.cards, 2), ASSAY_ROUTE_NVLINK, 100);
}

static void test_bridged_pairs_meet_over_pcie(void **state)
{
    server s;

    (void)state;
    build(&s, 12, 0);
    for (int i = 0; i < CARDS * 12; i++)
        wire(&s, i / 12, i % 12, i / 12 ^ 1);
    expect_route(assay_route_between(&s.cards[2], &s.cards[3]), ASSAY_ROUTE_NVLINK, 300);
    expect_route(assay_route_among(s.cards, CARDS), ASSAY_ROUTE_PCIE_NUMA, 15.754);
}

static void test_pcie_counts_only_the_links_that_are_crossed(void **state)
{
    server s;

    (void)state;
    build(&s, 0, 0);
    expect_route(assay_route_between(&s.cards[0], &s.cards[1]), ASSAY_ROUTE_PCIE_SWITCH, 31.508);
    expect_route(assay_route_between(&s.cards[2], &s.cards[3]), ASSAY_ROUTE_PCIE_HOST, 31.508);
    expect_route(assay_route_between(&s.cards[2], &s.cards[1]), ASSAY_ROUTE_PCIE_NUMA, 15.754);
    assert_near(assay_share_of_host_link(s.cards, CARDS, 0), 15.754e9 / 2, 0.001);
    assert_near(assay_share_of_host_link(s.cards, CARDS, 2), 31.508e9, 0.001);
}

typedef struct {
    const char *benchmark, *case_name;
    int64_t ranks;
    assay_route route;
    double peak, alone;
    double threshold; /* 0 for none */
    bool can_fail;
} judged_case;

/* The card is at its power cap, which must lower none of these thresholds. */
static void expect_threshold(const judged_case *given)
{
    assay_listed_device listed = { "cuda", .info = h100() };
    assay_device device = assay_device_record(&listed);
    assay_arena arena = { 0 };
    assay_workload workload = { given->benchmark, .case_name = given->case_name };
    assay_result *result = ASSAY_NEW(&arena, assay_result);

    assay_values_set(&arena, &workload.params, assay_integer_value("length", ASSAY_GI));
    assay_values_set(&arena, &workload.params, assay_integer_value("ranks", given->ranks));
    result->workload = assay_workload_intern(&workload);
    result->route = given->route;
    result->peak = given->peak;
    result->alone = given->alone;
    result->median = 1;
    assay_judge_speed(result, &(assay_speed_evidence){ &device, true, .capped_mhz = 1400 });
    assert_int_equal(result->verdict,
                     given->threshold > 0 ? ASSAY_SPEED_SLOW : ASSAY_SPEED_UNKNOWN);
    assert_near(assay_real_or_zero(result->threshold), given->threshold, 0.002);
    assert_int_equal(result->threshold_measured && !assay_is_bound_by_host(result),
                     given->can_fail);
    assay_arena_free(&arena);
}

static void test_only_what_was_measured_can_fail(void **state)
{
    static const judged_case cases[] = {
        { "peer", "copy", 1, ASSAY_ROUTE_NVSWITCH, 478.1, NAN, 335, true },
        { "peer", "ring", 1, ASSAY_ROUTE_NVSWITCH, 478.1, NAN, 301, true },
        { "peer", "copy", 1, ASSAY_ROUTE_NVLINK, 159.4, NAN, 111.6, false },
        { "peer", "copy", 1, ASSAY_ROUTE_PCIE_NUMA, 63, NAN, 7.875, false },
        { "peer", "copy", 1, 0, NAN, NAN, 0, false },
        { "peer", "to-host", 1, 0, 63, NAN, 15.75, false },
        { "collective", "allreduce", 8, ASSAY_ROUTE_NVSWITCH, 478.1, NAN, 311, true },
        { "collective", "allreduce", 2, ASSAY_ROUTE_NVSWITCH, 478.1, NAN, 248.6, false },
        { "collective", "alltoall", 8, ASSAY_ROUTE_NVSWITCH, 478.1, NAN, 263, false },
        { "collective", "allreduce", 8, ASSAY_ROUTE_PCIE_HOST, 63, NAN, 4.725, false },
        { "overlap", "gemm", 1, 0, NAN, 400000, 360000, true },
        { "overlap", "copies", 1, 0, 63, 52, 46.8, false },
    };

    (void)state;
    for (size_t i = 0; i < ASSAY_COUNT_OF(cases); i++)
        expect_threshold(&cases[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_switched_cards_have_all_their_links),
        cmocka_unit_test(test_a_mesh_shares_its_links_out),
        cmocka_unit_test(test_bridged_pairs_meet_over_pcie),
        cmocka_unit_test(test_pcie_counts_only_the_links_that_are_crossed),
        cmocka_unit_test(test_only_what_was_measured_can_fail),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
