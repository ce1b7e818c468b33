#include "unit.h"

#include "results/codec/codec.h"

static assay_arena arena;

static const assay_record *decode(const char *text)
{
    const assay_record *record = assay_record_decode(&arena, text, strlen(text));

    assert_non_null(record);
    return record;
}

/* JSON for a struct in which every field has a value, and no two numbers are alike. */
static void spell_fields(assay_string *json, const assay_fields *fields, int *serial);

static void spell_value(assay_string *json, const assay_field *field, int *serial)
{
    if (field->object) {
        assay_string members = { 0 };

        spell_fields(&members, field->object, serial);
        assay_string_add(json, "{%s}", assay_string_finish(&members));
    } else if (field->type == ASSAY_FIELD_TEXT) {
        assay_string_add(json, "\"\xc3\xa9\\\"\\n%d\"", ++*serial);
    } else if (field->type == ASSAY_FIELD_REAL) {
        assay_string_add(json, "%d.5", 99 - ++*serial); /* a median is then over its floor */
    } else if (field->type == ASSAY_FIELD_INTEGER) {
        assay_string_add(json, "%d", ++*serial + 1);
    } else if (field->type == ASSAY_FIELD_BOOL) {
        assay_string_add(json, "true");
    } else if (field->type == ASSAY_FIELD_ENUM) {
        assay_string_add(json, "\"%s\"", field->words[1]);
    } else if (field->type == ASSAY_FIELD_BITS) {
        assay_string_add(json, "[\"%s\",\"%s\"]", field->words[0], field->words[2]);
    } else {
        assay_string_add(json, "{\"n\":9007199254740993,\"x\":0.25,\"s\":\"t\",\"q\":[1,null]}");
    }
}

static void spell_fields(assay_string *json, const assay_fields *fields, int *serial)
{
    ASSAY_EACH (field, *fields) {
        if (field->object == &assay_record_fields) {
            assay_string_add(json, "\"record\":\"%s\",\"run\":\"r\"",
                             assay_record_words[fields->kind]);
        } else if (!field->key) {
            spell_fields(json, field->object, serial);
        } else {
            assay_string_join(json, ",", "\"%s\":%s", field->key, field->is_list ? "[" : "");
            spell_value(json, field, serial);
            assay_string_add(json, "%s", field->is_list ? "]" : "");
        }
    }
}

/* Two lines of a table that name one member, or one key, would show here. */
static void every_field_of_every_record_survives_decoding_and_copying(void **state)
{
    (void)state;
    for (assay_record_kind kind = 1; kind < ASSAY_RECORD_KIND_COUNT; kind++) {
        assay_arena first = { 0 };
        assay_string members = { 0 };
        const assay_record *record;
        const char *line;
        int serial = 0;

        spell_fields(&members, assay_fields_of(kind), &serial);
        line = assay_internf("{%s}", assay_string_finish(&members));
        record = assay_record_decode(&first, line, strlen(line));
        assert_non_null(record);
        record = assay_record_copy(&arena, record, ASSAY_WITH_DETAILS);
        assay_arena_free(&first);
        assert_string_equal(assay_record_encode(&arena, record), line);
    }
}

static void unknown_values_are_left_out(void **state)
{
    assay_health *health = ASSAY_NEW(&arena, assay_health);

    (void)state;
    health->base.run = "r";
    health->rank = 0;
    health->device = "\xff";
    health->counts.of[ASSAY_PCIE_REPLAYS] = 0;
    assert_string_equal(
        assay_record_encode(&arena, &health->base),
        "{\"record\":\"health\",\"run\":\"r\",\"rank\":0,\"device\":\"\xef\xbf\xbd\","
        "\"counts\":{\"pcie_replays\":0},\"growth\":{}}");
}

static void a_value_of_the_wrong_type_or_size_is_unknown(void **state)
{
    const assay_result *result = assay_as_result(decode(
        "{\"record\":\"result\",\"status\":\"passed\",\"median\":\"3\",\"rank\":-1,\"cause\":7,"
        "\"seconds\":{},\"work\":8e9,\"sensors\":{\"temperature_c\":4294967295}}"));

    (void)state;
    assert_true(isnan(result->median) && result->rank == -1 && !*result->cause);
    assert_int_equal(result->detail->seconds.count, 0);
    assert_int_equal(result->detail->work, 8000000000);
    assert_int_equal(result->sensors.temperature_c, -1);
}

static void a_later_release_s_status_is_a_failure_and_keeps_its_word(void **state)
{
    const assay_result *result =
        assay_as_result(decode("{\"record\":\"result\",\"status\":\"melted\",\"median\":3}"));

    (void)state;
    assert_true(assay_status_is_failure(result->status) && isnan(result->median));
    assert_string_equal(assay_enum_word(assay_status_words, result->status), "melted");
}

static const assay_workload *workload(const char *members)
{
    return assay_as_result(decode(assay_internf("{\"record\":\"result\",\"benchmark\":\"b\","
                                                "\"case\":\"c\",%s}",
                                                members)))
        ->workload;
}

static void workloads_are_the_same_exactly_if_their_work_is(void **state)
{
#define PARAMS "\"params\":{\"m\":1,\"n\":2}"
    static const char *const others[] = {
        "\"params\":{\"m\":2,\"n\":1}",     "\"params\":{\"m\":1}",
        "\"params\":{\"m\":1,\"n\":\"2\"}", PARAMS ",\"revision\":2",
        PARAMS ",\"unit\":\"us\"",          PARAMS ",\"better\":\"lower\"",
        PARAMS ",\"total\":true",           PARAMS ",\"directions\":2",
        PARAMS ",\"shared_by\":2",
    };
    const assay_workload *usual = workload(PARAMS);

    (void)state;
    assert_ptr_equal(workload("\"params\":{\"n\":2.0,\"m\":1},\"revision\":1,\"better\":\"higher\","
                              "\"shared_by\":1,\"peer\":\"p\""),
                     usual);
    for (size_t i = 0; i < ASSAY_COUNT_OF(others); i++)
        assert_ptr_not_equal(workload(others[i]), usual);
}

static void prose_decides_only_in_a_record_that_lacks_the_fields(void **state)
{
#define PROSE                                                                                      \
    "{\"record\":\"result\",\"status\":\"unsupported\",\"reason\":\"a; b; try c\","                \
    "\"note\":\"above the nominal limit of 1\",\"cause\":\"no cause was found\""
    const assay_result *old = assay_as_result(decode(PROSE "}"));
    const assay_result *today = assay_as_result(decode(PROSE ",\"above_limit\":false}"));

    (void)state;
    assert_true(old->above_peak && old->cause_kind == ASSAY_CAUSE_NOT_FOUND);
    assert_string_equal(old->detail->remedy, "try c");
    assert_false(today->above_peak || today->cause_kind || *today->detail->remedy);
}

static void a_command_of_1_0_gives_its_selection(void **state)
{
    static const struct {
        const char *words;
        assay_scope devices, backends;
    } commands[] = {
        { "\"run\"", ASSAY_SCOPE_ALL, ASSAY_SCOPE_ALL },
        { "\"-qd0\"", ASSAY_SCOPE_SOME, ASSAY_SCOPE_ALL },
        { "\"--device\",\"GPU\",\"--backend=cuda\"", ASSAY_SCOPE_ALL, ASSAY_SCOPE_SOME },
        { "\"-c\",\"file\"", ASSAY_SCOPE_SOME, ASSAY_SCOPE_SOME },
    };

    (void)state;
    for (size_t i = 0; i < ASSAY_COUNT_OF(commands); i++) {
        const assay_run *run = assay_as_run(
            decode(assay_internf("{\"record\":\"run\",\"command\":[%s]}", commands[i].words)));

        assert_int_equal(run->selection.devices, commands[i].devices);
        assert_int_equal(run->selection.backends, commands[i].backends);
    }
}

static void a_problem_of_1_0_is_taken_apart(void **state)
{
    const assay_problem *problems =
        assay_as_end(decode("{\"record\":\"end\",\"problems\":[\"n2, rank 12: GPU-1: Xid: 48\","
                            "\"cuda: no driver\"]}"))
            ->problem_details.items;

    (void)state;
    assert_string_equal(problems[0].host, "n2");
    assert_int_equal(problems[0].rank, 12);
    assert_string_equal(problems[0].hardware, "GPU-1");
    assert_string_equal(problems[0].text, "Xid: 48");
    assert_true(!*problems[1].host && !*problems[1].hardware && problems[1].rank == -1);
    assert_string_equal(problems[1].text, "cuda: no driver");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_field_of_every_record_survives_decoding_and_copying),
        cmocka_unit_test(unknown_values_are_left_out),
        cmocka_unit_test(a_value_of_the_wrong_type_or_size_is_unknown),
        cmocka_unit_test(a_later_release_s_status_is_a_failure_and_keeps_its_word),
        cmocka_unit_test(workloads_are_the_same_exactly_if_their_work_is),
        cmocka_unit_test(prose_decides_only_in_a_record_that_lacks_the_fields),
        cmocka_unit_test(a_command_of_1_0_gives_its_selection),
        cmocka_unit_test(a_problem_of_1_0_is_taken_apart),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
