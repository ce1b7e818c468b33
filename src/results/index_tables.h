/* The index's tables of records: their columns, and how records become rows and come back. */
#pragma once

#include "results/saved_runs.h"
#include "results/sqlite.h"

/* Creates the tables `runs`, `devices` and `results`, with the columns that are released. */
void assay_index_create_tables(assay_sql *sql);

/* Adds a column for each field with `.sql` that has none. Returns whether there was such a field.
 */
bool assay_index_add_columns(assay_sql *sql);

/* Stores a record that was read with ASSAY_WITH_JSON. Storing it again changes nothing. */
void assay_index_store(assay_sql *sql, const assay_record *record);

/* Adds the stored records to the database, as assay_db_read_saved promises. */
void assay_index_load(assay_sql *sql, assay_db *db, assay_device_filter filter);
