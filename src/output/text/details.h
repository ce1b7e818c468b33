/* Parts of records in words, for callers that still hold JSON. results/describe.h succeeds it. */
#ifndef ASSAY_OUTPUT_TEXT_DETAILS_H
#define ASSAY_OUTPUT_TEXT_DETAILS_H

#include <jansson.h>
#include <stdio.h>

#include "common/text.h"

assay_label assay_prose_figure(double value); /* four or five significant digits; "-" for NaN */

/* A parameter, to free(): 256Mi, C. Not yet printable. */
char *assay_prose_param(const json_t *value);

/* BENCHMARK/CASE, likewise. */
char *assay_prose_case(const json_t *result);

#endif
