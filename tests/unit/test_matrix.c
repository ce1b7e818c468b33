/* The matrix of back ends at the end of the table. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "common/util.h"
#include "output/report/report.h"

static assay_db db;
static char *shown;

/* Returns the device's ID. */
static const char *device(const char *backend, const char *id, const char *model)
{
    assay_device record = ASSAY_BLANK(assay_device);

    record.id = assay_internf("h/%s:%s", backend, id);
    record.kind = assay_starts_with(id, "cpu") ? ASSAY_DEVICE_CPU : ASSAY_DEVICE_GPU;
    record.name = model;
    assay_device_complete(&record);
    assay_db_add(&db, &record.base);
    return record.id;
}

static void result(const char *on, const char *which, int length, assay_status status,
                   double median)
{
    bool latency = assay_equal(which, "latency");
    assay_workload workload = { "b", which, .unit = latency ? "us" : "GB/s",
                                .better = latency ? ASSAY_BETTER_LOWER : ASSAY_BETTER_HIGHER };
    assay_result record = ASSAY_BLANK(assay_result);

    assay_values_set(&db.arena, &workload.params, assay_integer_value("length", length));
    record.device = on;
    record.workload = assay_workload_intern(&workload);
    record.status = status;
    record.median = median;
    assay_db_add(&db, &record.base);
}

static const char *printed(void)
{
    size_t size;
    FILE *out = open_memstream(&shown, &size);

    assay_report_backends_as_text(
        &(assay_printer){ .out = out, .db = &db, .run = db.runs.items[0] });
    fclose(out);
    return shown;
}

static int forget(void **state)
{
    (void)state;
    assay_db_free(&db);
    free(shown);
    return 0;
}

static void rates_share_a_row_only_for_the_same_work(void **state)
{
    const char *cuda = device("cuda", "GPU-1", "Card\x1b");
    const char *opencl = device("opencl", "GPU-1", "Card");
    const char *openmp = device("openmp", "cpu", "Chip");
    const char *pocl = device("opencl", "cpu-2", "pthread");

    (void)state;
    result(cuda, "copy", 1024, ASSAY_STATUS_PASSED, 3000);
    result(cuda, "latency", 1, ASSAY_STATUS_PASSED, 10);
    result(cuda, "sum", 7, ASSAY_STATUS_WRONG, 9e9);
    result(opencl, "copy", 1024, ASSAY_STATUS_PASSED, 2999);
    result(opencl, "latency", 1, ASSAY_STATUS_PASSED, 8);
    result(opencl, "sum", 7, ASSAY_STATUS_UNSUPPORTED, 0);
    result(openmp, "copy", 1024, ASSAY_STATUS_PASSED, 30);
    result(pocl, "copy", 512, ASSAY_STATUS_PASSED, 20);
    assert_string_equal(
        printed(),
        "\nCard\\x1b (GPU-1): each rate, and its share of the best\n"
        "benchmark                size unit                cuda         opencl\n"
        "b/copy                    1Ki GB/s         3000.0 100%    2999.0  99%\n"
        "b/latency                   1 us            10.00  80%     8.000 100%\n"
        "b/sum                       7 GB/s              FAILED              -\n"
        "\nChip (cpu): each rate, and its share of the best\n"
        "benchmark                size unit              openmp         opencl\n"
        "b/copy                    1Ki GB/s          30.00 100%              -\n"
        "b/copy                    512 GB/s                   -     20.00 100%\n"
        "\nEach model, through its best back end: each rate, and its share of the best\n"
        "benchmark                size unit            Card\\x1b           Chip\n"
        "b/copy                    1Ki GB/s         3000.0 100%     30.00   1%\n"
        "\nModels are compared only where they did the same work; -s gives all the same sizes.\n");
}

static void a_wide_row_stays_on_one_line(void **state)
{
    (void)state;
    for (int i = 1; i <= 5; i++)
        result(device("opencl", assay_internf("cpu-%d", i), "Chip"), "a-very-long-name-of-a-case",
               1234567891, ASSAY_STATUS_PASSED, i);
    assert_non_null(strstr(printed(), "\nb/a-very-long-name-of-a-case 1234567891 GB/s     "
                                      "     1.000  20%     2.000  40%     3.000  60%"
                                      "     4.000  80%     5.000 100%\n"));
}

static void devices_reached_once_get_no_matrix(void **state)
{
    (void)state;
    result(device("cuda", "GPU-1", "Card"), "copy", 1, ASSAY_STATUS_PASSED, 1);
    result(device("cuda", "GPU-2", "Other"), "copy", 1, ASSAY_STATUS_PASSED, 2);
    assert_string_equal(printed(), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(rates_share_a_row_only_for_the_same_work, forget),
        cmocka_unit_test_teardown(a_wide_row_stays_on_one_line, forget),
        cmocka_unit_test_teardown(devices_reached_once_get_no_matrix, forget),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
