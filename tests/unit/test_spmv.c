/* The generated matrices, and how sharp the check is. */
#include "unit.h"

#include "bench/level1/spmv/device_format.h"

static void counts_and_columns(void **state)
{
    static const uint64_t sizes[] = { 1, 2, 8, 16, 17, 33, 99, 1000, 4095, 4096 };

    (void)state;
    for (spmv_pattern pattern = SPMV_BANDED; pattern <= SPMV_UNIFORM; pattern++) {
        for (const uint64_t *n = sizes; n < sizes + ASSAY_COUNT_OF(sizes); n++) {
            uint64_t entries = 0;

            for (uint64_t row = 0; row < *n; row++) {
                uint64_t length = spmv_row_length(pattern, *n, row), least = 0;

                for (uint64_t k = 0; k < length; k++) {
                    assert_in_range(spmv_column(pattern, *n, row, k, length), least, *n - 1);
                    least = spmv_column(pattern, *n, row, k, length) + UINT64_C(1);
                }
                assert_true(length > 0);
                entries += length;
            }
            assert_int_equal(entries, spmv_entries(pattern, *n));
        }
    }
}

/* The harness cuts arrays anywhere, also inside a slice. */
static void any_range_of_the_layout(void **state)
{
    assay_info device = h100();
    assay_plan plan = plan_for("spmv/fp64", &device, "rows", "100");
    double whole[4096], part[702] = { 0 };

    (void)state;
    plan.bench->prepare(&plan);
    assert_int_equal(plan.arrays[SPMV_VALUES].count, ASSAY_COUNT_OF(whole));
    assay_spmv_interleave(&plan, SPMV_VALUES, 0, ASSAY_COUNT_OF(whole), whole);
    assay_spmv_interleave(&plan, SPMV_VALUES, 333, 700, part + 1);
    assert_memory_equal(part + 1, whole + 333, 700 * sizeof *part);
    assert_true(part[0] == 0 && part[701] == 0);
    assay_plan_free(&plan);
}

static void auto_sizes(void **state)
{
    static const struct {
        const char *pattern;
        uint64_t rows;
    } wanted[] = { { "banded", 4 * ASSAY_MI },
                   { "power-law", 8 * ASSAY_MI },
                   { "uniform", 115800 } };
    assay_info device = h100();

    (void)state;
    for (size_t i = 0; i < ASSAY_COUNT_OF(wanted); i++) {
        assay_plan plan = plan_for("spmv/fp32", &device, "pattern", wanted[i].pattern);

        assert_int_equal(plan.arrays[SPMV_Y].count, wanted[i].rows);
        assert_true(plan.footprint > 16 * device.cache_bytes);
        assay_plan_free(&plan);
    }
}

/* Whether a row of these two values passes, if its result is off by this share of its terms. */
static bool passes(const char *name, double first, double second, double share)
{
    uint64_t starts[] = { 0, 2 };
    uint32_t columns[] = { 0, 1 };
    double values[] = { first, second }, y;
    assay_input input = { .sparse = { 1, 2, 2, starts, columns, .values = values } };
    assay_info device = h100();
    assay_plan plan = plan_for(name, &device, NULL, NULL);
    assay_check check = { 0 };

    first *= spmv_x(0);
    second *= spmv_x(1);
    plan.input = &input;
    assay_store_real((assay_type)plan.bcase->variant, &y, 0,
                     first + second + share * (fabs(first) + fabs(second)));
    plan.arrays[SPMV_Y].judge(&plan, 0, 1, &y, &check);
    plan.input = NULL;
    assay_plan_free(&plan);
    return !check.wrong;
}

static void tolerances(void **state)
{
    (void)state;
    assert_true(passes("spmv/fp32", 0.1, -0.7, 2e-7));
    assert_false(passes("spmv/fp32", 0.1, -0.7, 6e-7));
    assert_false(passes("spmv/fp32", 1e-20, -7e-20, -6e-7));
    assert_true(passes("spmv/fp64", 0.1, -0.7, 3e-16));
    assert_false(passes("spmv/fp64", 0.1, -0.7, 1e-15));
    assert_false(passes("spmv/fp64", 0.1, -0.7, (double)NAN));
    assert_true(passes("spmv/fp32", 1, -7, 0));
    assert_false(passes("spmv/fp32", 1, -7, 2e-7));
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(counts_and_columns),
                                        cmocka_unit_test(any_range_of_the_layout),
                                        cmocka_unit_test(auto_sizes),
                                        cmocka_unit_test(tolerances) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
