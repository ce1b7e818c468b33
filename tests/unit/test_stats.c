#include "unit.h"

#include "bench/random.h"
#include "common/stats.h"

static void ranks_are_the_binomial_ones(void **state)
{
    static const size_t ranks[][2] = { { 0, 0 },    { 1, 0 },      { 5, 0 },         { 6, 1 },
                                       { 10, 2 },   { 20, 6 },     { 30, 10 },       { 50, 18 },
                                       { 100, 40 }, { 1000, 469 }, { 100000, 49690 } };

    (void)state;
    for (size_t i = 0; i < ASSAY_COUNT_OF(ranks); i++)
        assert_int_equal(assay_interval_rank(ranks[i][0]), ranks[i][1]);
}

static void an_outlier_moves_neither_median_nor_interval(void **state)
{
    const double values[] = { 7, 1e9, 3, 9, 5, 1, 8, 2, 6, 4 };
    assay_median_interval ten = assay_summarize(values, 10), three = assay_summarize(values, 3);

    (void)state;
    assert_true(ten.bounded && ten.median == 5.5 && ten.low == 2 && ten.high == 9);
    assert_true(!three.bounded && three.median == 7);
}

/* Twenty samples should enclose the median 95.9% of the time; here that is 3836 +/- 13 in 4000. */
static void the_interval_covers_a_skewed_median(void **state)
{
    int covered = 0;

    (void)state;
    for (uint64_t trial = 0; trial < 4000; trial++) {
        assay_median_interval summary;
        double values[20];

        for (uint64_t i = 0; i < 20; i++)
            values[i] = -log(1 - assay_random_real(0, 20 * trial + i));
        summary = assay_summarize(values, 20);
        covered += summary.low <= M_LN2 && M_LN2 <= summary.high;
    }
    assert_in_range(covered, 3800, 3875);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_are_the_binomial_ones),
        cmocka_unit_test(an_outlier_moves_neither_median_nor_interval),
        cmocka_unit_test(the_interval_covers_a_skewed_median),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
