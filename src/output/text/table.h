/* What the table's columns mean, for `assay list NAME` and the man page. */
#pragma once

typedef struct {
    const char *name;
    const char *help;
} assay_column;

/* The columns of the table of one rank, from left to right. The list ends with { 0 }. */
extern const assay_column assay_table_columns[];
