/*
 * The body of the table for a run of several ranks. Devices of one model that did the same work
 * share a line, which is written once the last of them has reported. So few results are kept.
 */
#pragma once

#include "output/format.h"
#include "output/text/columns.h"

typedef struct assay_rank_table assay_rank_table;

/* Starts the table of the printer's present run. All three arguments must outlast it. */
assay_rank_table *assay_rank_table_new(assay_arena *arena, const assay_printer *printer,
                                       assay_cells *cells);

/* Takes each rank's record of each of its devices. */
void assay_rank_table_device(assay_rank_table *table, const assay_device *device);

/* Takes a result, which is only lent. `status` is its status as the table spells it. */
void assay_rank_table_result(assay_rank_table *table, const assay_result *result,
                             const assay_device *device, const char *status);

/* Writes the lines that are left, and the hosts that failed or are slow. */
void assay_rank_table_end(assay_rank_table *table);
