#include "unit.h"

#include "bench/interconnect.h"

static void every_two_meet_once(void **state)
{
    (void)state;
    for (int count = 2; count <= 33; count++) {
        int met[33][33] = { 0 };

        assert_int_equal(assay_pairs_rounds(count), count % 2 ? count : count - 1);
        for (unsigned round = 0; round < assay_pairs_rounds(count); round++) {
            for (int player = 0; player < count; player++) {
                int other = assay_pairs_opponent(count, round, player);

                if (other >= 0) {
                    assert_int_equal(assay_pairs_opponent(count, round, other), player);
                    met[player][other]++;
                }
            }
        }
        for (int i = 0; i < count * count; i++)
            assert_int_equal(met[i / count][i % count], i / count != i % count);
    }
}

static void by_default_no_node_is_left_out(void **state)
{
    (void)state;
    for (int count = 2; count <= 33; count++) {
        assay_team team = { .count = 4 * count, .nodes = count };
        unsigned last = assay_pairs_count(&team, ASSAY_PAIRS_ONE) - 1;

        assert_int_equal(last, count % 2);
        for (int player = 0; player < count; player++)
            assert_true(assay_pairs_opponent(count, 0, player) >= 0 ||
                        assay_pairs_opponent(count, last, player) >= 0);
    }
}

static void sums_of_many_ranks_are_exact_in_floats(void **state)
{
    assay_team team = { .count = 30000 };
    assay_plan plan = { .team = &team };
    float terms[64], sums[64] = { 0 }, expected[64];

    (void)state;
    for (; team.rank < team.count; team.rank++) {
        assay_payload_terms(&plan, 5, 64, terms);
        for (int i = 0; i < 64; i++)
            sums[i] += terms[i];
    }
    assay_payload_sums(&plan, 5, 64, expected);
    assert_memory_equal(sums, expected, sizeof sums);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(every_two_meet_once),
                                        cmocka_unit_test(by_default_no_node_is_left_out),
                                        cmocka_unit_test(sums_of_many_ranks_are_exact_in_floats) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
