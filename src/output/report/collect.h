/* All of a command's records, sorted for the views that can say nothing until they have the last.
 */
#ifndef ASSAY_OUTPUT_REPORT_COLLECT_H
#define ASSAY_OUTPUT_REPORT_COLLECT_H

#include "output/legacy_view.h"
#include "results/fields.h"

/* Starts zeroed, and Jansson takes NULL for an empty array or object. */
typedef struct {
    json_t *records;  /* all of them, in order */
    json_t *runs;     /* of { head, end, subjects }; an interrupted one has no end */
    json_t *analyses; /* the runs of compare, screen and history: { head, end, findings } */
    json_t *latest;   /* the last one of either */
    json_t *subjects; /* a device in one run: { device, head, results, failed } */
    json_t *present;  /* a device's ID: its subject in the present run */
    json_t *slow;     /* the results that are */
    size_t rows[ASSAY_ROW_OUTCOMES];
} assay_dossier;

void assay_dossier_record(assay_page *page, const json_t *record);
void assay_dossier_begin_run(assay_page *page);
void assay_dossier_device(assay_page *page, const json_t *device);
void assay_dossier_result(assay_page *page, const json_t *result, const json_t *device);
void assay_dossier_end_run(assay_page *page, const json_t *end);
void assay_dossier_free(assay_dossier *dossier);

/* A view whose `finish` finds a dossier in the page's state, and frees it. */
#define ASSAY_DOSSIER_VIEW(ending, write)                                                          \
    {                                                                                              \
        .extension = (ending), .state_size = sizeof(assay_dossier),                                \
        .record = assay_dossier_record, .begin_run = assay_dossier_begin_run,                      \
        .device = assay_dossier_device, .result = assay_dossier_result,                            \
        .end_run = assay_dossier_end_run, .finish = (write)                                        \
    }

/* An analysis's findings of one kind, in order; NULL if it has none. */
json_t *assay_findings(const json_t *analysis, const char *kind);

bool assay_is_fault(const json_t *finding);

/* What went wrong in a run outside its results: a new array of texts. */
json_t *assay_run_problems(const json_t *run);

#endif
