#include "results/sqlite.h"

#include <sqlite3.h>

#include "common/util.h"

#define BUSY_TIMEOUT_MS 60000 /* for another assay that is writing */

struct assay_sql {
    sqlite3 *db;
    int code; /* of the first failure */
    assay_arena arena;
    ASSAY_MAP(sqlite3_stmt *) statements; /* by their text */
};

static bool check(assay_sql *sql, int code)
{
    if (!sql->code && code != SQLITE_ROW && code != SQLITE_DONE)
        sql->code = code;
    return !sql->code;
}

assay_sql *assay_sql_open(const char *path)
{
    assay_sql *sql = assay_new(1, sizeof *sql);

    if (check(sql, sqlite3_open(path, &sql->db)))
        check(sql, sqlite3_busy_timeout(sql->db, BUSY_TIMEOUT_MS));
    return sql;
}

void assay_sql_close(assay_sql *sql)
{
    ASSAY_EACH_VALUE (statement, sql->statements)
        sqlite3_finalize(*statement);
    sqlite3_close(sql->db);
    assay_arena_free(&sql->arena);
    free(sql);
}

const char *assay_sql_failure(const assay_sql *sql)
{
    return sql->code ? sqlite3_errstr(sql->code) : NULL;
}

/* SQLITE_ERROR is that of a missing table or column. */
bool assay_sql_is_damaged(const assay_sql *sql)
{
    return sql->code == SQLITE_CORRUPT || sql->code == SQLITE_NOTADB || sql->code == SQLITE_ERROR;
}

void assay_sql_mark_damaged(assay_sql *sql)
{
    check(sql, SQLITE_CORRUPT);
}

void assay_sql_execute(assay_sql *sql, const char *commands)
{
    if (!sql->code)
        check(sql, sqlite3_exec(sql->db, commands, NULL, NULL, NULL));
}

/* Returns NULL once anything has failed. */
static sqlite3_stmt *prepare(assay_sql *sql, const char *command)
{
    sqlite3_stmt **statement = ASSAY_MAP_ENSURE(&sql->arena, sql->statements, command);

    if (!sql->code && !*statement)
        check(sql, sqlite3_prepare_v2(sql->db, command, -1, statement, NULL));
    return sql->code ? NULL : *statement;
}

static int bind(sqlite3_stmt *statement, int i, const assay_value *value)
{
    switch (value->kind) {
    case ASSAY_VALUE_TEXT:
        return sqlite3_bind_text(statement, i, value->text, -1, SQLITE_STATIC);
    case ASSAY_VALUE_INTEGER:
        return sqlite3_bind_int64(statement, i, value->integer);
    case ASSAY_VALUE_REAL:
        return sqlite3_bind_double(statement, i, value->real);
    default:
        return sqlite3_bind_null(statement, i);
    }
}

void assay_sql_execute_with_blob(assay_sql *sql, const char *command, const assay_value *values,
                                 const void *bytes, size_t size)
{
    sqlite3_stmt *statement = prepare(sql, command);
    int count = sqlite3_bind_parameter_count(statement);

    for (int i = 1; !sql->code && i <= count; i++)
        check(sql, bytes && i == count
                       ? sqlite3_bind_blob64(statement, i, bytes, size, SQLITE_STATIC)
                       : bind(statement, i, &values[i - 1]));
    if (!sql->code)
        check(sql, sqlite3_step(statement));
    sqlite3_reset(statement);
}

void assay_sql_execute_with(assay_sql *sql, const char *command, const assay_value *values)
{
    assay_sql_execute_with_blob(sql, command, values, NULL, 0);
}

static assay_value read_column(sqlite3_stmt *row, int i)
{
    const char *text;

    switch (sqlite3_column_type(row, i)) {
    case SQLITE_INTEGER:
        return assay_integer_value("", sqlite3_column_int64(row, i));
    case SQLITE_FLOAT:
        return assay_real_value("", sqlite3_column_double(row, i));
    case SQLITE_TEXT:
        text = (const char *)sqlite3_column_text(row, i);
        return (assay_value){ "", text ? ASSAY_VALUE_TEXT : ASSAY_VALUE_NONE, .text = text };
    case SQLITE_BLOB:
        text = sqlite3_column_blob(row, i);
        return (assay_value){ "", ASSAY_VALUE_TEXT, .text = text ? text : "",
                              .integer = sqlite3_column_bytes(row, i) };
    default:
        return (assay_value){ .name = "" };
    }
}

void assay_sql_query(assay_sql *sql, const char *query, assay_sql_visitor *visit, void *context)
{
    sqlite3_stmt *row = prepare(sql, query);
    int count = sqlite3_column_count(row), code = SQLITE_DONE;
    assay_value *columns = assay_arena_new(&sql->arena, (size_t)count, sizeof *columns);

    while (!sql->code && (code = sqlite3_step(row)) == SQLITE_ROW) {
        for (int i = 0; i < count; i++)
            columns[i] = read_column(row, i);
        visit(context, columns);
    }
    check(sql, code);
    sqlite3_reset(row);
}

static void take_integer(void *integer, const assay_value *columns)
{
    *(int64_t *)integer = columns[0].integer;
}

int64_t assay_sql_integer(assay_sql *sql, const char *query)
{
    int64_t integer = 0;

    assay_sql_query(sql, query, take_integer, &integer);
    return integer;
}

void assay_sql_empty(const char *path)
{
    assay_sql *sql = assay_sql_open(path);

    if (!sql->code)
        check(sql, sqlite3_db_config(sql->db, SQLITE_DBCONFIG_RESET_DATABASE, 1, NULL));
    assay_sql_execute(sql, "VACUUM");
    assay_sql_close(sql);
}
