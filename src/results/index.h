/*
 * The SQLite index of the saved runs, which spares reading every file each time. It holds nothing
 * that they do not. doc/history.md has its tables.
 */
#pragma once

#include <dirent.h>

#include "results/saved_runs.h"

/*
 * Brings the index up to date with the directory of runs, which is open at `path`, or rebuilds it
 * if it is lost or damaged. Then fills the database from it, as assay_db_read_saved promises.
 */
int assay_index_read(assay_db *db, const char *path, DIR *directory, assay_device_filter filter,
                     assay_err *err);
