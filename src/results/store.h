/* A result file open for appending, which other processes may be appending to as well. */
#pragma once

#include "results/record.h"

typedef struct assay_store assay_store;

/* Whether a result file of this name is packed with gzip. */
bool assay_store_is_gzip(const char *path);

/* Creates the file if need be. Refuses one that holds something other than records. */
int assay_store_open(const char *path, assay_store **store, assay_err *err);

/* The path of something in the state directory, to free(); NULL if the user has no such directory.
 */
char *assay_store_state_path(const char *name);

/* Opens a new file in the state directory, named after the run that `first` belongs to. */
int assay_store_open_saved(const assay_record *first, assay_store **store, assay_err *err);

const char *assay_store_path(const assay_store *store);

/* `lines` starts with a newline, which is written only if the file's last line lacks its own. */
int assay_store_append(assay_store *store, const char *lines, assay_err *err);

/* Frees the store, also when it fails. */
int assay_store_close(assay_store *store, assay_err *err);

/* Fails if `path` is a regular file that holds records, or that cannot be read to find out. */
int assay_store_protect(const char *path, assay_err *err);
