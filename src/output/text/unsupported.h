/* The notes that stand in the table for unsupported results which the user did not ask for. */
#pragma once

#include "output/format.h"

/* A note lists the cases of one device that have the same remedy. */
typedef struct {
    const char *label, *reason, *remedy;
    bool reasons_differ;
    assay_tally cases;
} assay_unsupported_note;

typedef ASSAY_MAP(assay_unsupported_note) assay_unsupported_notes;

/* Whether a result goes into a note: it is unsupported, was not named, and -v was not given. */
bool assay_unsupported_is_noted(const assay_printer *printer, const assay_result *result);

/* Adds a result to its note. `label` is that of its device, and must last. */
void assay_unsupported_add(assay_arena *arena, assay_unsupported_notes *notes, const char *label,
                           const assay_result *result);

/* Writes the notes, and after them a blank line if there are any. */
void assay_unsupported_write(FILE *out, const assay_unsupported_notes *notes);
