/* The parts of the table that are running text: headers, and the lines under a row. */
#ifndef ASSAY_OUTPUT_TEXT_DETAILS_H
#define ASSAY_OUTPUT_TEXT_DETAILS_H

#include <jansson.h>
#include <stdio.h>

#include "common/text.h"

#define ASSAY_PROSE_INDENT 9 /* the margin for labels, as wide as the table's first column */

assay_label assay_prose_figure(double value); /* four or five significant digits; "-" for NaN */

/* A parameter, to free(): 256Mi, C. Not yet printable. */
char *assay_prose_param(const json_t *value);

/* How the data stood to the cache; "" if that makes no difference. */
const char *assay_prose_cache(const json_t *result);

/* A result's energy for one unit of work: 21.5 pJ; "" if it has none. */
assay_label assay_prose_energy(const json_t *result);

/* To free(): the counters that grew, of a `health` record; "" if none did. */
char *assay_prose_growth(const json_t *health);

/* BENCHMARK/CASE, likewise. */
char *assay_prose_case(const json_t *result);

/* The main one of a result's parameters, likewise: 256Mi, class C; "-" if there is none. */
char *assay_prose_size(json_t *params);

/* Writes a label in the margin, and beside it the text, printable and wrapped. Nothing for "". */
void assay_prose_line(FILE *out, const char *label, const char *text);

/* The same without a label, and never wrapped, so that a search finds all of it. */
void assay_prose_row(FILE *out, const char *text);

void assay_prose_run(FILE *out, const json_t *run);
void assay_prose_device(FILE *out, const char *label, const json_t *device, const json_t *run);

/* A link's other end, or how a cooperative row's time divides. */
void assay_prose_team(FILE *out, const json_t *result);

/* The host's time beside the device's, if the result has it. */
void assay_prose_host(FILE *out, const json_t *result);

/* What -v adds to a row. */
void assay_prose_details(FILE *out, const json_t *result);

#endif
