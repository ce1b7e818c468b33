/* A table with an option of each type, for the tests of the option parser. */
#ifndef ASSAY_TESTS_OPTION_FIXTURE_H
#define ASSAY_TESTS_OPTION_FIXTURE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "common/options/option.h"
#include "common/util.h"

typedef struct {
    uint64_t passes, size, length;
    double timeout_s, deadline_s, weight;
    int format;
    bool quiet, no_save;
    const char *tag, *config;
} fields;

static const char *const formats[] = { "table", "jsonl", "csv", NULL };

/* clang-format off */
static const assay_option shared_options[] = {
    { .name = "passes", .letter = 'n', .type = ASSAY_COUNT, .offset = offsetof(fields, passes),
      .preset = "10", .min = 1, .max = 1000, .help = "samples to take" },
    { .name = "size", .letter = 's', .type = ASSAY_COUNT, .offset = offsetof(fields, size),
      .preset = "auto", .min = 1, .max = 4, .help = "problem size" },
    { .name = "timeout", .type = ASSAY_TIME, .offset = offsetof(fields, timeout_s),
      .preset = "2m", .help = "how long one case may take before its worker is given up for lost" },
    { .name = "deadline", .type = ASSAY_TIME, .offset = offsetof(fields, deadline_s),
      .preset = "auto", .help = "limit for all" },
    { .name = "format", .type = ASSAY_CHOICE, .offset = offsetof(fields, format),
      .choices = formats, .help = "what to write" },
    { .name = "quiet", .letter = 'q', .type = ASSAY_FLAG, .offset = offsetof(fields, quiet),
      .help = "say less" },
    { .name = "no-save", .type = ASSAY_FLAG, .offset = offsetof(fields, no_save),
      .preset = "false", .help = "keep nothing" },
    { .name = "tag", .type = ASSAY_TEXT, .offset = offsetof(fields, tag), .help = "a label" },
    { .name = "config", .letter = 'c', .type = ASSAY_TEXT, .offset = offsetof(fields, config),
      .value_name = "FILE", .help = "read options" },
    { 0 }
};

static const assay_option bench_options[] = {
    { .name = "length", .type = ASSAY_COUNT, .offset = offsetof(fields, length),
      .preset = "64Mi", .min = 1, .help = "elements" },
    { .name = "weight", .type = ASSAY_REAL, .offset = offsetof(fields, weight),
      .preset = "0.15", .min_real = -2.5, .max_real = 1e6, .help = "a factor" },
    { 0 }
};
/* clang-format on */

/* The outcome of the last read_arguments. */
static assay_settings settings;
static fields got;
static assay_err err;

#define ARGS(...) ((char *[]){ __VA_ARGS__, NULL })

static inline int read_arguments(char *const *argv)
{
    static const assay_option *const tables[] = { shared_options, bench_options, NULL };
    int argc = 0;

    while (argv[argc])
        argc++;
    assay_settings_free(&settings);
    got = (fields){ .format = -1 };
    if (assay_settings_parse(&settings, tables, argc, argv, &err) < 0 ||
        assay_options_apply(shared_options, &settings, &got, &err) < 0)
        return -1;
    return assay_options_apply(bench_options, &settings, &got, &err);
}

static inline void accepted(char *const *argv)
{
    if (read_arguments(argv) < 0)
        fail_msg("refused: %s", err.text);
}

static inline void refused(char *const *argv, const char *message_part)
{
    if (read_arguments(argv) == 0)
        fail_msg("accepted, where the error should say: %s", message_part);
    if (!strstr(err.text, message_part))
        fail_msg("the error lacks [%s]: %s", message_part, err.text);
}

#endif
