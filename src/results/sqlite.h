/* A connection to an SQLite database. It remembers its first failure, and then does no more. */
#pragma once

#include "common/error.h"
#include "results/value.h"

typedef struct assay_sql assay_sql;

/* Returns a connection, which must be closed even if it could not be opened. */
assay_sql *assay_sql_open(const char *path);
void assay_sql_close(assay_sql *sql);

/* Returns the connection's first failure in words, or NULL if there was none. */
const char *assay_sql_failure(const assay_sql *sql);

/* Whether the connection's failure is one that emptying the file would fix. */
bool assay_sql_is_damaged(const assay_sql *sql);
void assay_sql_mark_damaged(assay_sql *sql);

/* Runs any number of commands that have no parameters. */
void assay_sql_execute(assay_sql *sql, const char *commands);

/* Runs one command, with a value for each of its parameters. It stays prepared for the next call.
 */
void assay_sql_execute_with(assay_sql *sql, const char *command, const assay_value *values);

/* Runs such a command, whose last parameter is a blob. */
void assay_sql_execute_with_blob(assay_sql *sql, const char *command, const assay_value *values,
                                 const void *bytes, size_t size);

/*
 * Calls `visit` with each row of a query. A value of no kind is NULL, and the texts are lent. A
 * blob comes as a text of any bytes, with its size as `integer`.
 */
typedef void assay_sql_visitor(void *context, const assay_value *columns);
void assay_sql_query(assay_sql *sql, const char *query, assay_sql_visitor *visit, void *context);

/* Returns the integer that a query gives; 0 if it gives none. */
int64_t assay_sql_integer(assay_sql *sql, const char *query);

/* Empties a file in place and under SQLite's locks: one that others have open must not be unlinked.
 */
void assay_sql_empty(const char *path);
