/* Made-up runs for the tests of compare and screen. In their JSON, ' stands for ". */
#ifndef ASSAY_TESTS_RUNS_FIXTURE_H
#define ASSAY_TESTS_RUNS_FIXTURE_H

#include "results_fixture.h"

#include "analysis/ledger.h"
#include "results/json.h"

#define GPU(host, id) host "/cuda:GPU-" id
#define CPU(host) host "/openmp:cpu"
#define COMMAND(words) "'command':['assay','run'," words "]"
#define RANKS "'ranks':4,'nodes':4"
#define BURN "'burn_seconds':600"
#define XID "the driver reported Xid 79"
#define FAILS 0

static const char *run_file;
static int run_number;
static char *found;

/* Takes the record. `more` has further members. */
static inline void put(const char *kind, json_t *record, const char *more)
{
    char *members = assay_format("{%s}", more), *line;

    for (char *quote = strchr(members, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';
    json_object_update_new(record, parse(members));
    json_object_update_new(
        record, json_pack("{ss so}", "record", kind, "run", json_sprintf("r%d", run_number)));
    line = json_dumps(record, JSON_COMPACT);
    append_bytes(run_file, line, strlen(line));
    append_bytes(run_file, "\n", 1);
    json_decref(record);
    free(line);
    free(members);
}

/* On that day of January. */
static inline void begin(const char *file, int day, const char *host, const char *more)
{
    run_file = file;
    run_number++;
    put("run",
        json_pack("{so ss}", "started", json_sprintf("2026-01-%02dT09:00:00Z", day), "host", host),
        more);
}

static inline void device(const char *name, const char *more)
{
    const char *uuid = strstr(name, "GPU-");

    put("device",
        json_pack("{ss ss% ss ss ss ss*}", "device", name, "host", name, strcspn(name, "/"),
                  "backend", uuid ? "cuda" : "openmp", "kind", uuid ? "gpu" : "cpu", "name",
                  uuid ? "Card" : "Chip", "uuid", uuid),
        more);
}

/* `median` may be FAILS. */
static inline void row(const char *name, const char *which, double median, const char *more)
{
    json_t *record = json_pack("{ss ss% ss ss ss}", "device", name, "benchmark", which,
                               strcspn(which, "/"), "case", which + strcspn(which, "/") + 1, "unit",
                               "GB/s", "status", median > 0 ? "passed" : "wrong");

    if (median > 0)
        json_object_update_new(record, json_pack("{sf sf sf}", "median", median, "low",
                                                 0.999 * median, "high", 1.001 * median));
    put("result", record, more);
}

static inline void link_row(const char *from, const char *to, double median)
{
    char *more = assay_format("'peer':'%s','peer_rank':1", to);

    row(from, "network/bandwidth", median, more);
    free(more);
}

static inline void healthy(const char *name)
{
    device(name, "");
    row(name, "memory/triad", 3000, "");
}

/* `problem` may be NULL. */
static inline void end(const char *problem)
{
    put("end", json_pack("{si s[s*]}", "exit", problem != NULL, "problems", problem), "");
}

/* A whole run of one healthy device. */
static inline void run_on(const char *file, int day, const char *name, const char *more)
{
    char *host = assay_format("%.*s", (int)strcspn(name, "/"), name);

    begin(file, day, host, more);
    healthy(name);
    end(NULL);
    free(host);
}

static inline void read_ledger(assay_ledger *ledger, const char *file, bool with_noise)
{
    char *path = assay_format("%s", file);
    assay_err err;

    assert_int_equal(assay_ledger_read(ledger, &path, 1, with_noise, &err), 0);
    free(path);
}

/*
 * Takes the list, and leaves all of it in `found`. Gives a word for each fault: its host and any
 * card, or "fleet".
 */
static inline const char *faults_in(assay_findings_list list)
{
    static char words[256];
    const json_t *record;

    *words = '\0';
    ASSAY_JSON_EACH (record, list.records) {
        const char *host = assay_record_text(record, "host");
        const char *uuid = strchr(assay_record_text(record, "uuid"), '-');

        if (json_object_get(record, "fault"))
            assay_print_to(words + strlen(words), sizeof words - strlen(words), "%s%s%s",
                           *words ? " " : "", *host ? host : "fleet", *host && uuid ? uuid : "");
    }
    json_array_append(list.records, list.summary);
    free(found);
    found = json_dumps(list.records, JSON_COMPACT);
    assay_findings_free(&list);
    return words;
}

#endif
