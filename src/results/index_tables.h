/* The index's tables of records, which users query: their columns, and how records become rows. */
#pragma once

#include "results/field.h"
#include "results/sqlite.h"

/* Creates the tables `runs`, `devices` and `results`, with the columns that are released. */
void assay_index_create_tables(assay_sql *sql);

/* Adds a column for each field with `.sql` that has none. Returns whether it has added any. */
bool assay_index_add_columns(assay_sql *sql);

/* Stores a record that was read with ASSAY_WITH_JSON. Storing it again changes nothing. */
void assay_index_store(assay_sql *sql, const assay_record *record);
