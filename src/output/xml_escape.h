/* Text inside HTML and XML. */
#pragma once

#include <stdio.h>

/* Writes any bytes so that they stay text, in an element or in a quoted attribute. */
void assay_markup_text(FILE *out, const char *text);

/* Writes the markup `before`, the text, and the markup `after`. */
void assay_markup_between(FILE *out, const char *before, const char *text, const char *after);
