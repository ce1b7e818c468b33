/* The result database: files of records, and views of them. doc/records.md has the keys. */
#ifndef ASSAY_RESULTS_RESULTS_H
#define ASSAY_RESULTS_RESULTS_H

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "output/output.h"
#include "output/text/table.h"

typedef assay_output assay_sink;
#define assay_sink_open assay_output_open
#define assay_sink_flush assay_output_flush
#define assay_sink_failed assay_output_failed
#define assay_sink_close assay_output_close

/* Fails, having changed nothing, if `path` cannot be written or must not be replaced. */

/*
 * Stores and shows one record at once; the caller keeps its reference. A run's records come
 * together: `run`, each `device`, the results, `end`. A write that fails is reported on standard
 * error, once, and the other outputs go on.
 */
void assay_sink_put(assay_sink *sink, json_t *record);

/*
 * The same for a record that assay has just written out as a line, without the newline; the text
 * may be changed. It may not be stored or shown until the next flush, put or close, so that a
 * flood of records costs few system calls. Returns the record, perhaps without the keys from `work`
 * on.
 */
json_t *assay_sink_put_line(assay_sink *sink, char *text, size_t length);

/* Whether a write has failed so far. */

/* Completes the outputs, also of a run without `end`. Returns -1 if any write failed. */

/* What says how a result was measured and checked, rather than what came of it. */
#define ASSAY_WORKINGS                                                                             \
    "\"seconds\":", "\"check\":", "\"answer\":", "\"work\":", "\"repeats\":",                      \
        "\"transfer_seconds\":", "\"median_with_transfers\":"
#define ASSAY_DETAILS ASSAY_WORKINGS, "\"sensors\":"

/* Who takes the records of result files, one at a time. */
typedef struct {
    /*
     * Gets each record once, however often the files repeat it, in the order of the files. So runs
     * may be interleaved, and any record may come late or never. A run has at most one `run` and
     * one `end`. json_incref keeps a record. Any thread may call it, one at a time.
     * Returning -1 ends the reading with that error.
     */
    int (*take)(void *context, json_t *record, assay_err *err);
    void *context;
    /*
     * Keys of results, each in quotes and with its colon, that may be left out; that is several
     * times faster. Ends with NULL. Given any, medians are not checked against their samples.
     */
    const char *const *unwanted;
} assay_json_scan;

/*
 * Reads result files, HTML reports, folders of them, and standard input for "-". It keeps about
 * 20 bytes for each record. What it leaves out it reports on standard error. Fails if there is no
 * record at all; after any failure, records may have been taken already.
 */
int assay_json_scan_files(char *const *paths, size_t count, const assay_json_scan *scan,
                          assay_err *err);

/*
 * Reads the same into an array of records in the order that assay_sink_put takes, runs in order of
 * first appearance.
 */
int assay_results_read(char *const *paths, size_t count, json_t **records, assay_err *err);

/* Writes a value as one line of JSON. */
void assay_jsonl_write(FILE *out, const json_t *value);

#endif
