/*
 * Holds the table of models against the real devices of tests/data/devices.tsv. In that file
 * `units` is the driver's count and `cores` the back end's, and - stands for no value. `explained`
 * says why a peak is more than 7% from its data sheet, and `untested` why a published rate is no
 * yardstick.
 */
#include "rated_result.h"

#include "health/pcie_link.h"

enum {
    MAX_COLUMNS = 40,
    DEVICES = 36
};

typedef struct {
    char *line, *cells[MAX_COLUMNS];
} row;

static row header, rows[DEVICES];

static bool read_row(FILE *file, row *into)
{
    size_t room = 0;
    char *rest;

    if (getline(&into->line, &room, file) < 0)
        return false;
    rest = into->line;
    for (int i = 0; i < MAX_COLUMNS; i++)
        into->cells[i] = strsep(&rest, "\t\n");
    return true;
}

static int read_rows(void **state)
{
    FILE *file = fopen(assay_internf("%s/tests/data/devices.tsv", getenv("top_srcdir")), "re");
    bool whole = file && read_row(file, &header);

    (void)state;
    for (int i = 0; i < DEVICES; i++)
        whole = whole && read_row(file, &rows[i]);
    whole = whole && getc(file) == EOF;
    return file && fclose(file) == 0 && whole ? 0 : -1;
}

static const char *text(const row *r, const char *column)
{
    int index = assay_index_of((const char *const *)header.cells, column);

    assert_true(index >= 0);
    return r->cells[index];
}

static double number(const row *r, const char *column)
{
    return strtod(text(r, column), NULL);
}

/* An AMD card has no board name here, which is the harder case. */
static assay_listed_device device_of(const row *r)
{
    double gib = number(r, "memory_gib");
    assay_info info = {
        .units = (uint32_t)number(r, "cores"),
        .clock_hz = 1e6 * number(r, "clock_mhz"),
        .memory_bytes_per_s = 2e6 * number(r, "mem_clock_mhz") * number(r, "bus_bits") / 8,
        .memory_bits = (uint32_t)number(r, "bus_bits"),
        .memory_bytes = (uint64_t)(gib > 0 ? gib : 64) * ASSAY_GI - 200 * ASSAY_MI,
        .cache_bytes = (uint64_t)number(r, "cache_bytes_reported"),
    };

    info.max_buffer_bytes = info.memory_bytes;
    assay_print_to(info.name, sizeof info.name, "%s", text(r, "name"));
    assay_print_to(info.ecc, sizeof info.ecc, "%s",
                   assay_equal(text(r, "ecc"), "on") ? "on" : "off");
    return listed(&info, text(r, "api"));
}

static void each_has_its_model_cache_and_link(void **state)
{
    (void)state;
    for (const row *r = rows; r < rows + DEVICES; r++) {
        assay_listed_device device = device_of(r);
        const assay_model *model = assay_model_of(&device.info);
        const char *link =
            model->c2c_gb_per_s > 0
                ? "C2C"
                : assay_internf("%" PRIu64 "x%" PRIu64, model->pcie_generation, model->pcie_width);

        assert_string_equal(assay_device_record(&device).model, text(r, "model"));
        if (number(r, "real_cache_mib") > 0)
            assert_int_equal(device.info.cache_bytes, number(r, "real_cache_mib") * ASSAY_MI);
        if (assay_equal(text(r, "api"), "cuda"))
            assert_string_equal(link, text(r, "card_pcie"));
        assert_true(model->c2c_gb_per_s > 0 || model->pcie_generation >= 3);
    }
}

static void peaks_are_near_the_data_sheets(void **state)
{
    static const struct {
        const char *column, *word;
        assay_peak_kind kind;
    } sheets[] = { { "sheet_mem_gbs", "memory:", ASSAY_PEAK_MEMORY },
                   { "sheet_fp32_gflops", "fp32:", ASSAY_PEAK_FP32 },
                   { "sheet_fp64_gflops", "fp64:", ASSAY_PEAK_FP64 },
                   { "sheet_half_tensor_gflops", "half:", ASSAY_PEAK_TENSOR_FP16 } };
    int compared = 0;

    (void)state;
    for (const row *r = rows; r < rows + DEVICES; r++) {
        assay_listed_device device = device_of(r);
        assay_device record = assay_device_record(&device);

        for (size_t i = 0; i < ASSAY_COUNT_OF(sheets); i++) {
            double sheet = number(r, sheets[i].column), peak = record.peaks.of[sheets[i].kind];
            double difference = fabs(peak / sheet - 1);
            bool is_explained = strstr(text(r, "explained"), sheets[i].word);

            if (sheet > 0 &&
                !(is_explained ? difference > 0.07 && difference < 0.11 : difference <= 0.07))
                fail_msg("%s: %s %g, against %g", text(r, "device"), sheets[i].word, peak, sheet);
            compared += sheet > 0;
        }
    }
    assert_true(compared > 90);
}

static double link_gb_per_s(const assay_model *model)
{
    assay_pcie_speed speed = { (int16_t)model->pcie_generation, (int16_t)model->pcie_width };

    return model->c2c_gb_per_s > 0 ? model->c2c_gb_per_s : assay_pcie_bytes_per_s(speed) / 1e9;
}

static void healthy_rates_pass_and_three_fifths_are_slow(void **state)
{
    static const char *const cases[][2] = { { "meas_stream_gbs", "memory/triad" },
                                            { "meas_fp32_gflops", "flops/fp32" },
                                            { "meas_fp64_gflops", "flops/fp64" },
                                            { "meas_gemm_half_gflops", "gemm/fp16" },
                                            { "meas_h2d_gbs", "bus/h2d" } };
    int judged = 0;

    (void)state;
    for (const row *r = rows; r < rows + DEVICES; r++) {
        assay_listed_device device = device_of(r);
        double link = link_gb_per_s(assay_model_of(&device.info));
        bool has_met_assay =
            assay_equal(text(r, "model"), "H100 SXM") || assay_equal(text(r, "model"), "H200 SXM");

        for (size_t i = assay_starts_with(text(r, "untested"), "stream:");
             i < ASSAY_COUNT_OF(cases); i++) {
            double rate = number(r, cases[i][0]);

            if (rate <= 0)
                continue;
            expect_verdict(&device, cases[i][1], rate, link, ASSAY_SPEED_OK);
            assert_int_equal(
                expect_verdict(&device, cases[i][1], 0.6 * rate, link, ASSAY_SPEED_SLOW)
                    .threshold_measured,
                has_met_assay);
            judged++;
        }
    }
    assert_true(judged > 80);
}

static assay_listed_device device_named(const char *name)
{
    const row *r = rows;

    while (!assay_equal(text(r, "device"), name))
        assert_true(++r < rows + DEVICES);
    return device_of(r);
}

static void little_fp64_bounds_what_streams_memory(void **state)
{
    assay_listed_device geforce = device_named("RTX 3090"), b300 = device_named("B300 SXM6");
    assay_listed_device h20 = device_named("H20"), h800 = device_named("H800 SXM");

    (void)state;
    /* 164 lanes at 1695 MHz, and six instructions a cell; the memory would allow 58.5. */
    assert_near(expect_verdict(&geforce, "stencil2d/fp64", 38, 0, ASSAY_SPEED_OK).peak, 46.33,
                1e-3);
    assert_near(expect_verdict(&geforce, "stencil2d/fp32", 100, 0, ASSAY_SPEED_OK).peak, 117.0,
                1e-3);
    expect_verdict(&geforce, "stencil2d/fp64", 15, 0, ASSAY_SPEED_SLOW);
    assert_near(expect_verdict(&b300, "reduction/fp64", 4000, 0, ASSAY_SPEED_OK).peak, 4812.0,
                1e-3);
    for (int rate = 610; rate < 1300; rate += 300) {
        expect_verdict(&h20, "flops/fp64", rate, 0, ASSAY_SPEED_OK);
        expect_verdict(&h800, "flops/fp64", rate + 100, 0, ASSAY_SPEED_OK);
    }
    expect_verdict(&h20, "reduction/fp64", 2200, 0, ASSAY_SPEED_OK);
}

static void reports_that_mislead_do_no_harm(void **state)
{
    assay_listed_device old = device_named("B200 (older drivers)"),
                        b300 = device_named("B300 SXM6");
    assay_listed_device geforce = device_named("RTX 4090");

    (void)state;
    assert_near(old.info.memory_bytes_per_s, 7672.3e9, 1e-4);
    expect_verdict(&b300, "bus/h2d", 55.7, 63, ASSAY_SPEED_OK);
    expect_verdict(&b300, "bus/h2d", 0.6 * 55.7, 63, ASSAY_SPEED_SLOW);
    /* It ran at 2655 MHz, and reported 2520. */
    assert_true(expect_verdict(&geforce, "flops/fp32", 86500, 0, ASSAY_SPEED_OK).above_peak);
}

/* The slowest healthy rates that doc/performance.md and tests/data/h100-ten-runs.jsonl give. */
static const struct {
    const char *name;
    double on_h100, on_h200; /* an H200's is 0 where none was recorded */
} defaults[] = {
    { "vecadd/fp32", 3059, 0 },
    { "bus/h2d", 42, 0 },
    { "bus/d2h", 42, 0 },
    { "memory/read", 3161, 0 },
    { "memory/write", 3284, 0 },
    { "memory/copy", 3022, 0 },
    { "memory/triad", 3078, 4401 },
    { "flops/fp32", 66117, 0 },
    { "flops/fp64", 33314, 0 },
    { "launch/latency", 9.6, 0 },
    { "bfs/tree", 29.0, 0 },
    { "fft/fp32", 8390, 0 },
    { "gemm/bf16", 667245, 660000 },
    { "md/fp32", 21321, 0 },
    { "md5/search", 95.0, 0 },
    { "reduction/fp32", 3166, 4523 },
    { "scan/fp32", 2870, 3676 },
    { "sort/pairs", 30.4, 33.5 },
    { "spmv/fp32", 719, 0 },
    { "pipeline/fp32", 51, 0 },
    { "stencil2d/fp32", 372, 517 },
    { "ep/fp64", 805191, 809767 },
    { "rng/philox-u32", 818, 0 },
    { "rng/mrg32k3a-normal", 464, 0 },
};

/* Without a record, the H100's rate must do: what memory bounds grows as memory/triad does. */
static double rate_on_h200(size_t i)
{
    const assay_speed_case *known = assay_speed_case_named(defaults[i].name);
    bool streams = known->share == ASSAY_SHARE_STREAM || known->share == ASSAY_SHARE_PASS;

    return defaults[i].on_h200 > 0 ? defaults[i].on_h200
                                   : defaults[i].on_h100 * (streams ? 4401.0 / 3078 : 1);
}

static void judge_defaults(const char *device_name, bool is_h200)
{
    assay_listed_device device = device_named(device_name);

    for (size_t i = 0; i < ASSAY_COUNT_OF(defaults); i++) {
        const char *name = defaults[i].name;
        double rate = is_h200 ? rate_on_h200(i) : defaults[i].on_h100;
        assay_result result = expect_verdict(&device, name, rate, 63.015, ASSAY_SPEED_OK);

        assert_true(result.peak > 0 || result.expected > 0);
        assert_true(is_h200 || result.threshold_measured);
        expect_verdict(&device, name, rate * (assay_equal(name, "launch/latency") ? 4 : 0.6),
                       63.015, ASSAY_SPEED_SLOW);
    }
    expect_verdict(&device, "bus/h2d", 56, 63.015, ASSAY_SPEED_OK);
    expect_verdict(&device, "pipeline/fp32", 42, 63.015, ASSAY_SPEED_OK);
}

static void every_default_case_has_a_verdict_on_an_h100_and_an_h200(void **state)
{
    char standard[] = "standard", *words[] = { standard };
    size_t of_one_card = 0;
    assay_choices chosen;
    assay_err err;

    (void)state;
    assert_int_equal(assay_catalog_choose(words, 1, &chosen, &err), 0);
    /* No source gives latency a threshold. */
    ASSAY_EACH (choice, chosen)
        of_one_card += !choice->bcase->all_cards && !assay_equal(choice->bench->name, "latency");
    assert_int_equal(of_one_card, ASSAY_COUNT_OF(defaults));
    for (size_t i = 0; i < of_one_card; i++) {
        assay_plan plan = plan_for(defaults[i].name, &(assay_info){ 0 }, NULL, NULL);

        assert_true(plan.bcase->headline);
        assay_plan_free(&plan);
    }
    free(chosen.items);
    judge_defaults("H100 SXM", false);
    judge_defaults("H200 SXM", true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_has_its_model_cache_and_link),
        cmocka_unit_test(peaks_are_near_the_data_sheets),
        cmocka_unit_test(healthy_rates_pass_and_three_fifths_are_slow),
        cmocka_unit_test(little_fp64_bounds_what_streams_memory),
        cmocka_unit_test(reports_that_mislead_do_no_harm),
        cmocka_unit_test(every_default_case_has_a_verdict_on_an_h100_and_an_h200),
    };

    return cmocka_run_group_tests(tests, read_rows, NULL);
}
