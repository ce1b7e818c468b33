/* The reports that a document can hold, and the sections that they are made of. */
#pragma once

#include "output/report/by_model.h"

/* Writes a report for each analysis in the database, and then one on all of its runs. */
void assay_document_write(assay_document doc, const assay_db *db);

/* Writes the report of one analysis. */
void assay_doc_analysis(assay_document *doc, const assay_db_run *analysis);

/* Writes the report on the document's `runs`. The functions after it write its sections. */
void assay_doc_runs(assay_document *doc);
void assay_doc_burns(assay_document *doc);
void assay_doc_backends(assay_document *doc);
void assay_doc_sweeps(assay_document *doc, const assay_model_map *models);
void assay_doc_rooflines(assay_document *doc, const assay_model_map *models);
void assay_doc_distributions(assay_document *doc, const assay_model_map *models);
void assay_doc_inventory(assay_document *doc);
void assay_doc_method(assay_document *doc);

/* Writes a table of the commands that made these runs or analyses. */
void assay_doc_commands(assay_document *doc, const assay_db_run *const *runs, size_t count);

/* These functions write what lies between the headline and the method of an analysis. */
void assay_doc_compare(assay_document *doc, const assay_db_run *analysis);
void assay_doc_screen(assay_document *doc, const assay_db_run *analysis);
void assay_doc_history(assay_document *doc, const assay_db_run *analysis);
void assay_doc_notices(assay_document *doc, const assay_db_run *analysis);

/* Makes the cell for a finding's verdict, given the list of words for that kind of verdict. */
assay_cell assay_verdict_cell(const char *const *words, unsigned verdict);
