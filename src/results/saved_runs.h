/* Reads the runs that are saved in the state directory into the database. */
#pragma once

#include "results/db.h"

/* A filter picks hardware by any name that it has had. It may use the ID, host, UUID and PCI
 * address. */
typedef struct {
    bool (*wants)(const void *context, const assay_device *device);
    const void *context;
} assay_device_filter;

/*
 * Adds at least each run of the hardware that the filter wants, with all failures of those runs
 * that have links. Rely on no `round` record, and on no field of a result that lacks `.sql`: the
 * index keeps neither. The error is ABSENT if no run has been saved.
 */
int assay_db_read_saved(assay_db *db, assay_device_filter filter, assay_err *err);
