/* assay compare: what changed from the runs of one file to those of another. */
#ifndef ASSAY_ANALYSIS_COMPARE_COMPARE_H
#define ASSAY_ANALYSIS_COMPARE_COMPARE_H

#include "analysis/ledger.h"

/* `noise` is that between runs; 0 for the usual one of each row. */
void assay_compare(const assay_ledger *a, const assay_ledger *b, double threshold, double noise,
                   assay_findings_list *list);

#endif
