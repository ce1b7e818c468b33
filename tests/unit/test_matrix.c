#include "results_fixture.h"

#include "output/report/backend_matrix.h"

static assay_matrix matrix;
static char *shown;

static json_t *device(const char *backend, const char *id, const char *model)
{
    char *name = assay_format("h/%s:%s", backend, id);
    json_t *record = json_pack("{ss ss ss ss ss}", "device", name, "host", "h", "backend", backend,
                               "kind", strncmp(id, "cpu", 3) == 0 ? "cpu" : "gpu", "name", model);

    assay_matrix_device(&matrix, record);
    free(name);
    return record;
}

static void result(const json_t *on, const char *which, int length, const char *status,
                   double median)
{
    bool latency = strcmp(which, "latency") == 0;
    json_t *record =
        json_pack("{ss ss s{si} ss ss ss sf}", "benchmark", "b", "case", which, "params", "length",
                  length, "status", status, "unit", latency ? "us" : "GB/s", "better",
                  latency ? "lower" : "higher", "median", median);

    assay_matrix_result(&matrix, record, on);
    json_decref(record);
}

/* With each run of blanks made one. */
static const char *written(void)
{
    size_t size, kept = 0;
    FILE *out = open_memstream(&shown, &size);

    assay_matrix_write(&matrix, out);
    fclose(out);
    for (size_t i = 0; i <= size; i++) {
        if (shown[i] != ' ' || shown[i + 1] != ' ')
            shown[kept++] = shown[i];
    }
    return shown;
}

static int forget(void **state)
{
    (void)state;
    assay_matrix_free(&matrix);
    matrix = (assay_matrix){ 0 };
    free(shown);
    return 0;
}

static void rates_share_a_row_only_for_the_same_work(void **state)
{
    json_t *cuda = device("cuda", "GPU-1", "Card\x1b"), *opencl = device("opencl", "GPU-1", "Card");
    json_t *openmp = device("openmp", "cpu", "Chip"), *pocl = device("opencl", "cpu-2", "pthread");

    (void)state;
    result(cuda, "copy", 1024, "passed", 3000);
    result(cuda, "latency", 1, "passed", 10);
    result(cuda, "sum", 7, "wrong", 9e9);
    result(opencl, "copy", 1024, "passed", 2999);
    result(opencl, "latency", 1, "passed", 8);
    result(opencl, "sum", 7, "unsupported", 0);
    result(openmp, "copy", 1024, "passed", 30);
    result(pocl, "copy", 512, "passed", 20);
    assert_string_equal(
        written(),
        "\nCard\\x1b (GPU-1): each rate, and its share of the best\n"
        "benchmark size unit cuda opencl\n"
        "b/copy 1Ki GB/s 3000.0 100% 2999.0 99%\n"
        "b/latency 1 us 10.00 80% 8.000 100%\n"
        "b/sum 7 GB/s FAILED -\n"
        "\nChip (cpu): each rate, and its share of the best\n"
        "benchmark size unit openmp opencl\n"
        "b/copy 1Ki GB/s 30.00 100% -\n"
        "b/copy 512 GB/s - 20.00 100%\n"
        "\nEach model, through its best back end: each rate, and its share of the best\n"
        "benchmark size unit Card\\x1b Chip\n"
        "b/copy 1Ki GB/s 3000.0 100% 30.00 1%\n"
        "\nModels are compared only where they did the same work; -s gives all the same sizes.\n");
    json_decref(json_pack("[oooo]", cuda, opencl, openmp, pocl));
}

static void devices_reached_once_get_no_matrix(void **state)
{
    json_t *first = device("cuda", "GPU-1", "Card"), *second = device("cuda", "GPU-2", "Other");

    (void)state;
    result(first, "copy", 1, "passed", 1);
    result(second, "copy", 1, "passed", 2);
    assert_string_equal(written(), "");
    json_decref(json_pack("[oo]", first, second));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(rates_share_a_row_only_for_the_same_work, forget),
        cmocka_unit_test_teardown(devices_reached_once_get_no_matrix, forget),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
