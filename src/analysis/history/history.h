/* assay history: each device's results over time, and when they changed. */
#pragma once

#include "analysis/findings.h"

typedef struct {
    assay_texts devices; /* UUIDs or their starts, hosts, PCI addresses or IDs; none for all */
    assay_texts cases;   /* globs of BENCHMARK or BENCHMARK/CASE; none for all */
    double threshold;    /* the smallest relative change that counts */
} assay_history_query;

/*
 * Judges the database, and follows the query's devices through it. The error is ABSENT: there is no
 * such device or host.
 */
int assay_history(const assay_db *db, const assay_history_query *query, assay_findings *findings,
                  assay_err *err);
