/* The note that stands in the table for unsupported rows which the user did not ask for by name. */
#ifndef ASSAY_OUTPUT_TEXT_UNSUPPORTED_H
#define ASSAY_OUTPUT_TEXT_UNSUPPORTED_H

#include "output/legacy_view.h"

/* Whether the result is one of those. None is under -v. */
bool assay_is_skipped(const assay_page *page, const json_t *result);

/* `notes` is an object, empty at first. `label` is that of the result's device. */
void assay_skipped_add(json_t *notes, const char *label, const json_t *result);
void assay_skipped_write(FILE *out, json_t *notes);

#endif
