/*
 * The rail test's pairing and rules, on made-up clusters. This process is rank 0, and its
 * communicator answers for all others, whose links follow from the faults that a case plants.
 */
#include "health/judge.h"
#include "results/field.h"
#include "results/node_record.h"
#include "run/rail_rounds.h"
#include "unit.h"

#define FULL_RATE 45.0 /* GB/s, of a port of 400 Gb/s */

enum {
    MAX_NODES = 64,
    CARDS = 8
};

typedef struct {
    bool is_absent, is_unsupported, is_down;
    assay_status status; /* of its links, if they fail */
    double loss;         /* of the full rate */
    double gbit_per_s;   /* if its port is not of 400 */
    int adapter;         /* from 1, if it is not the card's own */
    bool in_use;
} made_up_end;

static struct {
    made_up_end ends[MAX_NODES][CARDS];
    int bad_path[2];    /* nodes between which rail 0 is slow */
    bool slow_at_first; /* only in the first round */
    bool rails_apart;   /* a link between two rails is broken */
    double length;
} planted;

static struct {
    assay_db db;
    assay_judgement judgement;
    assay_rail_rounds rounds;
    assay_member members[MAX_NODES * CARDS];
    int slots[MAX_NODES * CARDS];
    const char *run;
    int runs;
    unsigned round_count;
} sim;

static const made_up_end *end_of(int rank)
{
    return &planted.ends[sim.members[rank].node][sim.slots[rank]];
}

static const char *pci_of(int rank)
{
    return assay_internf("0000:%02x:00.0", 0x18 + sim.slots[rank]);
}

static assay_rail_end route_of(int rank)
{
    const made_up_end *end = end_of(rank);
    int adapter = end->adapter ? end->adapter - 1 : sim.slots[rank];

    return (assay_rail_end){ sim.rounds.seats[rank].rail,
                             "IB",
                             assay_internf("mlx5_%d:1", adapter),
                             assay_internf("mlx5_%d:1", end->is_down ? adapter : sim.slots[rank]),
                             .gpudirect = true,
                             .in_use = end->in_use };
}

static double rate_of(int a, int b)
{
    double noise = 1 - 0.1 * (double)(assay_hash_word((uint64_t)a, (uint64_t)b) % 100) / 100;
    bool on_bad_path = sim.members[a].node == planted.bad_path[0] &&
                       sim.members[b].node == planted.bad_path[1] && sim.slots[a] == 0 &&
                       (sim.rounds.round == 1 || !planted.slow_at_first);

    return FULL_RATE * noise * (on_bad_path ? 0.5 : 1 - fmax(end_of(a)->loss, end_of(b)->loss));
}

static assay_rail_trial record_pair(int a, int b)
{
    assay_arena *arena = &sim.rounds.arena;
    assay_result *result = ASSAY_NEW(arena, assay_result);
    assay_workload workload = { "rail", "exchange", 1, .unit = "GB/s" };

    assay_values_set(arena, &workload.params,
                     assay_integer_value("length", (int64_t)planted.length));
    result->base.run = sim.run;
    result->workload = assay_workload_intern(&workload);
    result->device = assay_intern(sim.members[result->rank = a].device);
    result->peer = assay_intern(sim.members[result->peer_rank = b].device);
    result->status = end_of(a)->status ? end_of(a)->status : end_of(b)->status;
    if (planted.rails_apart && sim.slots[a] != sim.slots[b])
        result->status = ASSAY_STATUS_ERROR;
    if (end_of(a)->is_unsupported || end_of(b)->is_unsupported) {
        result->status = ASSAY_STATUS_UNSUPPORTED;
        result->culprit = end_of(a)->is_unsupported ? result->device : result->peer;
    }
    if (!result->status) {
        result->status = ASSAY_STATUS_PASSED;
        result->median = rate_of(a, b);
    }
    ASSAY_APPEND(arena, result->ends, route_of(a));
    ASSAY_APPEND(arena, result->ends, route_of(b));
    assay_db_add(&sim.db, &result->base);
    return assay_rail_trial_of(result);
}

static void gather(const void *mine, void *all, uint64_t bytes, assay_pending **pending)
{
    (void)bytes, (void)pending;
    for (int rank = 0; rank < sim.rounds.team->count; rank++) {
        int partner = sim.rounds.seats[rank].partner;
        assay_rail_card *card = (assay_rail_card *)all + rank;

        if (!sim.rounds.round) {
            *card = *(const assay_rail_card *)mine;
            assay_print_to(card->pci, sizeof card->pci, "%s", pci_of(rank));
        } else if (partner > rank) {
            assert_int_equal(sim.rounds.seats[partner].partner, rank);
            assert_int_not_equal(sim.members[partner].node, sim.members[rank].node);
            ((assay_rail_trial *)all)[rank] = record_pair(rank, partner);
        }
    }
}

static int add_node(assay_arena *arena, int node, int cards, int rank)
{
    assay_node *state = ASSAY_NEW(arena, assay_node);

    state->base.run = sim.run;
    state->host = assay_internf("node%d", node);
    for (int slot = 0; slot < cards; slot++) {
        const made_up_end *end = &planted.ends[node][slot];
        assay_device *device = ASSAY_NEW(arena, assay_device);
        assay_member *member = &sim.members[rank];

        ASSAY_APPEND(arena, state->ports,
                     (assay_port){ assay_internf("mlx5_%d", slot), 1, "", "",
                                   ASSAY_LAYER_INFINIBAND,
                                   end->is_down ? ASSAY_PORT_DOWN : ASSAY_PORT_ACTIVE,
                                   .gbit_per_s = end->gbit_per_s > 0 ? end->gbit_per_s : 400 });
        if (end->is_absent)
            continue;
        member->node = node;
        sim.slots[rank] = slot;
        assay_print_to(member->host, sizeof member->host, "%s", state->host);
        assay_print_to(member->device, sizeof member->device, "node%d/cuda:GPU-%d-%d", node, node,
                       slot);
        device->base.run = sim.run;
        device->id = assay_intern(member->device);
        device->name = "Card";
        device->pci = pci_of(rank++);
        assay_device_complete(device);
        assay_db_add(&sim.db, &device->base);
    }
    assay_db_add(&sim.db, &state->base);
    return rank;
}

/* Runs the test a day after the last, and returns the rail test's alerts of all runs so far. */
static const char *test_rails(int nodes, int cards)
{
    struct assay_comm comm = { .all_gather = gather };
    assay_team team = { &comm, .nodes = nodes, .members = sim.members };
    assay_arena arena = { 0 };
    assay_run *head = ASSAY_NEW(&arena, assay_run);
    assay_string alerts = { 0 };

    head->base.run = sim.run = assay_internf("r%d", ++sim.runs);
    head->started = assay_internf("2026-01-%02dT09:00:00Z", sim.runs);
    assay_db_add(&sim.db, &head->base);
    for (int node = 0; node < nodes; node++)
        team.count = add_node(&arena, node, cards, team.count);
    assay_rail_rounds_start(&sim.rounds, &team, pci_of(0), "Card");
    for (sim.round_count = 0; assay_rail_rounds_next(&sim.rounds); sim.round_count++)
        assay_rail_rounds_share(&sim.rounds, NULL);
    assay_arena_free(&sim.rounds.arena);

    sim.judgement = (assay_judgement){ 0 };
    assay_judge(&sim.judgement, (const assay_db *[]){ &sim.db }, 1);
    ASSAY_EACH_VALUE (alert, sim.judgement.alerts) {
        if (assay_equal(alert->workload->benchmark, "rail"))
            assay_string_join(&alerts, " ", "%s:%s:%s:%s", alert->code,
                              assay_severity_words[alert->severity], alert->host,
                              assay_values_text(&alert->evidence, "adapter"));
    }
    assay_arena_free(&sim.judgement.arena);
    assay_arena_free(&arena);
    return assay_string_finish(&alerts);
}

static void repair(void)
{
    memset(&planted, 0, sizeof planted);
    planted.length = 128.0 * ASSAY_MI;
}

static int forget(void **state)
{
    (void)state;
    assay_db_free(&sim.db);
    memset(&sim, 0, sizeof sim);
    repair();
    return 0;
}

static void assert_all_met_their_counterparts(void)
{
    const assay_db_run *run = sim.db.runs.items[0];
    assay_arena arena = { 0 };
    assay_tally met = { 0 };

    ASSAY_EACH_RECORD (result, assay_result, run) {
        assert_string_equal(result->ends.items[0].adapter, result->ends.items[1].adapter);
        assay_tally_add(&arena, &met, result->device);
        assay_tally_add(&arena, &met, result->peer);
    }
    assert_int_equal(met.count, run->devices.count);
    assay_arena_free(&arena);
}

static void a_healthy_cluster_takes_one_round_or_two(void **state)
{
    for (int nodes = 63; nodes <= 64; nodes++) {
        forget(state);
        assert_string_equal(test_rails(nodes, CARDS), "");
        assert_int_equal(sim.round_count, 1 + nodes % 2);
        assert_all_met_their_counterparts();
    }
}

static void one_bad_rail_among_64_by_8_is_named(void **state)
{
    static const struct {
        int nodes, node, slot;
        made_up_end end;
        const char *alert;
    } cases[] = {
        { 64, 37, 5, { .loss = 0.35 }, "rail-slow:fail:node37:mlx5_5:1" },
        { 64, 0, 0, { .status = ASSAY_STATUS_WRONG }, "wrong-message:fail:node0:mlx5_0:1" },
        { 64, 63, 7, { .status = ASSAY_STATUS_ERROR }, "rail-broken:fail:node63:mlx5_7:1" },
        { 63, 62, 2, { .loss = 0.5 }, "rail-slow:fail:node62:mlx5_2:1" }, /* sits round 1 out */
    };

    for (size_t i = 0; i < ASSAY_COUNT_OF(cases); i++) {
        forget(state);
        planted.ends[cases[i].node][cases[i].slot] = cases[i].end;
        assert_string_equal(test_rails(cases[i].nodes, CARDS), cases[i].alert);
        assert_in_range(sim.round_count, 2, 3);
    }
}

static void any_bad_node_of_a_few_is_named(void **state)
{
    for (int nodes = 3; nodes <= 9; nodes++) {
        for (int bad = 0; bad < nodes; bad++) {
            forget(state);
            planted.ends[bad][0].loss = 0.4;
            assert_string_equal(test_rails(nodes, 1),
                                assay_internf("rail-slow:fail:node%d:mlx5_0:1", bad));
            assert_in_range(sim.round_count, 2, 3);
        }
    }
}

static void a_node_whose_rails_are_all_slow_is_named(void **state)
{
    for (int nodes = 3; nodes <= 8; nodes++) {
        for (int bad = 0; bad < nodes; bad++) {
            forget(state);
            for (int slot = 0; slot < 3; slot++)
                planted.ends[bad][slot].loss = 0.4;
            assert_string_equal(test_rails(nodes, 3),
                                assay_internf("rail-slow:fail:node%d:mlx5_0:1 "
                                              "rail-slow:fail:node%d:mlx5_1:1 "
                                              "rail-slow:fail:node%d:mlx5_2:1",
                                              bad, bad, bad));
        }
    }
}

static void a_port_that_is_down_is_named_and_not_its_stand_in(void **state)
{
    for (int nodes = 2; nodes <= 8; nodes += 6) {
        forget(state);
        planted.ends[1][4].loss = 0.5;
        planted.ends[1][5] = (made_up_end){ .is_down = true, .loss = 0.5, .adapter = 5 };
        assert_string_equal(test_rails(nodes, CARDS), "rail-slow:fail:node1:mlx5_5:1");
        repair();
        assert_string_equal(test_rails(2, CARDS), "");
    }
}

static void any_two_bad_nodes_are_named(void **state)
{
    for (int nodes = 4; nodes <= 8; nodes += 2) {
        for (int pair = 0; pair < nodes * nodes; pair++) {
            int a = pair / nodes, b = pair % nodes;

            if (a >= b)
                continue;
            forget(state);
            planted.ends[a][0].status = planted.ends[b][0].status = ASSAY_STATUS_ERROR;
            assert_string_equal(
                test_rails(nodes, 1),
                assay_internf("rail-broken:fail:node%d:mlx5_0:1 rail-broken:fail:node%d:mlx5_0:1",
                              a, b));
        }
    }
}

static void two_nodes_name_no_host_unless_a_port_shows_it(void **state)
{
    planted.ends[1][3].loss = 0.5;
    assert_string_equal(test_rails(2, CARDS), "rail-unpinned:incomplete::");
    forget(state);
    planted.ends[1][3] = (made_up_end){ .loss = 0.5, .gbit_per_s = 200 };
    assert_string_equal(test_rails(2, CARDS), "rail-slow:fail:node1:mlx5_3:1");
}

static void a_bad_switch_drains_no_host(void **state)
{
    planted.bad_path[1] = 1;
    assert_string_equal(test_rails(8, 2), "rail-unpinned:incomplete::");
    forget(state);
    planted.bad_path[1] = 1;
    planted.slow_at_first = true;
    assert_string_equal(test_rails(8, 2), "rail-unpinned:warn::");
    forget(state);
    for (int node = 0; node < 8; node++)
        planted.ends[node][1].status = ASSAY_STATUS_ERROR;
    assert_null(strstr(test_rails(8, 2), ":fail:"));
    assert_int_equal(sim.round_count, 3);
}

static void a_node_that_lacks_a_card_keeps_its_rails(void **state)
{
    (void)state;
    planted.rails_apart = planted.ends[2][3].is_absent = true;
    assert_string_equal(test_rails(4, CARDS), "");
    assert_all_met_their_counterparts();
}

static void a_card_without_a_counterpart_crosses_rails(void **state)
{
    for (int apart = 0; apart < 2; apart++) {
        forget(state);
        planted.rails_apart = apart;
        for (int node = 1; node < 4; node++)
            planted.ends[node][1].is_absent = true;
        assert_string_equal(test_rails(4, 2), apart ? "rail-unpinned:incomplete::" : "");
    }
}

static void what_slows_all_links_shows_against_the_port(void **state)
{
    (void)state;
    planted.ends[0][0].loss = planted.ends[1][0].loss = 0.7;
    assert_string_equal(test_rails(2, 1),
                        "rail-under-rate:warn:node0:mlx5_0:1 rail-under-rate:warn:node1:mlx5_0:1");
}

static void short_messages_and_busy_cards_drain_no_host(void **state)
{
    planted.length = ASSAY_MI;
    planted.ends[3][0].loss = 0.5;
    assert_string_equal(test_rails(8, 1), "");
    forget(state);
    planted.ends[7][0] = (made_up_end){ .loss = 0.5, .in_use = true };
    assert_string_equal(test_rails(8, 1), "rail-slow:warn:node7:mlx5_0:1");
}

static void what_carried_no_data_is_reported(void **state)
{
    planted.ends[1][1].adapter = 1;
    assert_string_equal(test_rails(4, 2), "rail-untested:warn:node1:");
    forget(state);
    planted.ends[1][0].is_unsupported = true;
    assert_string_equal(test_rails(8, 1), "rail-untested:incomplete:node1:");
}

static void an_alert_lasts_until_the_rail_passes_no_shorter_messages(void **state)
{
    static const char alert[] = "rail-slow:fail:node2:mlx5_1:1";

    (void)state;
    planted.ends[2][1].loss = 0.5;
    assert_string_equal(test_rails(4, 2), alert);
    repair();
    assert_string_equal(test_rails(2, 2), alert);
    planted.length /= 2;
    assert_string_equal(test_rails(4, 2), alert);
    repair();
    assert_string_equal(test_rails(3, 2), "");
}

static void a_retest_that_shows_no_repair_clears_nothing(void **state)
{
    planted.ends[1][0].loss = 0.4;
    test_rails(4, 1);
    assert_string_equal(test_rails(2, 1), "rail-slow:fail:node1:mlx5_0:1");
    planted.ends[1][0].in_use = true;
    assert_string_equal(test_rails(4, 1), "rail-slow:fail:node1:mlx5_0:1");
    forget(state);
    planted.ends[1][1].status = ASSAY_STATUS_WRONG;
    test_rails(4, 2);
    planted.ends[1][1] = (made_up_end){ .is_down = true, .adapter = 1 };
    assert_string_equal(test_rails(4, 2), "wrong-message:fail:node1:mlx5_1:1");
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, forget, forget)

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_healthy_cluster_takes_one_round_or_two),
        CASE(one_bad_rail_among_64_by_8_is_named),
        CASE(any_bad_node_of_a_few_is_named),
        CASE(a_node_whose_rails_are_all_slow_is_named),
        CASE(a_port_that_is_down_is_named_and_not_its_stand_in),
        CASE(a_retest_that_shows_no_repair_clears_nothing),
        CASE(any_two_bad_nodes_are_named),
        CASE(two_nodes_name_no_host_unless_a_port_shows_it),
        CASE(a_bad_switch_drains_no_host),
        CASE(a_node_that_lacks_a_card_keeps_its_rails),
        CASE(a_card_without_a_counterpart_crosses_rails),
        CASE(what_slows_all_links_shows_against_the_port),
        CASE(short_messages_and_busy_cards_drain_no_host),
        CASE(what_carried_no_data_is_reported),
        CASE(an_alert_lasts_until_the_rail_passes_no_shorter_messages),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
