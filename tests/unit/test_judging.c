/* The rates that the manual promises, on seeded simulations. `make rates` gives them in full. */
#include "unit.h"

#include "simulation.h"

static void the_noise_is_what_it_is_called(void **state)
{
    (void)state;
    for (noise_kind kind = NORMAL; kind < NOISES; kind++) {
        double moments[3] = { 0 }, count = 100000;
        uint64_t draws = 0;

        for (int i = 0; i < count; i++) {
            double x = noise_of(kind, normal(&draws), &draws);

            moments[0] += x / count;
            moments[1] += x * x / count;
            moments[2] += x * x * x / count;
        }
        assert_true(fabs(moments[0]) < 0.02 && fabs(moments[1] - 1) < 0.03);
        assert_true(fabs(moments[2] - (kind == SKEWED        ? -0.454
                                       : kind == EXPONENTIAL ? -2
                                                             : 0)) < 0.15);
    }
}

static void healthy_fleets_raise_few_alarms(void **state)
{
    (void)state;
    for (noise_kind noise = NORMAL; noise < EXPONENTIAL; noise++) {
        assert_true(screening_rate((fleet){ 8, .noise = noise }, 500) <= 0.01);
        assert_true(screening_rate((fleet){ 100, .noise = noise }, 100) <= 0.01);
        assert_true(screening_rate((fleet){ 10000, .noise = noise }, 1) == 0);
    }
}

static void slow_devices_are_found(void **state)
{
    (void)state;
    for (noise_kind noise = NORMAL; noise <= ONE_CLOCK; noise++) {
        assert_true(screening_rate((fleet){ 100, noise, 10, 1, 0.1 }, 100) >= 0.99);
        assert_true(screening_rate((fleet){ 100, noise, 10, 10, 0.05 }, 50) >=
                    (noise == ONE_CLOCK ? 0.9 : 0.99));
    }
}

static assay_change_verdict verdict_on(double median, double width, double noise)
{
    return assay_significance_of((assay_estimate){ 100, 100 - width, 100 + width },
                                 (assay_estimate){ median, median - width, median + width }, noise,
                                 0.02, 16)
        .verdict;
}

static void a_change_must_pass_the_threshold_and_the_noise(void **state)
{
    (void)state;
    assert_int_equal(verdict_on(98, 0.1, ASSAY_NOISE_GPU), ASSAY_CHANGE_SLOWER);
    assert_int_equal(verdict_on(102.1, 0.1, ASSAY_NOISE_GPU), ASSAY_CHANGE_FASTER);
    assert_int_equal(verdict_on(98.5, 0.001, ASSAY_NOISE_GPU), ASSAY_CHANGE_SAME);
    assert_int_equal(verdict_on(99.9, 3, ASSAY_NOISE_GPU), ASSAY_CHANGE_UNDECIDED);
    assert_int_equal(verdict_on(95, 3, ASSAY_NOISE_GPU), ASSAY_CHANGE_UNDECIDED);
    assert_int_equal(verdict_on(95, 0.001, ASSAY_NOISE_HOST), ASSAY_CHANGE_UNDECIDED);
    assert_int_equal(verdict_on(97, NAN, ASSAY_NOISE_GPU), ASSAY_CHANGE_UNDECIDED);
    assert_int_equal(verdict_on(80, NAN, ASSAY_NOISE_HOST), ASSAY_CHANGE_SLOWER);
    assert_true(comparing_rate(16, ASSAY_NOISE_HOST, ASSAY_NOISE_HOST, 0, 2000) <= 0.01);
}

/* The more rows, the further one of them will stray. This is a change of 3.7 deviations. */
static void more_rows_ask_for_a_larger_change(void **state)
{
    assay_estimate a = { 100, 100, 100 }, b = { 90, 90, 90 };

    (void)state;
    assert_int_equal(assay_significance_of(a, b, 0.02, 0.02, 16).verdict, ASSAY_CHANGE_SLOWER);
    assert_int_equal(assay_significance_of(a, b, 0.02, 0.02, 1000).verdict, ASSAY_CHANGE_UNDECIDED);
}

/* compare assumes the true noise for gemm, and has to measure it for the other cases. */
static void a_common_loss_is_found_and_an_unchanged_fleet_is_quiet(void **state)
{
    static const double assumed[] = { ASSAY_NOISE_CAPPED, ASSAY_NOISE_GPU };

    (void)state;
    for (size_t i = 0; i < ASSAY_COUNT_OF(assumed); i++) {
        assert_true(pooling_rate((paired_fleet){ 512, CASES, 0.02, 0.003, assumed[i], 0.03 },
                                 1000) >= 0.99);
        assert_true(pooling_rate((paired_fleet){ 512, CASES, 0.02, 0.003, assumed[i], 0 }, 200) <=
                    0.01);
    }
    assert_true(pooling_rate((paired_fleet){ 8, CASES, 0.003, 0.003, 0.003, 0 }, 1000) <= 0.01);
    assert_true(pooling_rate((paired_fleet){ 8, CASES, 0.02, 0.003, 0.003, 0 }, 1000) <= 0.01);
    assert_true(pooling_rate((paired_fleet){ 8, CASES, 0.02, 0.003, 0.003, 0.1 }, 200) >= 0.95);
}

static void steps_and_drifts_are_told_from_noise_and_apart(void **state)
{
    (void)state;
    assert_true(following_rate(30, NORMAL, ASSAY_SHIFT_STEP, 0, 1000) <= 0.005);
    assert_true(following_rate(30, NORMAL, ASSAY_SHIFT_STEP, 0.05, 200) >= 0.98);
    assert_true(following_rate(30, NORMAL, ASSAY_SHIFT_DRIFT, 0.1, 200) >= 0.98);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_noise_is_what_it_is_called),
        cmocka_unit_test(healthy_fleets_raise_few_alarms),
        cmocka_unit_test(slow_devices_are_found),
        cmocka_unit_test(a_change_must_pass_the_threshold_and_the_noise),
        cmocka_unit_test(more_rows_ask_for_a_larger_change),
        cmocka_unit_test(a_common_loss_is_found_and_an_unchanged_fleet_is_quiet),
        cmocka_unit_test(steps_and_drifts_are_told_from_noise_and_apart),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
