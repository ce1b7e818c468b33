/* An SQLite database that takes and gives JSON, and remembers its first failure. */
#ifndef ASSAY_RESULTS_SQLITE_H
#define ASSAY_RESULTS_SQLITE_H

#include <jansson.h>
#include <sqlite3.h>
#include <stdbool.h>

#include "common/error.h"

#define ASSAY_SQL_TEMPORARY                                                                        \
    "" /* the path of a database that spills to disk only when it is large */

typedef struct {
    sqlite3 *db; /* to sqlite3_close(), also after a failure */
    int code;    /* of the first failure, after which nothing is done */
} assay_sql;

assay_sql assay_sql_open(const char *path);

/* Gives -1 and the error once anything has failed. */
int assay_sql_failure(const assay_sql *sql, assay_err *err);

/* Whether the failure is one that emptying the file would mend. */
bool assay_sql_is_damaged(const assay_sql *sql);

void assay_sql_execute(assay_sql *sql, const char *commands);

/* The rows as objects, without their nulls. `text` is the query's one parameter, or NULL. */
json_t *assay_sql_query(assay_sql *sql, const char *query, const char *text);

/*
 * Runs a command whose parameter :KEY is that key of `known`, or else of `record`; :whole is the
 * record itself. `*statement` starts as NULL, and keeps it prepared until sqlite3_finalize().
 */
void assay_sql_insert(assay_sql *sql, sqlite3_stmt **statement, const char *command,
                      const json_t *record, const json_t *known);

/* In place and under SQLite's locks: a file that others have open must not be unlinked. */
void assay_sql_empty(const char *path);

#endif
