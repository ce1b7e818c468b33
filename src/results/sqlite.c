#include "results/sqlite.h"

#include <stdlib.h>
#include <string.h>

#include "common/text.h"

#define PATIENCE_MS 60000 /* with another assay that is writing */

static bool check(assay_sql *sql, int code)
{
    if (!sql->code && code != SQLITE_ROW && code != SQLITE_DONE)
        sql->code = code;
    return !sql->code;
}

assay_sql assay_sql_open(const char *path)
{
    assay_sql sql = { 0 };

    if (check(&sql, sqlite3_open(path, &sql.db)))
        check(&sql, sqlite3_busy_timeout(sql.db, PATIENCE_MS));
    return sql;
}

int assay_sql_failure(const assay_sql *sql, assay_err *err)
{
    return sql->code
               ? assay_fail_as(err, ASSAY_ERR_SELF, "SQLite failed: %s", sqlite3_errstr(sql->code))
               : 0;
}

/* SQLITE_ERROR is that of a missing table or column. */
bool assay_sql_is_damaged(const assay_sql *sql)
{
    return sql->code == SQLITE_CORRUPT || sql->code == SQLITE_NOTADB || sql->code == SQLITE_ERROR;
}

void assay_sql_execute(assay_sql *sql, const char *commands)
{
    if (!sql->code)
        check(sql, sqlite3_exec(sql->db, commands, NULL, NULL, NULL));
}

static json_t *column(sqlite3_stmt *row, int i)
{
    switch (sqlite3_column_type(row, i)) {
    case SQLITE_INTEGER:
        return json_integer(sqlite3_column_int64(row, i));
    case SQLITE_FLOAT:
        return json_real(sqlite3_column_double(row, i));
    case SQLITE_TEXT:
        return assay_text_json((const char *)sqlite3_column_text(row, i));
    default:
        return NULL;
    }
}

json_t *assay_sql_query(assay_sql *sql, const char *query, const char *text)
{
    json_t *rows = json_array();
    sqlite3_stmt *row = NULL;
    int code = SQLITE_DONE;

    if (!sql->code && check(sql, sqlite3_prepare_v2(sql->db, query, -1, &row, NULL)) && text)
        check(sql, sqlite3_bind_text(row, 1, text, -1, SQLITE_STATIC));
    while (!sql->code && (code = sqlite3_step(row)) == SQLITE_ROW) {
        json_t *object = json_object();

        for (int i = 0; i < sqlite3_column_count(row); i++)
            json_object_set_new(object, sqlite3_column_name(row, i), column(row, i));
        json_array_append_new(rows, object);
    }
    check(sql, code);
    sqlite3_finalize(row);
    return rows;
}

static int bind(sqlite3_stmt *statement, int i, const json_t *value)
{
    if (json_is_string(value))
        return sqlite3_bind_text(statement, i, json_string_value(value), -1, SQLITE_STATIC);
    if (json_is_integer(value))
        return sqlite3_bind_int64(statement, i, json_integer_value(value));
    if (json_is_real(value))
        return sqlite3_bind_double(statement, i, json_real_value(value));
    if (json_is_boolean(value))
        return sqlite3_bind_int(statement, i, json_is_true(value));
    if (!value || json_is_null(value))
        return sqlite3_bind_null(statement, i);
    return sqlite3_bind_text(statement, i, json_dumps(value, JSON_COMPACT | JSON_SORT_KEYS), -1,
                             free);
}

void assay_sql_insert(assay_sql *sql, sqlite3_stmt **statement, const char *command,
                      const json_t *record, const json_t *known)
{
    if (!sql->code && !*statement)
        check(sql, sqlite3_prepare_v2(sql->db, command, -1, statement, NULL));
    for (int i = 1; !sql->code && i <= sqlite3_bind_parameter_count(*statement); i++) {
        const char *key = sqlite3_bind_parameter_name(*statement, i) + 1;
        const json_t *value = json_object_get(known, key);

        if (strcmp(key, "whole") == 0)
            value = record;
        check(sql, bind(*statement, i, value ? value : json_object_get(record, key)));
    }
    if (!sql->code)
        check(sql, sqlite3_step(*statement));
    sqlite3_reset(*statement);
}

void assay_sql_empty(const char *path)
{
    assay_sql sql = assay_sql_open(path);

    if (!sql.code)
        check(&sql, sqlite3_db_config(sql.db, SQLITE_DBCONFIG_RESET_DATABASE, 1, NULL));
    assay_sql_execute(&sql, "VACUUM");
    sqlite3_close(sql.db);
}
