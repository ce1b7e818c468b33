#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include "common/text.h"
#include "common/util.h"

static void counts_are_exact(void **state)
{
    (void)state;
    assert_string_equal(assay_text_count(0).text, "0");
    assert_string_equal(assay_text_count(1001).text, "1001");
    assert_string_equal(assay_text_count(1024).text, "1Ki");
    assert_string_equal(assay_text_count(64 * ASSAY_MI).text, "64Mi");
    assert_string_equal(assay_text_count(1536 * ASSAY_MI).text, "1536Mi");
    assert_string_equal(assay_text_count(2 * ASSAY_GI + 1).text, "2147483649");
    assert_string_equal(assay_text_count(2048 * ASSAY_GI * ASSAY_KI).text, "2048Ti");
    assert_string_equal(assay_text_count(10000000000).text, "10000000000");
    assert_string_equal(assay_text_count(UINT64_MAX).text, "18446744073709551615");
}

static void bytes_and_seconds_are_rounded(void **state)
{
    (void)state;
    assert_string_equal(assay_text_bytes(0).text, "0 B");
    assert_string_equal(assay_text_bytes(1023).text, "1023 B");
    assert_string_equal(assay_text_bytes(ASSAY_MI - 1).text, "1 MiB");
    assert_string_equal(assay_text_bytes(50 * ASSAY_MI).text, "50 MiB");
    assert_string_equal(assay_text_bytes(81090 * ASSAY_MI).text, "79.2 GiB");
    assert_string_equal(assay_text_bytes(UINT64_MAX).text, "16 EiB");
    assert_string_equal(assay_text_seconds(0).text, "0 s");
    assert_string_equal(assay_text_seconds(32e-9).text, "32 ns");
    assert_string_equal(assay_text_seconds(346.2e-6).text, "346 us");
    assert_string_equal(assay_text_seconds(999.7e-6).text, "1 ms");
    assert_string_equal(assay_text_seconds(1.25e-3).text, "1.25 ms");
    assert_string_equal(assay_text_seconds(90).text, "90 s");
    assert_string_equal(assay_text_seconds(7200).text, "7200 s");
}

static void check_utf8(const char *bytes, const char *expected)
{
    char *valid = assay_text_utf8(bytes);

    assert_string_equal(valid, expected);
    free(valid);
}

static void any_bytes_become_utf8(void **state)
{
    (void)state;
    check_utf8("", "");
    check_utf8("Z\u00fcrich\n\u20ac\U0001F600", "Z\u00fcrich\n\u20ac\U0001F600");
    check_utf8("Z\xfcrich", "Z\ufffdrich");
    check_utf8("cut \xe2\x82", "cut \ufffd\ufffd");
    check_utf8("\xc0\x80", "\ufffd\ufffd");                     /* overlong */
    check_utf8("\xed\xa0\x80", "\ufffd\ufffd\ufffd");           /* a surrogate */
    check_utf8("\xf4\x90\x80\x80", "\ufffd\ufffd\ufffd\ufffd"); /* beyond Unicode */
}

static void check_printable(const char *text, const char *expected)
{
    char *safe = assay_text_printable(text);

    assert_string_equal(safe, expected);
    free(safe);
}

static void controls_are_spelled_out(void **state)
{
    (void)state;
    check_printable("Z\u00fcrich \u20ac a\\b", "Z\u00fcrich \u20ac a\\b");
    check_printable("\033[2J\r\n\t\x7f", "\\x1b[2J\\r\\n\\t\\x7f");
    check_printable("\xc2\x9b", "\\xc2\\x9b"); /* a C1 control, in valid UTF-8 */
    check_printable("\xe2\x80\xae\xe2\x80\xac",
                    "\\xe2\\x80\\xae\\xe2\\x80\\xac"); /* right to left */
    check_printable("\x9b\xff\xe2\x82", "\\x9b\\xff\\xe2\\x82");
}

static void say_writes_one_safe_line(void **state)
{
    FILE *file = tmpfile();
    int saved = dup(STDERR_FILENO);
    char text[64] = "";

    (void)state;
    assert_non_null(file);
    assert_true(saved >= 0);
    dup2(fileno(file), STDERR_FILENO);
    assay_log("no %s", "a\nb");
    dup2(saved, STDERR_FILENO);
    assert_true(pread(fileno(file), text, sizeof text - 1, 0) > 0);
    assert_string_equal(text, "assay: no a\\nb\n");
    close(saved);
    fclose(file);
}

static void check_wrap(size_t column, size_t indent, const char *text, const char *expected)
{
    char written[256] = "";
    FILE *out = fmemopen(written, sizeof written, "w");

    assay_text_wrap(out, column, indent, text);
    fclose(out);
    assert_string_equal(written, expected);
}

static void wrapping_fills_80_columns(void **state)
{
    char word[100] = "", line[101];

    (void)state;
    check_wrap(0, 0, "", "\n");
    check_wrap(73, 2, "one two three", "one two\n  three\n");
    check_wrap(74, 2, "one two three", "one\n  two three\n");
    check_wrap(73, 2, "\u00f6ne tw\u00f6", "\u00f6ne tw\u00f6\n");
    check_wrap(79, 2, "one", "\n  one\n");
    check_wrap(2, 2, "one \n\n two", "one\n\n   two\n");
    memset(word, 'w', sizeof word - 1);
    assay_print_to(line, sizeof line, "%s\n", word);
    check_wrap(2, 2, word, line);
}

static void roff_gets_no_requests(void **state)
{
    char written[256] = "";
    FILE *out = fmemopen(written, sizeof written, "w");

    (void)state;
    assay_text_roff(out, ".so a.b\n'br \\fB --n 2^3 \u00b5s\n.x");
    fclose(out);
    assert_string_equal(written, "\\&.so a.b\n\\(aqbr \\efB \\-\\-n 2\\(ha3 \\[u00B5]s\n\\&.x\n");
}

static void check_nearest(const char *typed, const char *expected)
{
    static const char *const names[] = { "memory/copy", "memory", "bus", "reduction",
                                         "ep",          "fp16",   "fp32" };
    assay_nearest nearest = { .typed = typed };

    for (size_t i = 0; i < ASSAY_COUNT_OF(names); i++)
        assay_nearest_offer(&nearest, names[i]);
    assert_string_equal(nearest.best, expected);
}

static void only_near_names_are_suggested(void **state)
{
    (void)state;
    check_nearest("redcution", "reduction");
    check_nearest("REDUCTOIN", "reduction");
    check_nearest("reduc", "reduction");
    check_nearest("bsu", "bus"); /* near enough only if a swap is one edit */
    check_nearest("mem", "memory");
    check_nearest("fp33", "fp32");
    check_nearest("stencil", "");
    check_nearest("x", "");
    check_nearest("", "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_are_exact),         cmocka_unit_test(bytes_and_seconds_are_rounded),
        cmocka_unit_test(any_bytes_become_utf8),    cmocka_unit_test(controls_are_spelled_out),
        cmocka_unit_test(say_writes_one_safe_line), cmocka_unit_test(wrapping_fills_80_columns),
        cmocka_unit_test(roff_gets_no_requests),    cmocka_unit_test(only_near_names_are_suggested),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
