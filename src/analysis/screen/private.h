/* What the parts of assay screen share. */
#ifndef ASSAY_ANALYSIS_SCREEN_PRIVATE_H
#define ASSAY_ANALYSIS_SCREEN_PRIVATE_H

#include "analysis/screen/screen.h"

#define ASSAY_COHORT_BINS 40

/* A device through one back end, and what is wrong with it. */
typedef struct {
    assay_visit *visit;          /* its latest, with the latest rows of each case, sorted by work */
    const assay_visit *ordinary; /* its latest that is no burn, if it has one */
    json_t *flaws;               /* NULL while it has none */
    double shortfall;
    bool judged; /* its speed was held against peers or a floor */
} assay_subject;

/* Appends a flaw, about a case unless `work` is NULL, and lends it. */
json_t *assay_json_flaw(assay_subject *subject, const char *kind, const json_t *work);

/* The same for a row that is slower than `expected`, which `what` names. `hint` may be empty. */
json_t *assay_flaw_slow(assay_subject *subject, const char *kind, const json_t *work,
                        const assay_mark *mark, double expected, const char *what,
                        const char *hint);

/* Where the rows of one work end, that start at `first`. */
const assay_mark *assay_rows_end(const assay_visit *visit, const assay_mark *first);

/*
 * The one that stands for those rows; NULL if none passed. A device has several if they are links,
 * or if ranks share it. The middle one counts, so that a slow node does not take its partners
 * along.
 */
const assay_mark *assay_rows_middle(const json_t *work, const assay_mark *first,
                                    const assay_mark *end);

/* Holds devices of one model and back end against each other. `cohorts` gets a record for each
 * work. */
void assay_screen_peers(const assay_ledger *ledger, assay_subject *const *subjects, size_t count,
                        double threshold, assay_findings_list *notices,
                        assay_findings_list *cohorts);

void assay_screen_contract(const assay_ledger *ledger, assay_subject *subjects, size_t count,
                           const assay_requirements *contract, assay_findings_list *notices);

#endif
