/* Writes any struct that has a table of fields as CSV, quoted as in RFC 4180. */
#pragma once

#include <stdio.h>

#include "results/field.h"

/* Writes the line of headings. `keys` names the columns, and ends with NULL. */
void assay_csv_header(FILE *out, const char *const *keys);

/* Writes the struct's fields that have those keys. A cell is empty where it has no such value. */
void assay_csv_line(FILE *out, const char *const *keys, const assay_fields *fields,
                    const void *object);
