/* An SQLite index of result files. It holds nothing that they do not; doc/history.md has its
 * tables. */
#ifndef ASSAY_RESULTS_INDEX_H
#define ASSAY_RESULTS_INDEX_H

#include <jansson.h>

#include "common/error.h"

typedef struct assay_index assay_index;

/* The index of the saved runs, brought up to date, and rebuilt if it is lost or damaged. */
int assay_index_open_saved(assay_index **index, assay_err *err);

/* An index of these files that lasts until it is closed. */
int assay_index_open_files(char *const *paths, size_t count, assay_index **index, assay_err *err);

void assay_index_close(assay_index *index);

/* These give arrays of objects, or NULL and the error. */

/* Each name that a piece of hardware has had: `hardware`, `device`, `host`, `pci` and `uuid`. */
json_t *assay_index_names(assay_index *index, assay_err *err);

/* The hardware's part in each run: `run` and `device`, and their records `head` and `described`. */
json_t *assay_index_visits(assay_index *index, const char *hardware, assay_err *err);

/* Its own results in order of `time`, with `backend`, and without their samples. */
json_t *assay_index_results(assay_index *index, const char *hardware, assay_err *err);

/* The failed results of runs that have links: `run`, `device`, `peer`, `culprit` and `params`. */
json_t *assay_index_failures(assay_index *index, assay_err *err);

#endif
