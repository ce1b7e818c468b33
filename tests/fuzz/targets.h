/* What must hold for any bytes that a user gives. The fuzzer and test_any_input share it. */
#ifndef ASSAY_TESTS_FUZZ_TARGETS_H
#define ASSAY_TESTS_FUZZ_TARGETS_H

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../unit/print_records.h"
#include "analysis/compare/compare.h"
#include "analysis/history/history.h"
#include "bench/catalog.h"
#include "cli/command.h"
#include "cli/requirements_file.h"
#include "common/util.h"
#include "output/legacy_view.h"

#define MUST(condition)                                                                            \
    ((condition) ? (void)0 : (puts("not so: " #condition), fflush(stdout), abort()))

/* A file in memory, with a name. */
typedef struct {
    int fd;
    char *path;
} input;

static inline input input_of(const void *bytes, size_t size)
{
    input in = { memfd_create("input", 0), NULL };

    MUST(write(in.fd, bytes, size) == (ssize_t)size);
    in.path = assay_format("/proc/self/fd/%d", in.fd);
    return in;
}

static inline void drop_input(input in)
{
    close(in.fd);
    free(in.path);
}

static inline size_t occurrences(const char *text, const char *part)
{
    size_t count = 0;

    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static inline void read_back(const char *page, size_t size, const json_t *records)
{
    input in = input_of(page, size);
    json_t *again;
    assay_err err;

    MUST(occurrences(page, "<script") == 2 && occurrences(page, "</script") == 2);
    MUST(assay_results_read(&in.path, 1, &again, &err) == 0);
    MUST(json_array_size(again) <= json_array_size(records));
    json_decref(again);
    drop_input(in);
}

/* No format but CSV, which quotes it, passes a control character on. */
static inline void show_in_every_format(const json_t *records)
{
    for (int format = 0; assay_format_names[format]; format++) {
        char *text = NULL;
        size_t size = 0;
        FILE *out = open_memstream(&text, &size);

        legacy_print(out, format, false, true, records);
        fclose(out);
        MUST(format == ASSAY_FORMAT_CSV || !strpbrk(text, "\033\r"));
        if (format == ASSAY_FORMAT_HTML)
            read_back(text, size, records);
        free(text);
    }
}

static inline void show_findings(assay_findings_list *list, const char *analysis)
{
    json_t *record;

    json_array_insert(list->records, 0, list->summary);
    json_array_insert_new(list->records, 0,
                          json_pack("{ss ss}", "record", "run", "analysis", analysis));
    ASSAY_JSON_EACH (record, list->records)
        json_object_set_new(record, "run", json_string("r"));
    show_in_every_format(list->records);
    assay_findings_free(list);
}

static inline void judge_history(input in)
{
    assay_findings findings = assay_findings_new();
    assay_db db = { 0 };
    assay_err err;

    if (assay_db_read(&db, &in.path, 1, &err) == 0 &&
        assay_history(&db, &(assay_history_query){ .threshold = 0.02 }, &findings, &err) == 0) {
        assay_findings_list list = assay_findings_start();

        json_decref(list.summary);
        list.summary = json_loads(assay_record_encode(&db.arena, &findings.summary.base), 0, NULL);
        ASSAY_EACH_VALUE (record, findings.records)
            json_array_append_new(list.records,
                                  json_loads(assay_record_encode(&db.arena, record), 0, NULL));
        show_findings(&list, "history");
    }
    assay_arena_free(&findings.arena);
    assay_db_free(&db);
}

static inline void judge_results(input in)
{
    assay_requirement floors[] = { { "vecadd", "fp32", 0.9, true, 0 },
                                   { "launch", "latency", 5, false, 1 } };
    assay_findings_list list;
    assay_ledger ledger;
    assay_err err;

    judge_history(in);
    if (assay_ledger_read(&ledger, &in.path, 1, true, &err) == 0) {
        list = assay_findings_start();
        assay_compare(&ledger, &ledger, 0.02, 0, &list);
        MUST(!assay_findings_count(&list, "slower") && !assay_findings_count(&list, "failed"));
        show_findings(&list, "compare");
        list = assay_findings_start();
        assay_screen(&ledger, &(assay_requirements){ floors, ASSAY_COUNT_OF(floors), .devices = 2 },
                     0.075, &list);
        show_findings(&list, "screen");
    }
    assay_ledger_free(&ledger);
}

static inline void try_as_results(input in)
{
    json_t *records;
    assay_err err;

    if (assay_results_read(&in.path, 1, &records, &err) == 0) {
        show_in_every_format(records);
        judge_results(in);
    }
    json_decref(records);
}

static inline void try_as_terms(input in)
{
    assay_requirements contract = { 0 };
    assay_err err;

    assay_linefile_read(in.path, "file", "it", assay_take_floor, &contract, &err);
    assay_linefile_read(in.path, "file", "it", assay_take_hosts, &contract, &err);
    for (size_t i = 0; i < contract.floor_count; i++)
        MUST(contract.floors[i].value > 0 &&
             (!contract.floors[i].is_share || contract.floors[i].value <= 1));
    assay_requirements_free(&contract);
}

static inline void try_as_options(input in)
{
    const assay_option *tables[32] = { assay_record_options, assay_run_command.options };
    char option[] = "-c", *words[] = { option, in.path };
    assay_settings settings = { 0 };
    size_t count = 2;
    assay_err err;

    for (const assay_bench *const *bench = assay_benchmarks; *bench; bench++)
        tables[count++] = (*bench)->options;
    if (assay_settings_parse(&settings, tables, 2, words, &err) == 0) {
        void *fields = assay_new(1, 64 * ASSAY_KI);

        for (size_t i = 0; i < count; i++)
            assay_options_apply(tables[i], &settings, fields, &err);
        free(fields);
    }
    assay_settings_free(&settings);
}

static inline bool has_entry(const assay_sparse *sparse, uint64_t row, uint64_t column)
{
    for (uint64_t k = sparse->starts[row]; k < sparse->starts[row + 1]; k++) {
        if (sparse->columns[k] == column)
            return true;
    }
    return false;
}

/* Kernels trust all of this. */
static inline void try_as_sparse(input in, assay_sparse_reader *read)
{
    assay_sparse a;
    assay_err err;

    if (read(in.path, ASSAY_MI, &a, &err)) {
        MUST(assay_starts_with(err.text, in.path) && strstr(err.text, "; ") && !a.starts);
        return;
    }
    MUST(a.rows && a.cols && a.starts[0] == 0 && a.starts[a.rows] == a.entries);
    for (uint64_t row = 0; row < a.rows; row++) {
        MUST(a.starts[row] <= a.starts[row + 1]);
        for (uint64_t k = a.starts[row]; k < a.starts[row + 1]; k++) {
            MUST(a.columns[k] < a.cols && (k == a.starts[row] || a.columns[k - 1] < a.columns[k]));
            MUST(read == assay_sparse_read_matrix
                     ? isfinite(a.values[k])
                     : a.columns[k] != row && has_entry(&a, a.columns[k], row));
        }
    }
    assay_sparse_free(&a);
}

static inline void try_as_anything(const void *bytes, size_t size)
{
    input in = input_of(bytes, size);

    try_as_results(in);
    try_as_terms(in);
    try_as_options(in);
    try_as_sparse(in, assay_sparse_read_matrix);
    try_as_sparse(in, assay_sparse_read_graph);
    drop_input(in);
}

#endif
