/* The judge's verdict as plain text: a line for each group of alerts, and the headline. */
#pragma once

#include "output/format.h"

/* Writes the alerts. Unless `all`, many groups of one code are counted rather than listed. */
void assay_write_alerts(FILE *out, const assay_judgement *judgement, bool all);

void assay_write_headline(FILE *out, const assay_judgement *judgement);

/*
 * A `finish` for the formats that have no room for alerts. If there are any, and no table on
 * standard output shows them, it writes them and the headline to standard error.
 */
void assay_write_verdict_aside(assay_printer *printer);
