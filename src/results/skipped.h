/* The note that stands in the table for unsupported rows which the user did not ask for by name. */
#ifndef ASSAY_RESULTS_SKIPPED_H
#define ASSAY_RESULTS_SKIPPED_H

#include "results/view.h"

/* Whether the result is one of those. None is under -v. */
bool assay_is_skipped(const assay_page *page, const json_t *result);

/* `notes` is an object, empty at first. `label` is that of the result's device. */
void assay_skipped_add(json_t *notes, const char *label, const json_t *result);
void assay_skipped_write(FILE *out, json_t *notes);

#endif
