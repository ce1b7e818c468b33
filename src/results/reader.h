/* Reads result files, also gzipped, HTML reports, directories of them, and standard input ("-"). */
#pragma once

#include "results/field.h"

/* What a reading could not use. It starts zeroed; free its arena. */
typedef struct {
    assay_arena arena;
    size_t files;           /* opened so far, the present one included */
    uint64_t digest;        /* of the record that is being taken; the same for each copy of it */
    assay_texts unreadable; /* why each result file that gave no record, or not all, did so */
    assay_texts damaged;    /* the names of the files that have damaged lines */
} assay_scan_log;

typedef struct {
    /*
     * Gets each record once, however often the files repeat it, in the order of the files. So runs
     * may be interleaved, and any record may come late or never. A run has at most one `run` and
     * one `end`. The record is lent: assay_record_copy keeps it. Any thread may make the call, one
     * at a time. Returning -1 ends the reading with that error.
     */
    int (*take)(void *context, const assay_record *record, assay_err *err);
    void *context;
    unsigned parts;      /* ASSAY_WITH_JSON, or 0 */
    assay_scan_log *log; /* may be NULL */
    bool from_directory; /* the paths are a directory's files, which need not be result files */
} assay_scan;

/*
 * A median that does not follow from its samples is recomputed, and its result gets a note.
 * Keeps about 20 bytes for each record, and reports what it leaves out on standard error. Fails if
 * there is no record at all. After any failure, records may have been taken already.
 */
int assay_results_scan(char *const *paths, size_t count, const assay_scan *scan, assay_err *err);

/*
 * Calls `visit` with the path of each file in a directory and in those within it, in the order in
 * which they are read. A directory within it that cannot be listed is given as a file.
 */
typedef int assay_file_visitor(void *context, const char *path, assay_err *err);
int assay_results_walk(const char *directory, assay_file_visitor *visit, void *context,
                       assay_err *err);
