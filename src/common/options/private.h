/* What the parts of the option parser share. */
#pragma once

#include "common/intern.h"
#include "common/options/option.h"
#include "common/text.h"

/* These fail for an unknown option, and one without its value. `dashes` precedes a long name. */
int assay_tables_unknown(const assay_option *const *tables, const char *typed, const char *dashes,
                         assay_err *err);
int assay_option_lacks_value(const assay_option *option, const char *origin, assay_err *err);

/* Appends the settings and words of an option file; "-" is standard input. */
int assay_settings_read(assay_settings *settings, const assay_option *const *tables,
                        const char *path, assay_err *err);

/* Reads a time. The error has the text and its fault, but not what the option would take. */
#define ASSAY_TIME_RANGE "1us to 8760h"

/* These describe an option's values: "a whole number from 1 to 4", and "table|jsonl|csv". */
const char *assay_option_expects(const assay_option *option);
const char *assay_option_choices(const assay_option *option, const char *separator);
