/* The hosts that are at fault, one a line, for scontrol and the like. */
#include <stdlib.h>
#include <string.h>

#include "health/attribution.h"
#include "output/legacy_view.h"
#include "results/fields.h"
#include "results/json.h"

#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"

typedef struct {
    json_t *written;
    json_t *failures; /* the present run's tally */
} roll;

/* These go into commands, so a name that could be taken for anything else is only mentioned. */
static void write_host(assay_page *page, const char *host)
{
    roll *hosts = page->state;

    if (!*host || json_object_get(hosts->written, host))
        return;
    if (!hosts->written)
        hosts->written = json_object();
    json_object_set_new_nocheck(hosts->written, host, json_true());
    if (*host == '-' || host[strspn(host, PLAIN)])
        assay_log("left out the host \"%s\", whose name is not safe in a command", host);
    else
        fprintf(page->out, "%s\n", host);
}

static void add_finding(assay_page *page, const json_t *record)
{
    if (json_is_true(json_object_get(record, "fault")) ||
        (assay_record_is(record, "record", "tracked") &&
         (assay_record_is(record, "verdict", "worse") ||
          assay_record_is(record, "verdict", "failing"))))
        write_host(page, assay_record_text(record, "host"));
}

static void begin_run(assay_page *page)
{
    ((roll *)page->state)->failures = json_object();
}

static void add_result(assay_page *page, const json_t *result, const json_t *device)
{
    (void)device;
    if (assay_row_outcome_of(result) == ASSAY_ROW_FAILED)
        assay_failure_tally(((roll *)page->state)->failures, assay_failure_of(result));
}

static void end_run(assay_page *page, const json_t *end)
{
    json_t *failures = ((roll *)page->state)->failures, *blamed = assay_failure_hosts(failures);
    const json_t *problem, *unused;
    const char *name;

    json_object_foreach (blamed, name, unused)
        write_host(page, name);
    json_decref(blamed);
    json_decref(failures);
    ASSAY_JSON_EACH (problem, json_object_get(end, "problems")) {
        char *host = assay_problem_host(page->run, problem);

        if (assay_record_number(end, "exit") == ASSAY_EXIT_FAULT)
            write_host(page, host);
        free(host);
    }
}

static void finish(assay_page *page)
{
    json_decref(((roll *)page->state)->written);
}

const assay_view assay_view_hosts = { .state_size = sizeof(roll),
                                      .record = add_finding,
                                      .begin_run = begin_run,
                                      .result = add_result,
                                      .end_run = end_run,
                                      .finish = finish };

ASSAY_LEGACY_FORMATTER(hosts, NULL)
