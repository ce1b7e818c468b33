#include "device/inventory.h"
#include "measure/footprint.h"
#include "results/field.h"
#include "run/speed_verdict.h"
#include "unit.h"
#include <math.h>

#define WATCHED                                                                                    \
    .monitored = true, .readings = 3,                                                              \
    .facts = { .power_limit_w = 700, .default_power_limit_w = 700, .generation = 5, .width = 16 }

static const assay_telemetry healthy = { WATCHED, .clock_mhz = 1980, .power_w = 500,
                                         .generation = 5, .width = 16 };
static const assay_sharing_info alone = { 1, false };

typedef struct {
    const char *name;
    double share, limit;
    const assay_info *device;
    const assay_telemetry *telemetry;
    assay_sharing_info sharing;
    const char *length;
    bool above_peak;
} scenario;

static assay_result latest;

/* The result lasts until the next call. */
static const assay_result *judge(scenario t)
{
    assay_info card = t.device ? *t.device : h100();
    assay_plan plan = plan_for(t.name, &card, t.length ? "length" : NULL, t.length);
    assay_device device = assay_device_record(
        &(assay_listed_device){ "cuda", .own_units = card.units, .info = card });

    latest = ASSAY_BLANK(assay_result);
    latest.workload = assay_workload_intern(&(assay_workload){
        plan.bench->name, plan.bcase->name, .params = plan.shown, .unit = plan.bcase->unit->name });
    latest.median = t.limit > 0 ? t.share * t.limit : t.share;
    if (t.limit > 0)
        latest.peak = t.limit;
    latest.status = ASSAY_STATUS_PASSED;
    latest.cache = assay_cache_state_of(&plan);
    latest.above_peak = t.above_peak;
    t.telemetry = t.telemetry ? t.telemetry : &healthy;
    t.sharing = t.sharing.sharers ? t.sharing : alone;
    assay_add_speed_verdict(&latest, &plan, &device, t.telemetry, t.sharing);
    if (assay_result_is_slow(&latest))
        assay_add_cause(&latest, &plan, t.telemetry, t.sharing);
    assay_plan_free(&plan);
    return &latest;
}

#define JUDGE(...) judge((scenario){ .name = __VA_ARGS__ })
#define EXPECT_VERDICT(word, ...)                                                                  \
    assert_string_equal(assay_speed_words[JUDGE(__VA_ARGS__)->verdict], word)
#define EXPECT_CAUSE(text, ...) assert_string_equal(JUDGE(__VA_ARGS__)->cause, text)

static void floors_divide_ok_from_slow(void **state)
{
    (void)state;
    EXPECT_VERDICT("ok", "memory/triad", 0.801, 3352);
    EXPECT_VERDICT("slow", "memory/triad", 0.799, 3352);
    EXPECT_VERDICT("ok", "flops/fp64", 0.901, 33454);
    EXPECT_VERDICT("slow", "flops/fp64", 0.899, 33454);
    EXPECT_VERDICT("ok", "stencil2d/fp32", 0.701, 419);
    EXPECT_VERDICT("slow", "stencil2d/fp32", 0.699, 419);
    EXPECT_VERDICT("ok", "bus/h2d", 0.501, 63);
    EXPECT_VERDICT("slow", "bus/h2d", 0.499, 63);
}

static void nothing_is_guessed(void **state)
{
    assay_info compiled = h100();

    (void)state;
    compiled.untuned = true;
    EXPECT_VERDICT("unknown", "memory/triad", 10);
    EXPECT_VERDICT("unknown", "memory/strided-read", 0.1, 3352);
    EXPECT_VERDICT("unknown", "memory/triad", 0.1, 3352, &compiled);
    EXPECT_VERDICT("unknown", "memory/triad", 0.1, 3352, .length = "1Mi");
    EXPECT_VERDICT("unknown", "bus/h2d", 0.1, 63, .length = "1Ki");
    assert_true(isnan(latest.threshold));
}

static void a_card_that_boosts_above_its_peak_is_ok(void **state)
{
    (void)state;
    EXPECT_VERDICT("ok", "flops/fp32", 70000, .above_peak = true);
    EXPECT_VERDICT("unknown", "memory/strided-read", 500, .above_peak = true);
}

static void ecc_in_gddr_lowers_the_floor(void **state)
{
    assay_info a40 = h100();

    (void)state;
    strcpy(a40.name, "NVIDIA A40");
    strcpy(a40.ecc, "on");
    EXPECT_VERDICT("ok", "memory/triad", 0.69, 696, &a40);
    EXPECT_VERDICT("slow", "memory/triad", 0.67, 696, &a40);
}

static void the_power_cap_alone_is_healthy(void **state)
{
    assay_telemetry capped = healthy;

    (void)state;
    capped.clock_mhz = 1584;
    capped.power_w = 698;
    capped.throttled = ASSAY_THROTTLE_POWER_CAP;
    EXPECT_VERDICT("ok", "flops/fp64", 0.79, 33454, .telemetry = &capped);
    assert_non_null(strstr(latest.note, "1584 of 1980 MHz"));
    EXPECT_VERDICT("slow", "flops/fp64", 0.7, 33454, .telemetry = &capped);
    capped.throttled |= ASSAY_THROTTLE_HEAT;
    EXPECT_CAUSE("clock held at 1584 of 1980 MHz by heat", "flops/fp64", 0.79, 33454,
                 .telemetry = &capped);
}

static void a_slow_copy_is_put_down_to_the_link(void **state)
{
    assay_telemetry link = healthy;

    (void)state;
    link.width = 8;
    EXPECT_CAUSE("link is x8, the card supports x16", "bus/d2h", 0.4, 63, .telemetry = &link);
    link.width = 16;
    link.generation = 3;
    link.replays = 900;
    EXPECT_CAUSE("link is PCIe 3.0, the card supports 5.0; the link had to repeat 900 packets",
                 "bus/d2h", 0.2, 63, .telemetry = &link);
    assert_int_equal(latest.cause_kind, ASSAY_CAUSE_LINK);
    EXPECT_CAUSE("no cause was found in the card's clocks, link or processes", "memory/triad", 0.2,
                 3352, .telemetry = &link);
    assert_int_equal(latest.cause_kind, ASSAY_CAUSE_NOT_FOUND);
}

static void energy_belongs_to_one_row(void **state)
{
    (void)state;
    assert_near(1e12 * judge((scenario){ "flops/fp32", .share = 50000 })->joules_per_work, 10.0,
                1e-4);
    assert_near(1e3 * judge((scenario){ "launch/latency", .share = 4 })->joules_per_work, 2.0,
                1e-4);
    EXPECT_CAUSE("2 ranks share the card", "memory/triad", 0.5, 3352, .sharing.sharers = 2);
    assert_true(isnan(latest.joules_per_work));
}

static assay_telemetry between(const assay_monitored_gpu *card, double from_s, double until_s)
{
    return assay_telemetry_of(card, (assay_load_times){ from_s, from_s, until_s }, 1);
}

static void the_brake_counts_once_and_heat_in_a_quarter(void **state)
{
    assay_reading readings[20];
    assay_monitored_gpu card = { .readings = { readings, 20 } };

    (void)state;
    for (int i = 0; i < 20; i++)
        readings[i] =
            (assay_reading){ i, .throttled =
                                    i >= 16 ? ASSAY_THROTTLE_HEAT | ASSAY_THROTTLE_HARDWARE : 0 };
    assert_int_equal(between(&card, 0, 19).throttled, 0);
    assert_int_equal(between(&card, 4, 19).throttled,
                     ASSAY_THROTTLE_HEAT | ASSAY_THROTTLE_HARDWARE);
    readings[1].throttled = ASSAY_THROTTLE_BRAKE;
    assert_int_equal(assay_telemetry_of(&card, (assay_load_times){ 1, 2, 15 }, 1).throttled,
                     ASSAY_THROTTLE_BRAKE);
    readings[3].throttled = ASSAY_THROTTLE_HARDWARE;
    assert_int_equal(between(&card, 2, 15).throttled, 0);
    readings[9].throttled = ASSAY_THROTTLE_HARDWARE;
    assert_int_equal(between(&card, 2, 15).throttled, ASSAY_THROTTLE_HARDWARE);
}

static void the_nearest_reading_stands_in(void **state)
{
    assay_reading readings[] = { { 1, .clock_mhz = 900, .temperature_c = 60 },
                                 { 2, .clock_mhz = 1500, .temperature_c = 50 } };
    assay_monitored_gpu card = { .readings = { readings, 2 } };
    assay_telemetry idle = between(&card, 1.2, 1.4);

    (void)state;
    assert_true(assay_telemetry_of(&card, (assay_load_times){ 0.9, 1.2, 1.4 }, 1).clock_mhz == 900);
    assert_true(between(&card, 1.9, 1.95).clock_mhz == 1500);
    assert_true(idle.readings == 1 && idle.temperature_c == 50 && idle.clock_mhz == 0);
    assert_int_equal(between(&card, NAN, NAN).readings, 1);
}

static void only_readings_of_the_samples_count(void **state)
{
    assay_reading readings[200];
    assay_monitored_gpu card = { .readings = { readings, 200 } };
    assay_telemetry c;

    (void)state;
    for (int i = 0; i < 200; i++)
        readings[i] = (assay_reading){ i / 16.0,
                                       i % 7 ? 0 : 1 + i * 400 / 16.0,
                                       i < 16 ? 345 : 1980,
                                       .power_w = i < 32 ? 100 : 600,
                                       .power_lags = true,
                                       .throttled = i == 20 ? ASSAY_THROTTLE_HEAT : 0,
                                       .processes = 1 };
    c = between(&card, 1, 3);
    assert_true(c.readings == 33 && c.clock_mhz == 1980 && c.power_w == 600 && !c.throttled &&
                !c.other_procs);
    assert_true(between(&card, 1, 1.5).power_w == 0);  /* it still lags */
    assert_true(between(&card, 1, 11).power_w == 400); /* from the energy counter */
    assert_true(between(&card, 20, 21).clock_mhz == 0);
    for (int i = 0; i < 200; i++)
        readings[i].power_lags = false;
    /* The first two are still of the time before; but a short result has no better one. */
    assert_true(between(&card, 30 / 16.0, 33 / 16.0).power_w == 600);
    assert_true(between(&card, 31 / 16.0, 32 / 16.0).power_w == 600);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(floors_divide_ok_from_slow),
        cmocka_unit_test(nothing_is_guessed),
        cmocka_unit_test(a_card_that_boosts_above_its_peak_is_ok),
        cmocka_unit_test(the_brake_counts_once_and_heat_in_a_quarter),
        cmocka_unit_test(the_nearest_reading_stands_in),
        cmocka_unit_test(ecc_in_gddr_lowers_the_floor),
        cmocka_unit_test(the_power_cap_alone_is_healthy),
        cmocka_unit_test(a_slow_copy_is_put_down_to_the_link),
        cmocka_unit_test(energy_belongs_to_one_row),
        cmocka_unit_test(only_readings_of_the_samples_count),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
