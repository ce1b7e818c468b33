#include "print_records.h"
#include "results_fixture.h"

#include "output/legacy_view.h"

static json_t *records;
static char *shown;

static json_t *device_name(int rank)
{
    return json_sprintf("n%d/cuda:GPU-%d", rank, rank);
}

static void begin(int ranks)
{
    json_decref(records);
    records = json_pack("[{ss ss si}]", "record", "run", "run", "r", "ranks", ranks);
    for (int rank = 0; rank < ranks; rank++)
        json_array_append_new(records, json_pack("{ss ss so so ss ss si}", "record", "device",
                                                 "run", "r", "device", device_name(rank), "host",
                                                 json_sprintf("n%d", rank), "backend", "cuda",
                                                 "name", "Card", "rank", rank));
}

static json_t *add_row(int rank, const char *which, double median)
{
    json_t *row =
        json_pack("{ss ss so si ss ss s{si} ss ss sf}", "record", "result", "run", "r", "device",
                  device_name(rank), "rank", rank, "benchmark", "b", "case", which, "params",
                  "length", 8, "status", "passed", "unit", "GB/s", "median", median);

    json_array_append_new(records, row);
    return row;
}

/* With runs of blanks made one. */
static const char *show(int format)
{
    size_t size, kept = 0;
    FILE *out;

    free(shown);
    out = open_memstream(&shown, &size);
    legacy_print(out, format, false, false, records);
    fclose(out);
    for (size_t i = 0; i <= size; i++) {
        if (shown[i] != ' ' || !kept || shown[kept - 1] != ' ')
            shown[kept++] = shown[i];
    }
    return shown;
}

static void a_line_sums_up_like_devices_in_any_order(void **state)
{
    static const double rates[] = { 30, 10, 40, 20 };

    (void)state;
    begin(4);
    for (int rank = 0; rank < 4; rank++) {
        json_object_set_new(add_row(rank, "rate", rates[rank]), "limit", json_real(50));
        json_object_set_new(add_row(rank, "time", rates[rank]), "better", json_string("lower"));
    }
    assert_has(show(ASSAY_FORMAT_TABLE), "cuda b/rate 8 4 10.00 25.00 40.00 100.0 GB/s 50.0%\n"
                                         " slowest: n1 GPU-1 (rank 1): 10.00 GB/s\n");
    assert_has(shown, "cuda b/time 8 4 10.00 25.00 40.00 - GB/s -\n slowest: n2 GPU-2 (rank 2)");
    assert_has(show(ASSAY_FORMAT_SHOC), "b/rate(median)");
}

static void a_failed_row_has_no_part_in_the_figures(void **state)
{
    (void)state;
    begin(12);
    for (int rank = 0; rank < 12; rank++) {
        json_t *row = add_row(rank, "rate", rank + 1);

        if (rank >= 2)
            json_object_set_new(row, "status", json_string("wrong"));
    }
    assert_has(show(ASSAY_FORMAT_TABLE), "b/rate 8 2/12 1.000 1.500 2.000 3.000 GB/s");
    assert_int_equal(count_of(shown, "WRONG"), 8);
    assert_has(shown, "and 2 more such failures");
    assert_has(shown, "n11 (1 row)");
}

static void a_case_that_no_rank_can_do_is_a_note(void **state)
{
    (void)state;
    begin(2);
    for (int i = 0; i < 4; i++) {
        json_t *row = add_row(i % 2, i < 2 ? "none" : "some", 5);

        if (i < 3) {
            json_object_set_new(row, "status", json_string("unsupported"));
            json_object_set_new(row, "reason", json_string("no fp64"));
        }
    }
    assert_has(show(ASSAY_FORMAT_TABLE), "\ncuda unsupported: b/none\n no fp64\n");
    assert_int_equal(count_of(shown, "b/none"), 1);
    assert_has(shown, "b/some 8 1/2 5.000");
}

static void add_links(int nodes, int slow_node, int slow_from, int slow_to)
{
    begin(nodes);
    for (int from = 0; from < nodes; from++) {
        for (int to = from + 1; to < nodes; to++) {
            bool slow =
                from == slow_node || to == slow_node || (from == slow_from && to == slow_to);

            json_object_set_new(add_row(from, "link", slow ? 6 : 11 + (from + to) % 2), "peer",
                                device_name(to));
        }
    }
    show(ASSAY_FORMAT_TABLE);
}

static void a_slow_node_is_told_from_a_slow_link(void **state)
{
    (void)state;
    for (int nodes = 3; nodes <= 8; nodes++) {
        add_links(nodes, -1, -1, -1);
        assert_int_equal(count_of(shown, "SLOW"), 0);
        add_links(nodes, 1, -1, -1);
        assert_int_equal(count_of(shown, "SLOW"), 1);
        assert_has(shown, "SLOW NODE n1:");
        add_links(nodes, -1, 0, 2);
        assert_int_equal(count_of(shown, "SLOW"), 1);
        assert_has(shown, "SLOW LINK n0 GPU-0 (rank 0) to n2 GPU-2: 6.000 GB/s");
    }
    add_links(8, 1, 4, 6);
    assert_int_equal(count_of(shown, "SLOW"), 2);
}

/* Under MPI each card is the near end of some copies, with its rank, and the far end of others. */
static void a_slow_card_is_named_once(void **state)
{
    (void)state;
    begin(4);
    for (int from = 0; from < 4; from++) {
        for (int to = 0; to < 4; to++) {
            if (to != from)
                json_object_update_new(add_row(from, "copy", from == 1 || to == 1 ? 2 : 12),
                                       json_pack("{so so}", "device",
                                                 json_sprintf("n/cuda:GPU-%d", from), "peer",
                                                 json_sprintf("n/cuda:GPU-%d", to)));
        }
    }
    assert_int_equal(count_of(show(ASSAY_FORMAT_TABLE), "SLOW"), 1);
    assert_has(shown, "SLOW NODE n GPU-1: 6 of its 6 links");
}

static void finish(int status)
{
    json_array_append_new(records,
                          json_pack("{ss ss si}", "record", "end", "run", "r", "exit", status));
}

static void fail_link(int from, int to)
{
    json_object_update_new(add_row(from, "link", 0),
                           json_pack("{ss so}", "status", "wrong", "peer", device_name(to)));
}

static void failed_links_go_to_their_common_end(void **state)
{
    (void)state;
    begin(4);
    fail_link(3, 0);
    assert_string_equal(show(ASSAY_FORMAT_HOSTS), "n0\nn3\n");
    assert_has(show(ASSAY_FORMAT_TABLE), "FAILED n0 (1 row), n3 (1 row)\n");
    fail_link(1, 3);
    fail_link(2, 3);
    finish(1);
    assert_string_equal(show(ASSAY_FORMAT_HOSTS), "n3\n");
    assert_has(show(ASSAY_FORMAT_TABLE), "FAILED n3 (3 rows)\n");
    assert_int_equal(count_of(show(ASSAY_FORMAT_PROMETHEUS), "assay_result_passed{host=\"n3\""), 3);
    assert_has(shown, "assay_run_success{host=\"n0\"} 1\n");
    assert_has(shown, "assay_run_success{host=\"n3\"} 0\n");
}

static void prometheus_gives_a_row_of_all_ranks_to_its_culprit(void **state)
{
    json_t *row;

    (void)state;
    begin(3);
    row = add_row(0, "all", 0);
    json_object_update_new(row, parse("{\"status\":\"wrong\",\"params\":{\"ranks\":3}}"));
    finish(1);
    assert_has(show(ASSAY_FORMAT_PROMETHEUS), "assay_result_passed{writer=\"n0/cuda:GPU-0\",");
    assert_int_equal(count_of(shown, "\"} 0\n"), 4);
    json_object_set_new(row, "culprit", device_name(2));
    assert_has(show(ASSAY_FORMAT_PROMETHEUS), "assay_result_passed{host=\"n2\",");
    assert_has(shown, "assay_run_success{host=\"n2\"} 0\n");
    assert_int_equal(count_of(shown, "\"} 0\n"), 2);
}

static void any_value_under_any_key_is_harmless(void **state)
{
    static const char *const values[] = { "null",   "-1",   "1e308",
                                          "[\"\"]", "\"\"", "\"\\u001b[2J\\r\"" };

    (void)state;
    add_links(3, 1, -1, -1);
    add_row(0, "rate", 1);
    for (size_t i = 0; i < json_array_size(records); i++) {
        json_t *record = json_array_get(records, i);

        for (void *at = json_object_iter(record); at; at = json_object_iter_next(record, at)) {
            json_t *original = json_incref(json_object_iter_value(at));

            for (size_t v = 0; v < ASSAY_COUNT_OF(values); v++) {
                json_object_iter_set_new(record, at, json_loads(values[v], JSON_DECODE_ANY, NULL));
                assert_null(strpbrk(show(ASSAY_FORMAT_TABLE), "\033\r"));
                assert_null(strpbrk(show(ASSAY_FORMAT_SHOC), "\033\r"));
            }
            json_object_iter_set_new(record, at, original);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_sums_up_like_devices_in_any_order),
        cmocka_unit_test(a_failed_row_has_no_part_in_the_figures),
        cmocka_unit_test(a_case_that_no_rank_can_do_is_a_note),
        cmocka_unit_test(a_slow_node_is_told_from_a_slow_link),
        cmocka_unit_test(a_slow_card_is_named_once),
        cmocka_unit_test(failed_links_go_to_their_common_end),
        cmocka_unit_test(prometheus_gives_a_row_of_all_ranks_to_its_culprit),
        cmocka_unit_test(any_value_under_any_key_is_harmless),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
