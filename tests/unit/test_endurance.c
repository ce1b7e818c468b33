#include "results/json.h"
#include "run/burn_stats.h"
#include "unit.h"

static const assay_telemetry cool = { true, 3, .clock_mhz = 1980, .temperature_c = 50 };
static const assay_telemetry hot = { true, 3, .clock_mhz = 1584, .temperature_c = 91,
                                     .held = ASSAY_THROTTLE_HEAT };

static void add(assay_burn_stats *burn, size_t phase, json_t *row, const assay_telemetry *sensors,
                double at_s)
{
    assay_record_set_text(row, "case", phase ? "memory" : "arithmetic");
    json_decref(assay_burn_stats_add(burn, phase, row, sensors, at_s));
    json_decref(row);
}

static json_t *passed(double rate)
{
    return json_pack("{ss sf s{si}}", "status", "passed", "median", rate, "check", "wrong", 0);
}

/* Arithmetic loses a fifth over the first hour of two, and memory a hundredth. */
static void droop_is_from_the_first_minute_to_the_last(void **state)
{
    assay_burn_stats burn = { .planned_s = 7200 };
    json_t *summary, *droops;

    (void)state;
    for (int at_s = 15; at_s < 7200; at_s += 30) {
        double rate = at_s < 60 ? 1000 : at_s < 3600 ? 900 : at_s < 7140 ? 700 : 800;

        add(&burn, 0, passed(rate), at_s < 3600 ? &cool : &hot, at_s);
        add(&burn, 1, passed(at_s < 3600 ? 100 : 99), &cool, at_s + 15);
    }
    summary = assay_burn_stats_summary(&burn, false, 7200);
    droops = json_object_get(summary, "droops");
    assert_string_equal(assay_record_text(summary, "status"), "passed");
    assert_int_equal(assay_record_number(summary, "rounds"), 240);
    assert_int_equal(assay_record_number(summary, "peak_temperature_c"), 91);
    assert_float_equal(assay_record_number(json_array_get(droops, 0), "droop"), 0.2, 1e-6);
    assert_string_equal(assay_record_text(json_array_get(droops, 0), "cause"),
                        "clock held at 1584 of 1980 MHz by heat (91 C)");
    assert_float_equal(assay_record_number(json_array_get(droops, 1), "droop"), 0.01, 1e-6);
    assert_null(json_object_get(json_array_get(droops, 1), "cause"));
    json_decref(summary);
    assay_burn_stats_free(&burn);
}

static void expect_status(const assay_burn_stats *burn, bool interrupted, const char *status)
{
    json_t *summary = assay_burn_stats_summary(burn, interrupted, 30);

    assert_string_equal(assay_record_text(summary, "status"), status);
    json_decref(summary);
}

static void a_pass_needs_a_whole_round(void **state)
{
    assay_burn_stats burn = { .planned_s = 30 };

    (void)state;
    expect_status(&burn, false, "interrupted");
    add(&burn, 0, passed(1), &cool, 15);
    expect_status(&burn, false, "interrupted");
    add(&burn, 1, passed(1), &cool, 30);
    expect_status(&burn, false, "passed");
    expect_status(&burn, true, "interrupted");
    assay_burn_stats_free(&burn);
}

static void wrong_values_outlast_good_rounds_and_are_bounded(void **state)
{
    assay_burn_stats burn = { .planned_s = 30 };

    (void)state;
    for (int round = 0; round < 100; round++)
        add(&burn, 1,
            json_pack("{ss s{si} s{s[{si}]}}", "status", "wrong", "check", "wrong", 3, "answer",
                      "finds", "index", round),
            &cool, round);
    add(&burn, 0, passed(1), &cool, 100);
    add(&burn, 1, passed(1), &cool, 101);
    expect_status(&burn, false, "wrong");
    expect_status(&burn, true, "wrong");
    assert_int_equal(burn.wrong, 300);
    assert_int_equal(json_array_size(burn.finds), 64);
    assert_int_equal(assay_record_number(json_array_get(burn.finds, 63), "round"), 64);
    assay_burn_stats_free(&burn);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(droop_is_from_the_first_minute_to_the_last),
        cmocka_unit_test(a_pass_needs_a_whole_round),
        cmocka_unit_test(wrong_values_outlast_good_rounds_and_are_bounded),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
