#include "unit.h"

#include "bench/check.h"
#include "bench/random.h"

static void nan_and_infinity_are_wrong_at_any_tolerance(void **state)
{
    assay_check check = { 0 };

    (void)state;
    assay_check_value(&check, 0, 101, 100, 100, 0.01);
    assert_true(check.wrong == 0 && check.error == 0.01);
    assay_check_value(&check, 9, HUGE_VAL, 100, 100, 1e300);
    assay_check_value(&check, 7, (double)NAN, 100, 100, 1e300);
    assert_true(check.checked == 3 && check.wrong == 2 && check.first_wrong == 7);
    assert_true(isnan(check.got) && isinf(check.error));
}

static void exact_means_every_bit(void **state)
{
    const float expected[] = { 1, 0, 3 }, got[] = { 1, -0.0f, 3 };
    assay_check check = { 0 };

    (void)state;
    assay_check_exact(&check, ASSAY_F32, 0, 3, expected, expected);
    assay_check_exact(&check, ASSAY_F32, 5 * ASSAY_GI, 3, got, expected);
    assert_true(check.checked == 6 && check.wrong == 1 && check.tolerance == 0);
    assert_int_equal(check.first_wrong, 5 * ASSAY_GI + 1);
}

static void halves_round_to_nearest_even(void **state)
{
    (void)state;
    assert_true(assay_half_value(0x3C00) == 1 && assay_half_value(0xFBFF) == -65504);
    assert_true(assay_half_value(1) == 0x1p-24 && isnan(assay_half_value(0xFFFF)));
    for (uint16_t bits = 0; bits < 0x7BFF; bits++) {
        double x = assay_half_value(bits), next = assay_half_value((uint16_t)(bits + 1));
        double middle = (x + next) / 2;

        assert_int_equal(assay_half_bits(x), bits);
        assert_int_equal(assay_half_bits(-x), bits | 0x8000);
        assert_true(assay_half_round(nextafter(middle, 0)) == x);
        assert_true(assay_half_round(-nextafter(middle, 1e9)) == -next);
        assert_true(assay_half_round(middle) == (bits % 2 ? next : x));
    }
}

/* The first outputs of SplitMix64 for the seed 0. */
static void inputs_are_the_same_everywhere(void **state)
{
    (void)state;
    assert_int_equal(assay_random(0, 0), 0xE220A8397B1DCDAF);
    assert_int_equal(assay_random(0, 1), 0x6E789E6AA1B965F4);
}

/* Keeps the ends of the first 251 chains. */
static void chain_ends(const char *name, uint64_t iterations, double *ends)
{
    assay_info device = h100();
    char *count = assay_format("%lu", (unsigned long)iterations);
    assay_plan plan = plan_for(name, &device, "iterations", count);

    plan.bench->prepare(&plan);
    memcpy(ends, plan.reference, 251 * sizeof *ends);
    assay_plan_free(&plan);
    free(count);
}

/* A chain that settled down would let a kernel skip steps unseen. */
static void flops_chains_show_missing_steps(void **state)
{
    static const char *const cases[] = { "flops/fp16", "flops/fp32", "flops/fp64", "flops/int32" };
    static const uint64_t missing[] = { 1, 128, 4096 };

    (void)state;
    for (size_t c = 0; c < ASSAY_COUNT_OF(cases); c++) {
        double whole[251], cut[251];

        chain_ends(cases[c], 8192, whole);
        for (size_t m = 0; m < ASSAY_COUNT_OF(missing); m++) {
            int differ = 0;

            chain_ends(cases[c], 8192 - missing[m], cut);
            for (int i = 0; i < 251; i++)
                differ += isfinite(whole[i]) && whole[i] != cut[i];
            assert_in_range(differ, 240, 251);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nan_and_infinity_are_wrong_at_any_tolerance),
        cmocka_unit_test(exact_means_every_bit),
        cmocka_unit_test(halves_round_to_nearest_even),
        cmocka_unit_test(inputs_are_the_same_everywhere),
        cmocka_unit_test(flops_chains_show_missing_steps),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
