/* Which device of one file is which of the other. */
#ifndef ASSAY_ANALYSIS_COMPARE_MATCH_DEVICES_H
#define ASSAY_ANALYSIS_COMPARE_MATCH_DEVICES_H

#include "analysis/ledger.h"

/* A device of one file, through one back end. */
typedef struct {
    const assay_ledger *ledger;
    const json_t *way; /* NULL if this side lacks the device */
} assay_side;

typedef struct {
    assay_side sides[2];
} assay_device_match;

/* Gives an array to free(), and adds a notice for each device that A has and B has not. */
assay_device_match *assay_pair_devices(const assay_ledger *a, const assay_ledger *b, size_t *count,
                                       assay_findings_list *list);

#endif
