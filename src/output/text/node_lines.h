/* The lines of the table that show what a check has read of its node. */
#pragma once

#include <stdio.h>

#include "results/db.h"

/* Writes a line for each card and each port, and one for each source that went unread. */
void assay_write_node(FILE *out, const assay_db_run *run, const assay_node *node);
