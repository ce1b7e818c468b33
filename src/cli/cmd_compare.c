#include "analysis/compare/compare.h"

#include <string.h>

#include "cli/analysis_output.h"

struct compare {
    const char *threshold, *noise;
};

static const assay_option options[] = {
    { "threshold", 0, ASSAY_TEXT, offsetof(struct compare, threshold), "2%",
      .value_name = "PERCENT", .help = "the smallest change that counts" },
    { "noise", 0, ASSAY_TEXT, offsetof(struct compare, noise), .value_name = "PERCENT",
      .help =
          "the standard deviation between runs, as 'assay history' measures it; by default 0.3% on "
          "a GPU, 2% for gemm and by the host's clock, and 3% over the bus; a shared host needs "
          "more" },
    { 0 }
};

static int check_files(const assay_settings *settings, assay_err *err)
{
    if (settings->word_count != 2)
        return assay_fail(err,
                          "compare takes two result files, and was given %zu; name the earlier one "
                          "first, and join several with cat",
                          settings->word_count);
    if (strcmp(settings->words[0], "-") == 0 && strcmp(settings->words[1], "-") == 0)
        return assay_fail(err,
                          "standard input can be only one of the two; name a file for the other");
    return 0;
}

static int compare(const assay_invocation *invocation)
{
    const assay_settings *settings = &invocation->settings;
    assay_fleet a = { 0 }, b = { 0 };
    assay_findings findings = assay_findings_new();
    struct compare given = { .noise = "0" };
    double threshold, noise;
    assay_err err;
    int status;
    bool failed = assay_options_apply(options, settings, &given, &err) ||
                  assay_percent_read("--threshold", given.threshold, &threshold, &err) ||
                  assay_percent_read("--noise", given.noise, &noise, &err) ||
                  check_files(settings, &err) ||
                  assay_findings_read_policy(invocation, &findings, &err) ||
                  assay_fleet_read(&a, settings->words, 1, &err) ||
                  assay_fleet_read(&b, settings->words + 1, 1, &err);

    if (failed) {
        assay_findings_free(&findings);
        status = assay_exit_with(&err, ASSAY_EXIT_USAGE);
    } else {
        assay_compare(&a, &b, threshold, noise, &findings);
        status = assay_findings_write(invocation, ASSAY_ANALYSIS_COMPARE, &findings);
    }
    assay_fleet_free(&a);
    assay_fleet_free(&b);
    return status;
}

const assay_command assay_compare_command = {
    .name = "compare",
    .arguments = "[OPTION...] A B",
    .summary = "tells what changed between two runs",
    .about =
        "Pairs the devices of two result files or folders, and tells for each case whether B is "
        "faster than A, slower, the same, or undecided. It lists what else differs, such as the "
        "driver. Each case is also tested over all devices of a model. The exit status is 1 if B "
        "is "
        "slower, has a fault, or has lost a host or a GPU, and 3 if it lacks a result that A has.",
    .options = options,
    .gives_records = true,
    .run = compare,
};
