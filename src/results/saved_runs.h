/* Reads the runs that are saved in the state directory into the database. */
#pragma once

#include "results/db.h"

/*
 * Fills an empty database that keeps no `parts`, as assay_db_read would from that directory. The
 * error is ABSENT if no run has been saved.
 */
int assay_db_read_saved(assay_db *db, assay_err *err);
