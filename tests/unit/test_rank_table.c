/* The table, SHOC's table, Prometheus and the hosts at fault, on a run of several ranks. */
#include "edit_records.h"
#include "results_fixture.h"

static record_lines records;
static char *shown;

/* The name is in quotes, as a value of JSON. */
static const char *device_name(int rank)
{
    return assay_internf("\"n%d/cuda:GPU-%d\"", rank, rank);
}

static void begin(int ranks)
{
    clear_records(&records);
    add_record(&records, assay_internf("{\"record\":\"run\",\"run\":\"r\",\"ranks\":%d}", ranks));
    for (int rank = 0; rank < ranks; rank++)
        add_record(&records, assay_internf("{\"record\":\"device\",\"run\":\"r\",\"device\":%s,"
                                           "\"name\":\"Card\",\"rank\":%d,\"host\":\"n%d\","
                                           "\"backend\":\"cuda\"}",
                                           device_name(rank), rank, rank));
}

static size_t add_result(int rank, const char *case_name, double median)
{
    return add_record(
        &records, assay_internf("{\"record\":\"result\",\"run\":\"r\",\"device\":%s,\"rank\":%d,"
                                "\"benchmark\":\"b\",\"case\":\"%s\",\"params\":{\"length\":8},"
                                "\"status\":\"passed\",\"unit\":\"GB/s\",\"median\":%g}",
                                device_name(rank), rank, case_name, median));
}

static void set(size_t record, const char *key, const char *json)
{
    set_key(&records, record, key, json);
}

/* With runs of blanks made one. */
static const char *show(int format)
{
    size_t size, kept = 0;

    free(shown);
    shown = print_lines(&records, format, false, false);
    size = strlen(shown);
    for (size_t i = 0; i <= size; i++) {
        if (shown[i] != ' ' || !kept || shown[kept - 1] != ' ')
            shown[kept++] = shown[i];
    }
    return shown;
}

static void a_line_sums_up_one_model_in_any_order(void **state)
{
    static const double rates[] = { 30, 10, 40, 20 };

    (void)state;
    begin(4);
    for (int rank = 0; rank < 4; rank++) {
        set(add_result(rank, "rate", rates[rank]), "limit", "50");
        set(add_result(rank, "time", rates[rank]), "better", "\"lower\"");
    }
    assert_has(show(ASSAY_FORMAT_TABLE), "cuda b/rate 8 4 10.00 25.00 40.00 100.0 GB/s 50.0%\n"
                                         " slowest: n1 GPU-1 (rank 1): 10.00 GB/s\n");
    assert_has(shown, "cuda b/time 8 4 10.00 25.00 40.00 - GB/s -\n slowest: n2 GPU-2 (rank 2)");
    assert_has(show(ASSAY_FORMAT_SHOC), "b/rate(median)");
}

static void a_failed_result_has_no_part_in_the_figures(void **state)
{
    (void)state;
    begin(12);
    for (int rank = 0; rank < 12; rank++) {
        size_t result = add_result(rank, "rate", rank + 1);

        if (rank >= 2)
            set(result, "status", "\"wrong\"");
    }
    assert_has(show(ASSAY_FORMAT_TABLE), "b/rate 8 2/12 1.000 1.500 2.000 3.000 GB/s");
    assert_int_equal(count_of(shown, "WRONG"), 8);
    assert_has(shown, "and 2 more such failures");
    assert_has(shown, "wrong-answer on n11 (cuda:GPU-11)");
}

static void a_case_that_no_rank_can_do_is_a_note(void **state)
{
    (void)state;
    begin(2);
    for (int i = 0; i < 4; i++) {
        size_t result = add_result(i % 2, i < 2 ? "none" : "some", 5);

        if (i < 3) {
            set(result, "status", "\"unsupported\"");
            set(result, "reason", "\"no fp64\"");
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

            set(add_result(from, "link", slow ? 6 : 11 + (from + to) % 2), "peer", device_name(to));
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
            size_t result;

            if (to == from)
                continue;
            result = add_result(from, "copy", from == 1 || to == 1 ? 2 : 12);
            set(result, "device", assay_internf("\"n/cuda:GPU-%d\"", from));
            set(result, "peer", assay_internf("\"n/cuda:GPU-%d\"", to));
        }
    }
    assert_int_equal(count_of(show(ASSAY_FORMAT_TABLE), "SLOW"), 1);
    assert_has(shown, "SLOW NODE n GPU-1: 6 of its 6 links");
}

static void finish(int status)
{
    add_record(&records, assay_internf("{\"record\":\"end\",\"run\":\"r\",\"exit\":%d}", status));
}

static void fail_link(int from, int to)
{
    size_t result = add_result(from, "link", 0);

    set(result, "status", "\"wrong\"");
    set(result, "peer", device_name(to));
}

static void failed_links_go_to_their_common_end(void **state)
{
    (void)state;
    begin(4);
    fail_link(3, 0);
    assert_string_equal(show(ASSAY_FORMAT_HOSTS), "n0\nn3\n");
    assert_has(show(ASSAY_FORMAT_TABLE), "\nFailed: n0, n3\n");
    fail_link(1, 3);
    fail_link(2, 3);
    finish(1);
    assert_string_equal(show(ASSAY_FORMAT_HOSTS), "n3\n");
    assert_has(show(ASSAY_FORMAT_TABLE), "\nFailed: n3\n");
    assert_int_equal(count_of(show(ASSAY_FORMAT_PROMETHEUS), "assay_result_passed{host=\"n3\""), 3);
    assert_has(shown, "assay_run_success{host=\"n0\"} 1\n");
    assert_has(shown, "assay_run_success{host=\"n3\"} 0\n");
}

static void prometheus_gives_a_result_of_all_ranks_to_its_culprit(void **state)
{
    size_t result;

    (void)state;
    begin(3);
    result = add_result(0, "all", 0);
    set(result, "status", "\"wrong\"");
    set(result, "params", "{\"ranks\":3}");
    finish(1);
    assert_has(show(ASSAY_FORMAT_PROMETHEUS), "assay_result_passed{writer=\"n0/cuda:GPU-0\",");
    assert_int_equal(count_of(shown, "\"} 0\n"), 4);
    set(result, "culprit", device_name(2));
    assert_has(show(ASSAY_FORMAT_PROMETHEUS), "assay_result_passed{host=\"n2\",");
    assert_has(shown, "assay_run_success{host=\"n2\"} 0\n");
    assert_int_equal(count_of(shown, "\"} 0\n"), 2);
}

static void check_for_control_characters(void)
{
    assert_null(strpbrk(show(ASSAY_FORMAT_TABLE), "\033\r"));
    assert_null(strpbrk(show(ASSAY_FORMAT_SHOC), "\033\r"));
}

static void any_value_under_any_key_is_harmless(void **state)
{
    static const char *const values[] = { "null",   "-1",   "1e308",
                                          "[\"\"]", "\"\"", "\"\\u001b[2J\\r\"",
                                          NULL };

    (void)state;
    add_links(3, 1, -1, -1);
    add_result(0, "rate", 1);
    try_values(&records, values, check_for_control_characters);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_sums_up_one_model_in_any_order),
        cmocka_unit_test(a_failed_result_has_no_part_in_the_figures),
        cmocka_unit_test(a_case_that_no_rank_can_do_is_a_note),
        cmocka_unit_test(a_slow_node_is_told_from_a_slow_link),
        cmocka_unit_test(a_slow_card_is_named_once),
        cmocka_unit_test(failed_links_go_to_their_common_end),
        cmocka_unit_test(prometheus_gives_a_result_of_all_ranks_to_its_culprit),
        cmocka_unit_test(any_value_under_any_key_is_harmless),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
