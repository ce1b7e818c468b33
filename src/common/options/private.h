/* What the parts of the option parser share. */
#pragma once

#include "common/options/option.h"

/* Set the error for an unknown option, or one without its value. `dashes` goes before a long name.
 */
void assay_tables_unknown(const assay_option *const *tables, const char *typed, const char *dashes,
                          assay_err *err);
void assay_option_lacks_value(const assay_option *option, const char *origin, assay_err *err);

/* Appends the settings and words of an option file; "-" is standard input. */
int assay_settings_read(assay_settings *settings, const assay_option *const *tables,
                        const char *path, assay_err *err);

/* Reads a time. The error has the text and its fault, but not what the option would take. */
#define ASSAY_TIME_RANGE "1us to 8760h"

/* Describe an option's values, to free(): "a whole number from 1 to 4", and "table|jsonl|csv". */
char *assay_option_expects(const assay_option *option);
char *assay_option_choices(const assay_option *option, const char *separator);
