/* Made-up runs for the tests of compare and screen. In their JSON, ' stands for ". */
#ifndef ASSAY_TESTS_RUNS_FIXTURE_H
#define ASSAY_TESTS_RUNS_FIXTURE_H

#include "results_fixture.h"

#include "analysis/compare/compare.h"
#include "analysis/screen/screen.h"
#include "results/codec/codec.h"

#define GPU(host, id) host "/cuda:GPU-" id
#define CPU(host) host "/openmp:cpu"
#define COMMAND(words) "'command':['assay','run'," words "]"
#define RANKS "'ranks':4,'nodes':4"
#define BURN "'burn_seconds':600"
#define XID "the driver reported Xid 79"
#define FAILS 0

static const char *run_file;
static int run_number;
static const char *found; /* the latest findings, as lines of JSON */

/* Appends a record to the present run. `more` has further members, or is empty. */
static inline void put(const char *kind, const char *members, const char *more)
{
    char *line = assay_format("{'record':'%s','run':'r%d',%s%s%s}\n", kind, run_number, members,
                              *more ? "," : "", more);

    for (char *quote = strchr(line, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';
    append_bytes(run_file, line, strlen(line));
    free(line);
}

/* Begins a run on that day of January. */
static inline void begin(const char *file, int day, const char *host, const char *more)
{
    run_file = file;
    run_number++;
    put("run", assay_internf("'started':'2026-01-%02dT09:00:00Z','host':'%s'", day, host), more);
}

static inline void device(const char *id, const char *more)
{
    const char *uuid = strstr(id, "GPU-");

    put("device",
        uuid ? assay_internf("'device':'%s','kind':'gpu','name':'Card','uuid':'%s'", id, uuid)
             : assay_internf("'device':'%s','kind':'cpu','name':'Chip'", id),
        more);
}

/* Adds a result of a case such as memory/triad. `median` may be FAILS. */
static inline void result(const char *id, const char *name, double median, const char *more)
{
    int length = (int)strcspn(name, "/");
    const char *outcome = median > 0 ? assay_internf("'passed','median':%g,'low':%g,'high':%g",
                                                     median, 0.999 * median, 1.001 * median)
                                     : "'wrong'";

    put("result",
        assay_internf("'device':'%s','benchmark':'%.*s','case':'%s','unit':'GB/s','status':%s", id,
                      length, name, name + length + 1, outcome),
        more);
}

static inline void link_result(const char *from, const char *to, double median)
{
    result(from, "network/bandwidth", median, assay_internf("'peer':'%s','peer_rank':1", to));
}

static inline void healthy(const char *id)
{
    device(id, "");
    result(id, "memory/triad", 3000, "");
}

static inline void health_fault(const char *id, const char *text)
{
    put("health", assay_internf("'device':'%s','faults':['%s']", id, text), "");
}

/* Ends the run as release 1.0 did, with a problem unless that is NULL. */
static inline void end(const char *problem)
{
    put("end", problem ? assay_internf("'exit':1,'problems':['%s']", problem) : "'exit':0", "");
}

/* Adds a whole run of one healthy device. */
static inline void run_on(const char *file, int day, const char *id, const char *more)
{
    begin(file, day, assay_internf("%.*s", (int)strcspn(id, "/"), id), more);
    healthy(id);
    end(NULL);
}

static inline void read_fleet(assay_fleet *fleet, const char *file)
{
    char *path = assay_format("%s", file);
    assay_err err;

    assert_int_equal(assay_fleet_read(fleet, &path, 1, &err), 0);
    free(path);
}

/* Compares the files a and b, and removes b. */
static inline assay_findings compare_files(void)
{
    assay_findings findings = assay_findings_new();
    assay_fleet a = { 0 }, b = { 0 };

    read_fleet(&a, "a");
    read_fleet(&b, "b");
    assay_compare(&a, &b, 0.02, 0, &findings);
    assay_fleet_free(&a);
    assay_fleet_free(&b);
    unlink("b");
    return findings;
}

/* Screens a file, and frees the requirements. */
static inline assay_findings screen_file(const char *file, assay_requirements requirements)
{
    assay_findings findings = assay_findings_new();
    char *path = assay_format("%s", file);
    assay_db db = { 0 };
    assay_err err;

    assert_int_equal(assay_db_read(&db, &path, 1, &err), 0);
    assay_screen(&db, &requirements, 0.075, &findings);
    assay_db_free(&db);
    free(path);
    assay_arena_free(&requirements.arena);
    return findings;
}

static inline void add_fault_word(assay_string *words, const char *host, const char *uuid)
{
    const char *suffix = strchr(uuid, '-');

    assay_string_join(words, " ", "%s%s", *host ? host : "fleet", *host && suffix ? suffix : "");
}

/*
 * Frees the findings, and leaves all of them in `found`. Returns a word for each fault: its host
 * and any GPU, or "fleet".
 */
static inline const char *faults_in(assay_findings findings)
{
    assay_string words = { 0 }, lines = { 0 };

    ASSAY_APPEND(&findings.arena, findings.records, &findings.summary.base);
    ASSAY_EACH_VALUE (record, findings.records) {
        const assay_notice *notice = assay_as_notice(record);
        const assay_change *change = assay_as_change(record);
        const assay_screened *screened = assay_as_screened(record);

        if (notice && notice->fault)
            add_fault_word(&words, notice->host, "");
        if (change && change->fault)
            add_fault_word(&words, change->device.host, change->device.uuid);
        if (screened && screened->fault)
            add_fault_word(&words, screened->device.host, screened->device.uuid);
        assay_string_add(&lines, "%s\n", assay_record_encode(&findings.arena, record));
    }
    found = assay_string_finish(&lines);
    assay_findings_free(&findings);
    return assay_string_finish(&words);
}

#endif
