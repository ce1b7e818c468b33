/* assay screen: the devices of a fleet that stand out from their like, or break a contract. */
#ifndef ASSAY_ANALYSIS_SCREEN_SCREEN_H
#define ASSAY_ANALYSIS_SCREEN_SCREEN_H

#include "analysis/ledger.h"

typedef struct {
    const char *benchmark, *which;
    double value; /* in the case's unit, or the fraction of the limit */
    bool is_share;
    size_t group; /* above 0, and the same, for the several cases that one name selects */
} assay_requirement;

/* Starts zeroed. */
typedef struct {
    assay_requirement *floors;
    size_t floor_count;
    uint64_t devices; /* that there must be */
    json_t *hosts;    /* that must have reported, as keys */
} assay_requirements;

/* It moves rows between the ledger's visits, which are then good for nothing else. */
void assay_screen(assay_ledger *ledger, const assay_requirements *contract, double threshold,
                  assay_findings_list *list);

#endif
