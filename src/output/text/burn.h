/* The records of `assay burn`, in words. Texts are to free(), and not yet printable. */
#ifndef ASSAY_OUTPUT_TEXT_BURN_H
#define ASSAY_OUTPUT_TEXT_BURN_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

/* Whether a `burn` record did not pass, or drooped. */
bool assay_burn_needs_attention(const json_t *burn);

/* Of a `burn` record: what was done, and how hot it got. */
char *assay_burn_extent(const json_t *burn);
char *assay_burn_droop(const json_t *burn, const json_t *droop);
char *assay_burn_find_text(const json_t *find);

/* The table's lines. */
void assay_burn_write_round(FILE *out, const char *label, const json_t *round);
void assay_burn_write_summary(FILE *out, const json_t *burn);

#endif
