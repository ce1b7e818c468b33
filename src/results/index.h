/*
 * The SQLite index of the saved runs, which spares reading every file each time. It holds nothing
 * that they do not. doc/history.md has its tables.
 */
#pragma once

#include "results/db.h"

/*
 * Brings the index up to date with the directory of runs, or rebuilds it if it is lost or damaged.
 * Then fills the database from it, as assay_db_read_saved promises. If the index cannot be kept, it
 * says why on standard error, leaves the database empty, and returns false.
 */
bool assay_index_read(assay_db *db, const char *directory);
