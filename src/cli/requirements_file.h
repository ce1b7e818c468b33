/* Reads the files of screen's --require and --expect-hosts. doc/screen.md has their syntax. */
#pragma once

#include "analysis/screen/screen.h"
#include "common/file.h"

int assay_read_requirements(assay_requirements *requirements, const char *path, assay_err *err);
int assay_read_hosts(assay_requirements *requirements, const char *path, assay_err *err);

/* Fails if an expected host is localhost or an address, and no run has recorded that as its name.
 */
int assay_check_host_names(const assay_requirements *requirements, const assay_db *db,
                           assay_err *err);
