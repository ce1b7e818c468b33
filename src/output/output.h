/* Sends a command's records to the outputs that -o, --format and --no-save ask for. */
#pragma once

#include "output/format.h"

typedef struct {
    const char *path; /* NULL or "-" for standard output */
    int format;       /* an assay_output_format, or -1 where none was given */
    bool save;        /* keep the records in the state directory unless `path` is a result file */
    bool quiet;   /* a table shows only the results that failed or are slow, and the last line */
    bool verbose; /* a table shows each result's details */
    bool keeps_lines; /* the records of a live run keep their `json` */
} assay_destination;

/* A write that fails is reported on standard error, once, and the other outputs go on. */
typedef struct assay_output assay_output;

/* Returns the parts of each record that a database must keep to be shown there. */
unsigned assay_destination_parts(const assay_destination *destination);

/* Fails, having changed nothing, if the path cannot be written or must not be replaced. */
int assay_output_open(const assay_destination *destination, assay_output **output, assay_err *err);

/* Stores and shows a record at once. A run's come together: `run`, each `device`, others, `end`. */
void assay_output_put(assay_output *output, const assay_record *record);

/*
 * Takes a record that assay has encoded, and returns it decoded, until the output's next call. It
 * may wait for the next flush, put or close, so that a flood of records costs few system calls.
 */
const assay_record *assay_output_put_line(assay_output *output, const char *text, size_t length);
void assay_output_flush(assay_output *output);

/* A command's own way to judge its live runs, of which the present one is the last. */
typedef struct {
    void (*judge)(void *context, assay_judgement *judgement, assay_db *live); /* or NULL */
    void *context;
} assay_judge_hook;

/* Judges the live runs. `end`, unless NULL, has the last one's problems, and is not yet written. */
void assay_output_judge(assay_output *output, assay_judgement *judgement, const assay_end *end,
                        assay_judge_hook hook);

/* Returns the live runs. Only those that go to a result file, or keep their lines, are whole. */
const assay_db *assay_output_runs(const assay_output *output);

/* Whether the records are to be kept, and go to a result file in place of the state directory. */
bool assay_output_is_saved_elsewhere(const assay_output *output);

/* Gives the formats the judgement that they are to print, or takes it back for NULL. */
void assay_output_set_judgement(assay_output *output, const assay_judgement *judgement);

/* Writes the alerts as records of that run. The judgement must outlast the output. */
void assay_output_put_judgement(assay_output *output, const assay_judgement *judgement,
                                const char *run);

/*
 * Writes a whole database, in place of the functions above, once it has added the alerts that are
 * not stored in it. Both must outlast the output.
 */
void assay_output_put_db(assay_output *output, assay_db *db, const assay_judgement *judgement);

/* Whether a write has failed so far. */
bool assay_output_failed(const assay_output *output);

/* Completes the outputs, also of a run without `end`. Returns -1 if any write failed. */
int assay_output_close(assay_output *output);
