/* Ranks find their nodes and their places on them, however the launcher dealt them out. */
#include "common/util.h"
#include "mpi/control.h"
#include "unit.h"

static const char *const hosts[] = { "b", "a", "b", "c", "a", "b" };

static int open_as_rank_4(bool threaded, int *rank, int *count, assay_comm_lost *lost,
                          assay_err *err)
{
    (void)threaded, (void)lost, (void)err;
    *rank = 4;
    *count = (int)ASSAY_COUNT_OF(hosts);
    return 0;
}

static void gather_hosts(const void *mine, void *all, uint64_t bytes, assay_pending **pending)
{
    assay_rank_location *locations = all;

    (void)mine, (void)bytes, (void)pending;
    for (size_t i = 0; i < ASSAY_COUNT_OF(hosts); i++)
        assay_print_to(locations[i].host, sizeof locations[i].host, "%s", hosts[i]);
}

static void ranks_dealt_round_the_nodes(void **state)
{
    static const int nodes[] = { 0, 1, 0, 2, 1, 0 }, places[] = { 0, 0, 1, 0, 1, 2 };
    struct assay_comm comm = assay_comm_alone;
    assay_ranks ranks;
    assay_err err;

    (void)state;
    comm.open = open_as_rank_4;
    comm.all_gather = gather_hosts;
    assert_int_equal(assay_ranks_join(&ranks, &comm, "a", false, NULL, &err), 0);
    assert_int_equal(ranks.node_count, 3);
    assert_int_equal(ranks.neighbours, 2);
    for (int rank = 0; rank < ranks.count; rank++) {
        assert_int_equal(ranks.locations[rank].node, nodes[rank]);
        assert_int_equal(ranks.locations[rank].place, places[rank]);
    }
    assay_ranks_leave(&ranks);
}

static void one_rank_needs_no_mpi(void **state)
{
    double mine[] = { 1.5, -2 }, sum[2];
    assay_ranks ranks;
    assay_err err;

    (void)state;
    assert_int_equal(assay_ranks_join(&ranks, &assay_comm_alone, "solo", false, NULL, &err), 0);
    assert_true(ranks.count == 1 && ranks.node_count == 1 && ranks.neighbours == 1);
    assert_string_equal(ranks.locations[0].host, "solo");
    ranks.comm->all_reduce(mine, sum, 2, ASSAY_SUM_F64, NULL);
    assert_memory_equal(mine, sum, sizeof sum);
    assay_ranks_leave(&ranks);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(ranks_dealt_round_the_nodes),
                                        cmocka_unit_test(one_rank_needs_no_mpi) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
