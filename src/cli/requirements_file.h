/* The files of screen's --require and --expect-hosts. doc/screen.md has their syntax. */
#ifndef ASSAY_CLI_REQUIREMENTS_FILE_H
#define ASSAY_CLI_REQUIREMENTS_FILE_H

#include "analysis/screen/screen.h"
#include "common/linefile.h"

/* The context is an assay_requirements. */
assay_line_taker assay_take_floor, assay_take_hosts;

void assay_requirements_free(assay_requirements *contract);

#endif
