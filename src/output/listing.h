/* Lists things that are no part of a run, such as cases and devices, in the format jsonl or csv. */
#pragma once

#include "output/format.h"

typedef struct {
    FILE *out;
    int format;                  /* an assay_output_format; any but those two writes nothing */
    const char *const *csv_keys; /* the columns, ending with NULL */
} assay_list_output;

/* Starts a listing, and writes its header if the format has one. */
assay_list_output assay_list_output_start(FILE *out, int format, const char *const *csv_keys);

/* Writes a line for any struct that has a table of fields. */
void assay_list_output_put(const assay_list_output *output, const assay_fields *fields,
                           const void *object);
