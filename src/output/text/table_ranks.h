/*
 * The body of the table for a run of several ranks. Like devices that did like work share a line,
 * which is written once the last of them has reported.
 */
#ifndef ASSAY_OUTPUT_TEXT_TABLE_RANKS_H
#define ASSAY_OUTPUT_TEXT_TABLE_RANKS_H

#include "output/legacy_view.h"
#include "output/text/columns.h"

typedef struct assay_rank_table assay_rank_table;

assay_rank_table *assay_rank_table_new(const assay_page *page, assay_cells *cells);

/* Each rank's record of each of its devices. */
void assay_rank_table_device(assay_rank_table *fleet, const json_t *record);

/* `status` is as the table spells it. */
void assay_rank_table_result(assay_rank_table *fleet, const json_t *result, const json_t *device,
                             const char *status, bool failed);

/* Writes the lines that are left and the hosts that failed or are slow, and frees it. */
void assay_rank_table_end(assay_rank_table *fleet);

#endif
