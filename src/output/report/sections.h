/* The reports, and the parts that they are made of. */
#ifndef ASSAY_OUTPUT_REPORT_SECTIONS_H
#define ASSAY_OUTPUT_REPORT_SECTIONS_H

#include "output/report/document.h"

/* Writes the reports that the dossier's records call for. */
void assay_document_write(
    assay_document doc); /* of which `medium`, `dossier`, `out` and `length` are set */

/* On the dossier's runs. `models` is from assay_models_make. */
void assay_doc_runs(assay_document *doc);
void assay_doc_burns(assay_document *doc);
void assay_doc_backends(assay_document *doc);
void assay_doc_sweeps(assay_document *doc, json_t *models);
void assay_doc_rooflines(assay_document *doc, json_t *models);
void assay_doc_distributions(assay_document *doc, json_t *models);
void assay_doc_inventory(assay_document *doc);
void assay_doc_method(assay_document *doc);

/* The commands that made an array of runs or analyses. */
void assay_doc_commands(assay_document *doc, const json_t *runs);

/* What lies between the verdict and the method of an analysis. */
void assay_doc_compare(assay_document *doc, const json_t *analysis);
void assay_doc_screen(assay_document *doc, const json_t *analysis);
void assay_doc_history(assay_document *doc, const json_t *analysis);

void assay_doc_notices(assay_document *doc, const json_t *analysis);
assay_cell assay_doc_differences_cell(assay_document *doc, const json_t *finding);

/* A finding's `verdict` in words, and its tone. */
assay_cell assay_doc_verdict_cell(const json_t *finding);

#endif
