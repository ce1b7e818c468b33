#include "unit.h"

#include "bench/level1/ep/nas_answers.h"
#include "bench/random.h"

#include "kernels/portable.h"

/* The estimate is as poor as a back end's may be. */
#define assay_rsqrt_estimate(x) ((1 + 0x1p-20) / sqrt(x))
#include "kernels/level1/ep_math.h"

static double table[EP_TABLE_ROWS][2];

static int make_table(void **state)
{
    assay_info device = h100();
    assay_plan plan = plan_for("ep", &device, NULL, NULL);

    (void)state;
    plan.arrays[1].values(&plan, 0, plan.arrays[1].count, table);
    assay_plan_free(&plan);
    return 0;
}

static uint64_t x_before(uint64_t pair)
{
    return (ep_state_at(pair) >> 6) % (UINT64_C(1) << 46);
}

static void any_pair_can_be_reached(void **state)
{
    (void)state;
    assert_int_equal(x_before(0), 271828183);
    assert_int_equal(x_before(2), 46899331031975);
    assert_int_equal(x_before(1 << 16), 7493776032983);
    assert_int_equal(x_before(4 * ASSAY_GI), 61194965861591);
    assert_int_equal(x_before(UINT64_C(1) << 43), 271828183); /* the period */
}

static double coordinate_after(uint64_t x)
{
    return (double)(x * EP_MULTIPLIER % (UINT64_C(1) << 46)) * 0x1p-45 - 1;
}

static void coordinates_are_exact_in_batches_of_any_length(void **state)
{
    (void)state;
    for (uint64_t start = 0; start < 4000; start++) {
        int count = 1 + (int)(start % EP_BATCH);
        uint64_t number = start * 1000003;
        double generator = ep_start(number);

        for (int i = 0; i < 3 * count; i++, number++) {
            ep_pair pair = ep_draw(&generator, i % count, count);

            assert_true(pair.u == coordinate_after(x_before(number)));
            assert_true(pair.v == coordinate_after(x_before(number) * EP_MULTIPLIER));
        }
    }
}

static void the_first_batch_is_right(void **state)
{
    const unsigned q[EP_BINS] = { 24010, 22707, 4297, 265, 6, [EP_REJECTED] = 14251 };
    unsigned counts[EP_BINS] = { 0 };
    double sums[EP_Q] = { 0 };
    double generator = ep_start(0);

    (void)state;
    for (int i = 0; i < 1 << 16; i++) {
        ep_pair pair = ep_draw(&generator, i % EP_BATCH, EP_BATCH);

        counts[ep_tally(pair, table[ep_table_row(pair)][0], table[ep_table_row(pair)][1], sums, 1,
                        0)]++;
    }
    assert_memory_equal(counts, q, sizeof q);
    assert_near(sums[EP_SX], 77.723214541955, 1e-12);
    assert_near(sums[EP_SY_ABS], 40961.490255857, 1e-12);
}

/* Over the whole range of t, and up to the last doubles below 1. */
static void the_factor_has_its_stated_accuracy(void **state)
{
    (void)state;
    for (uint64_t i = 0; i < 1000000; i++) {
        double r = 0.5 + assay_random_real(0, i) / 2;
        ep_pair pair = { .t = i % 2 ? ldexp(r, -(int)(i % 89)) : 1 - ldexp(r, -(int)(i % 53)) };
        const double *row = table[ep_table_row(pair)];
        double exact = sqrt(-2 * log(pair.t) / pair.t);

        assert_near(ep_factor(pair.t, row[0], row[1]), exact, 4e-15);
    }
}

/* How many values are wrong once `change` is added to one total of the published answer. */
static uint64_t wrong_with(const char *class, int total, double change)
{
    const assay_ep_answer *known = &assay_ep_answers[strcspn("SWABCDEF", class)];
    assay_info device = h100();
    assay_plan plan = plan_for("ep", &device, "class", class);
    double totals[EP_TOTALS] = { 0 };
    assay_check check = { 0 };

    memcpy(totals, known->sums, sizeof known->sums);
    for (int l = 0; l < EP_ANNULI; l++)
        totals[EP_Q + l] = (double)(known->q[0] || l ? known->q[l] : known->pairs);
    totals[total] += change;
    plan.arrays[0].judge(&plan, 0, EP_TOTALS, totals, &check);
    assay_plan_free(&plan);
    return check.wrong;
}

static void both_schemes_are_checked(void **state)
{
    (void)state;
    for (const char *class = "S\0W\0A\0B\0C\0D\0E\0F\0"; *class; class += 2) {
        assert_int_equal(wrong_with(class, EP_SX, 0), 0);
        assert_int_equal(wrong_with(class, EP_SY_ABS, (double)NAN), 1);
        assert_int_equal(wrong_with(class, EP_SX, 1), *class != 'F');
        assert_true(wrong_with(class, EP_Q + 1, 1e6) > 0);
    }
    assert_int_equal(wrong_with("C", EP_SY, 7e-4), 0);
    assert_int_equal(wrong_with("C", EP_SY, 9e-4), 1);
    assert_int_equal(wrong_with("C", EP_SX_ABS, 28), 1);
    assert_int_equal(wrong_with("C", EP_Q, 1), 1); /* far inside NASA's tolerance */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_pair_can_be_reached),
        cmocka_unit_test(coordinates_are_exact_in_batches_of_any_length),
        cmocka_unit_test(the_first_batch_is_right),
        cmocka_unit_test(the_factor_has_its_stated_accuracy),
        cmocka_unit_test(both_schemes_are_checked),
    };

    return cmocka_run_group_tests(tests, make_table, NULL);
}
