#include "analysis/history/history.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "bench/catalog.h"
#include "cli/analysis_output.h"
#include "common/util.h"

struct history {
    const char *devices, *cases, *threshold;
};

#define FIELD(name) .offset = offsetof(struct history, name)

static const assay_option options[] = {
    { "device", 'd', ASSAY_TEXT, FIELD(devices), .value_name = "LIST",
      .help = "only these devices: UUIDs or their first digits, hosts or PCI addresses" },
    { "case", 0, ASSAY_TEXT, FIELD(cases), .value_name = "NAME",
      .help = "only this benchmark, BENCHMARK/CASE or set, as for assay run; globs work" },
    { "threshold", 0, ASSAY_TEXT, FIELD(threshold), "2%", .value_name = "PERCENT",
      .help = "the smallest change that counts" },
    { 0 }
};

/* The name itself is kept too, since old runs may have cases that are gone. */
static int choose_cases(const char *given, assay_settings *globs, assay_err *err)
{
    assay_choices cases = { 0 };
    int status = 0;

    if (!given)
        return 0;
    assay_settings_add_word(globs, given);
    if (strcasecmp(given, "burn") != 0 && strncasecmp(given, "burn/", strlen("burn/")) != 0)
        status = assay_catalog_choose(globs->words, 1, &cases, err);
    for (size_t i = 0; i < cases.count; i++) {
        char *name = assay_format("%s/%s", cases.items[i].bench->name, cases.items[i].which->name);

        assay_settings_add_word(globs, name);
        free(name);
    }
    free(cases.items);
    return status;
}

/* A word that is no file is taken for a device, unless it looks like a result file's name. */
static void sort_words(const assay_settings *settings, const char *list, assay_settings *paths,
                       assay_settings *devices)
{
    char *copy = assay_format("%s", list ? list : "");

    for (size_t i = 0; i < settings->word_count; i++) {
        const char *word = settings->words[i];
        bool is_path = strcmp(word, "-") == 0 || access(word, F_OK) == 0 ||
                       strstr(word, ".jsonl") || strstr(word, ".html");

        assay_settings_add_word(is_path ? paths : devices, word);
    }
    for (char *rest = copy, *word; (word = strsep(&rest, ", "));) {
        if (*word)
            assay_settings_add_word(devices, word);
    }
    free(copy);
}

static int history(const assay_invocation *invocation)
{
    assay_settings paths = { 0 }, devices = { 0 }, cases = { 0 };
    struct history given = { 0 };
    assay_findings_list list;
    double threshold;
    assay_err err;
    int status;

    if (assay_options_apply(options, &invocation->settings, &given, &err) ||
        assay_percent_read("--threshold", given.threshold, &threshold, &err) ||
        choose_cases(given.cases, &cases, &err)) {
        assay_settings_free(&cases);
        return assay_exit_with(&err, ASSAY_EXIT_USAGE);
    }
    sort_words(&invocation->settings, given.devices, &paths, &devices);
    list = assay_findings_start();
    status = assay_history(&(assay_history_query){ paths.words, paths.word_count, devices.words,
                                                   devices.word_count, cases.words,
                                                   cases.word_count, threshold },
                           &list, &err);
    assay_settings_free(&paths);
    assay_settings_free(&devices);
    assay_settings_free(&cases);
    if (!status)
        return assay_analysis_write(invocation, "history", &list, ASSAY_EXIT_OK);
    assay_findings_free(&list);
    return assay_exit_with(&err, err.kind == ASSAY_ERR_ABSENT ? ASSAY_EXIT_NOTHING
                                 : err.kind == ASSAY_ERR_SELF ? ASSAY_EXIT_SELF
                                                              : ASSAY_EXIT_USAGE);
}

const assay_command assay_history_command = {
    .name = "history",
    .arguments = "[OPTION...] [DEVICE...] [FILE...]",
    .summary = "follows devices over time",
    .about =
        "Gives each device's results over time, with the date at which a step or a drift began and "
        "what else changed then. It reads the saved runs, through an SQLite index beside them, or "
        "else the files and folders named. A DEVICE is as for -d. The exit status is 0 whatever it "
        "finds, and 3 if there is no such device or row.",
    .options = options,
    .gives_records = true,
    .run = history,
};
