#include "analysis/history/history.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "analysis/node_log/node_log.h"
#include "bench/catalog.h"
#include "cli/analysis_output.h"
#include "common/util.h"
#include "health/rejudge.h"
#include "results/saved_runs.h"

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
static int choose_cases(assay_arena *arena, const char *given, assay_texts *globs, assay_err *err)
{
    assay_choices cases = { 0 };
    int status = 0;

    if (!given)
        return 0;
    ASSAY_APPEND(arena, *globs, given);
    if (strcasecmp(given, "burn") != 0 && strncasecmp(given, "burn/", strlen("burn/")) != 0)
        status = assay_catalog_choose((char *const *)globs->items, 1, &cases, err);
    ASSAY_EACH (choice, cases)
        ASSAY_APPEND(arena, *globs,
                     assay_internf("%s/%s", choice->bench->name, choice->bcase->name));
    free(cases.items);
    return status;
}

/* A word that is no file is taken for a device, unless it looks like a result file's name. */
static bool is_path(const char *word)
{
    return assay_equal(word, "-") || access(word, F_OK) == 0 || strstr(word, ".jsonl") ||
           strstr(word, ".html");
}

/* A node that has only ever been checked has a log, and no saved run. */
static int read_saved(assay_db *db, assay_err *err)
{
    if (assay_db_read_saved(db, err) && err->kind != ASSAY_ERR_ABSENT)
        return -1;
    assay_node_logs_read(db);
    return db->runs.count ? 0 : -1;
}

/* Adds the devices that the arguments and -d name to the query, and reads the runs. */
static int read_runs(assay_arena *arena, assay_db *db, const assay_settings *settings,
                     const char *device_list, assay_history_query *query, assay_err *err)
{
    char *rest = device_list ? assay_arena_copy(arena, device_list, strlen(device_list) + 1) : NULL;
    ASSAY_LIST(char *) paths = { 0 };

    for (size_t i = 0; i < settings->word_count; i++) {
        if (is_path(settings->words[i]))
            ASSAY_APPEND(arena, paths, settings->words[i]);
        else
            ASSAY_APPEND(arena, query->devices, settings->words[i]);
    }
    for (const char *word; (word = strsep(&rest, ", "));) {
        if (*word)
            ASSAY_APPEND(arena, query->devices, word);
    }
    if (paths.count ? assay_db_read(db, paths.items, paths.count, err) : read_saved(db, err))
        return -1;
    assay_rejudge_speed(db);
    return 0;
}

static int history(const assay_invocation *invocation)
{
    assay_findings findings = assay_findings_new();
    assay_history_query query = { 0 };
    struct history given = { 0 };
    assay_db db = { 0 };
    assay_err err;
    int status = ASSAY_EXIT_OK;

    if (assay_options_apply(options, &invocation->settings, &given, &err) ||
        assay_percent_read("--threshold", given.threshold, &query.threshold, &err) ||
        assay_findings_read_policy(invocation, &findings, &err) ||
        choose_cases(&findings.arena, given.cases, &query.cases, &err))
        status = ASSAY_EXIT_USAGE;
    else if (read_runs(&findings.arena, &db, &invocation->settings, given.devices, &query, &err) ||
             assay_history(&db, &query, &findings, &err))
        status = err.kind == ASSAY_ERR_ABSENT ? ASSAY_EXIT_NOTHING
                 : err.kind == ASSAY_ERR_SELF ? ASSAY_EXIT_SELF
                                              : ASSAY_EXIT_USAGE;
    if (status == ASSAY_EXIT_OK) {
        status = assay_findings_write(invocation, ASSAY_ANALYSIS_HISTORY, &findings);
    } else {
        assay_findings_free(&findings);
        status = assay_exit_with(&err, status);
    }
    assay_db_free(&db);
    return status;
}

const assay_command assay_history_command = {
    .name = "history",
    .arguments = "[OPTION...] [DEVICE...] [FILE...]",
    .summary = "follows devices over time",
    .about =
        "Gives each device's results and health over time, with the date at which a step or a "
        "drift began and what else changed then. It reads the saved runs, through an SQLite index "
        "beside them, or else the files and directories named. A DEVICE is as for -d. The exit "
        "status is that of the verdict: 1 if a device is failing, and 3 if there is no such device "
        "or result.",
    .options = options,
    .gives_records = true,
    .run = history,
};
