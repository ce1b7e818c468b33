#include <glob.h>

#include "results_fixture.h"

#define HEAD "{\"record\":\"run\",\"run\":\"../a1\",\"started\":\"2026-01-31T09:00:00Z\"}"
#define STREAM HEAD "\n" END("../a1") "\n"
#define SAVED "assay/runs/20260131T090000Z-a1.jsonl"

enum {
    REFUSED = 2,
    FAILED = 4
};

static assay_err err;

static void put(assay_output *output, const char *text)
{
    assay_output_put_line(output, text, strlen(text));
    assay_output_flush(output);
}

/* Sends STREAM. Standard error goes to the file "said". */
static int send_with(const char *standard_output, const char *path, int format, bool save)
{
    int out = divert(STDOUT_FILENO, standard_output), said = divert(STDERR_FILENO, "said");
    assay_destination to = { .path = path, .format = format, .save = save };
    assay_output *output;
    int status = REFUSED;

    if (assay_output_open(&to, &output, &err) == 0) {
        put(output, HEAD);
        put(output, END("../a1"));
        status = assay_output_close(output) ? FAILED : 0;
    }
    restore(STDERR_FILENO, said);
    restore(STDOUT_FILENO, out);
    return status;
}

static int send_to(const char *path, int format, bool save)
{
    return send_with("shown", path, format, save);
}

static bool exists(const char *pattern)
{
    glob_t found;
    bool any = glob(pattern, 0, NULL, &found) == 0;

    globfree(&found);
    return any;
}

static void a_run_is_saved_unless_told_not_to(void **state)
{
    (void)state;
    assert_int_equal(send_to(NULL, -1, false), 0);
    assert_false(exists("assay"));
    assert_int_equal(send_to(NULL, -1, true), 0);
    assert_has(text_of("shown"), "no results");
    assert_has(text_of("said"), SAVED);
    assert_string_equal(text_of(SAVED), STREAM);

    setenv("XDG_STATE_HOME", "relative", 1);
    assert_int_equal(send_to(NULL, ASSAY_FORMAT_JSONL, true), 0);
    assert_string_equal(text_of("shown"), STREAM);
    assert_string_equal(text_of(".local/state/" SAVED), STREAM);
}

static void an_unusable_state_folder_is_one_warning(void **state)
{
    (void)state;
    write_file("assay", "in the way");
    assert_int_equal(send_to(NULL, -1, true), 0);
    assert_has(text_of("said"), "warning");
    assert_int_equal(count_of(text_of("said"), "\n"), 1);
}

static void the_extension_picks_the_format(void **state)
{
    (void)state;
    assert_int_equal(send_to("r.dat", -1, true), 0);
    assert_int_equal(send_to("r.dat", -1, true), 0);
    assert_string_equal(text_of("r.dat"), STREAM STREAM);
    assert_has(text_of("shown"), "no results");
    assert_false(exists("assay"));

    assert_int_equal(send_to("r.CSV", -1, true), 0);
    assert_has(text_of("r.CSV"), "run,time,tag");
    assert_string_equal(text_of(SAVED), STREAM);
    assert_int_equal(send_to("r.txt", -1, false), 0);
    assert_has(text_of("r.txt"), "no results");
    assert_int_equal(send_to("j.csv", ASSAY_FORMAT_JSONL, false), 0);
    assert_string_equal(text_of("j.csv"), STREAM);
}

static void a_view_replaces_its_file_only_at_the_end(void **state)
{
    assay_destination to = { .path = "link.csv", .format = -1 };
    assay_output *output;
    struct stat info;
    int out;

    (void)state;
    write_file("r.csv", "old\n");
    assert_int_equal(chmod("r.csv", 0640) || symlink("r.csv", "link.csv"), 0);
    assert_int_equal(assay_output_open(&to, &output, &err), 0);
    assert_int_equal(assay_output_close(output), 0);
    assert_string_equal(text_of("r.csv"), "old\n");

    assert_int_equal(assay_output_open(&to, &output, &err), 0);
    out = divert(STDOUT_FILENO, "shown");
    put(output, HEAD);
    restore(STDOUT_FILENO, out);
    assert_string_equal(text_of("r.csv"), "old\n");
    assert_false(exists(".assay*"));
    out = divert(STDOUT_FILENO, "shown");
    assay_output_close(output);
    restore(STDOUT_FILENO, out);
    assert_memory_equal(text_of("r.csv"), "run,time", 8);
    assert_int_equal(stat("r.csv", &info), 0);
    assert_int_equal(info.st_mode & 0777, 0640);
    assert_false(exists(".assay*"));
}

static void bad_outputs_are_refused_at_once(void **state)
{
    (void)state;
    write_file("r.csv", STREAM);
    assert_int_equal(send_to("r.csv", -1, true), REFUSED);
    assert_has(err.text, "is a result file");
    assert_string_equal(text_of("r.csv"), STREAM);
    for (int format = 0; assay_format_names[format]; format++) {
        assert_int_equal(send_to("missing/r", format, true), REFUSED);
        assert_int_equal(send_to("missing/", format, true), REFUSED);
        assert_int_equal(send_to(".", format, true), REFUSED);
        assert_int_equal(send_to("", format, true), REFUSED);
    }
    assert_false(exists("assay"));
}

static void a_full_disk_is_said_once_and_the_rest_goes_on(void **state)
{
    (void)state;
    /* The last has nothing to write of a run without a fault. */
    for (int format = 0; format < ASSAY_FORMAT_HOSTS; format++) {
        unlink(SAVED);
        assert_int_equal(send_to("/dev/full", format, true), FAILED);
        assert_int_equal(count_of(text_of("said"), "No space left"), 1);
        assert_has(text_of("shown"), "no results");
        assert_string_equal(text_of(SAVED), STREAM);
        assert_int_equal(send_to("/dev/null", format, false), 0);
    }
    assert_int_equal(send_with("/dev/full", "r", -1, false), FAILED);
    assert_int_equal(count_of(text_of("said"), "cannot write standard output"), 1);
    assert_string_equal(text_of("r"), STREAM);
}

static void standard_output_gets_one_format(void **state)
{
    static const char *const names[] = { "-", "/dev/stdout", "shown" };

    (void)state;
    for (size_t i = 0; i < ASSAY_COUNT_OF(names); i++) {
        assert_int_equal(send_to(names[i], -1, false), 0);
        assert_string_equal(text_of("shown"), STREAM);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_run_is_saved_unless_told_not_to),
        SCRATCH_TEST(an_unusable_state_folder_is_one_warning),
        SCRATCH_TEST(the_extension_picks_the_format),
        SCRATCH_TEST(a_view_replaces_its_file_only_at_the_end),
        SCRATCH_TEST(bad_outputs_are_refused_at_once),
        SCRATCH_TEST(a_full_disk_is_said_once_and_the_rest_goes_on),
        SCRATCH_TEST(standard_output_gets_one_format),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
