#include "results/index.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "common/text.h"
#include "common/util.h"
#include "results/index_tables.h"
#include "results/reader.h"
#include "results/store.h"

/* The files that have been read, and the runs that each holds. */
static const char file_tables[] =
    "CREATE TABLE files (name TEXT PRIMARY KEY, size INTEGER, modified INTEGER);"
    "CREATE TABLE holdings (run TEXT, name TEXT, PRIMARY KEY (run, name))";

/* Other files that hold a part of the same runs are read again too. */
static const char forget_changed[] =
    "CREATE TEMP TABLE changed AS SELECT name FROM "
    "    (SELECT * FROM files EXCEPT SELECT * FROM present) "
    "    UNION SELECT name FROM holdings WHERE name NOT IN (SELECT name FROM files);"
    "CREATE TEMP TABLE lost AS SELECT run FROM holdings WHERE name IN changed;"
    "DELETE FROM files WHERE name IN changed OR name IN "
    "    (SELECT name FROM holdings WHERE run IN lost);"
    "DELETE FROM holdings WHERE run IN lost;"
    "DELETE FROM runs WHERE run IN lost;"
    "DELETE FROM devices WHERE run IN lost;"
    "DELETE FROM results WHERE run IN lost;"
    "DELETE FROM other_records WHERE run IN lost;";

/* The count is kept in the file, so that rows which a user has deleted or added are noticed. */
static const char count_rows[] =
    "SELECT ((SELECT count(*) FROM runs) + (SELECT count(*) FROM devices) + "
    "(SELECT count(*) FROM results) + (SELECT count(*) FROM other_records)) % 2147483647";

typedef struct {
    assay_sql *sql;
    assay_value name;
    const char *run; /* of the record before */
} indexed_file;

static int check(const assay_sql *sql, assay_err *err)
{
    const char *failure = assay_sql_failure(sql);

    return failure ? assay_fail_as(err, ASSAY_ERR_SELF, "SQLite failed: %s", failure) : 0;
}

static int take(void *context, const assay_record *record, assay_err *err)
{
    indexed_file *file = context;
    assay_value holding[] = { { "run", ASSAY_VALUE_TEXT, .text = record->run }, file->name };

    if (record->run != file->run)
        assay_sql_execute_with(file->sql, "INSERT OR IGNORE INTO holdings VALUES (?, ?)", holding);
    file->run = record->run;
    assay_index_store(file->sql, record);
    return check(file->sql, err);
}

/* A file that cannot be read is tried, and named, each time. */
static void add_file(assay_sql *sql, const char *directory, const char *name)
{
    char *path = assay_format("%s/%s", directory, name);
    indexed_file file = { .sql = sql, .name = assay_text_value("name", name) };
    assay_scan scan = { .take = take, .context = &file, .parts = ASSAY_WITH_JSON };
    assay_err err;

    assay_sql_execute(sql, "SAVEPOINT file");
    if (assay_results_scan(&path, 1, &scan, &err) == 0) {
        assay_sql_execute_with(sql, "INSERT INTO files SELECT * FROM present WHERE name = ?",
                               &file.name);
    } else if (!assay_sql_failure(sql)) {
        assay_log("left out a file: %s", err.text);
        assay_sql_execute(sql, "ROLLBACK TO file");
    }
    assay_sql_execute(sql, "RELEASE file");
    free(path);
}

/* Makes the table `present`. Its names are bytes, which need not be UTF-8. */
static void list_files(assay_sql *sql, DIR *directory)
{
    assay_sql_execute(
        sql, "CREATE TEMP TABLE present (name TEXT PRIMARY KEY, size INTEGER, modified INTEGER)");
    rewinddir(directory);
    for (const struct dirent *entry; (entry = readdir(directory));) {
        struct stat info;

        if (*entry->d_name == '.' || fstatat(dirfd(directory), entry->d_name, &info, 0) != 0 ||
            !S_ISREG(info.st_mode))
            continue;
        assay_sql_execute_with(
            sql, "REPLACE INTO temp.present VALUES (?, ?, ?)",
            (assay_value[]){
                assay_text_value("name", entry->d_name), assay_integer_value("size", info.st_size),
                assay_integer_value("modified", (int64_t)info.st_mtim.tv_sec * 1000000 +
                                                    info.st_mtim.tv_nsec / 1000) });
    }
}

typedef struct {
    assay_arena arena;
    assay_texts names;
} file_list;

static void take_name(void *context, const assay_value *row)
{
    file_list *files = context;

    ASSAY_APPEND(&files->arena, files->names, assay_intern(row->text));
}

static void add_unread_files(assay_sql *sql, const char *directory)
{
    file_list unread = { 0 };

    assay_sql_query(sql, "SELECT name FROM present EXCEPT SELECT name FROM files ORDER BY name",
                    take_name, &unread);
    for (size_t i = 0; !assay_sql_failure(sql) && i < unread.names.count; i++)
        add_file(sql, directory, unread.names.items[i]);
    assay_arena_free(&unread.arena);
}

static bool is_empty(assay_sql *sql)
{
    return !assay_sql_integer(sql, "SELECT count(*) FROM sqlite_master");
}

static bool is_sound(assay_sql *sql)
{
    return assay_sql_integer(sql, count_rows) == assay_sql_integer(sql, "PRAGMA user_version") &&
           assay_sql_integer(sql, "SELECT integrity_check = 'ok' FROM pragma_integrity_check(1)");
}

/* Its transaction keeps other writers out. */
static void catch_up(assay_sql *sql, const char *path, DIR *directory)
{
    bool is_new, lacks_others;

    assay_sql_execute(sql, "BEGIN IMMEDIATE");
    is_new = is_empty(sql);
    if (is_new) {
        assay_sql_execute(sql, file_tables);
        assay_index_create_tables(sql);
    }
    lacks_others =
        !assay_sql_integer(sql, "SELECT 1 FROM sqlite_master WHERE name = 'other_records'");
    if (lacks_others)
        assay_sql_execute(sql, "CREATE TABLE other_records "
                               "(run TEXT, digest INTEGER, record TEXT, UNIQUE (run, digest))");
    if (!is_new && !is_sound(sql))
        assay_sql_mark_damaged(sql);
    /* The rows have no values in a new column, so every file counts as changed. */
    if (assay_index_add_columns(sql))
        assay_sql_execute(sql, "UPDATE files SET size = -1");
    list_files(sql, directory);
    assay_sql_execute(sql, forget_changed);
    /* An index of release 1.0 keeps its rows, and its files are read once more for the rest. */
    if (lacks_others)
        assay_sql_execute(sql, "DELETE FROM files");
    add_unread_files(sql, path);
    assay_sql_execute(sql, assay_internf("PRAGMA user_version = %" PRId64 "; COMMIT",
                                         assay_sql_integer(sql, count_rows)));
}

/* Leaves a transaction open for reading, so that no other assay changes what is read. */
static assay_sql *open_updated(const char *index, const char *path, DIR *directory)
{
    for (;;) {
        assay_sql *sql = assay_sql_open(index);

        catch_up(sql, path, directory);
        assay_sql_execute(sql, "BEGIN");
        /* One that found the same damage may have emptied it between the two transactions. */
        if (!is_empty(sql) || assay_sql_failure(sql))
            return sql;
        assay_sql_close(sql);
    }
}

int assay_index_read(assay_db *db, const char *path, DIR *directory, assay_device_filter filter,
                     assay_err *err)
{
    char *index = assay_store_state_path("index.sqlite");
    assay_sql *sql = open_updated(index, path, directory);
    int status;

    if (assay_sql_is_damaged(sql)) {
        assay_log("%s was damaged or out of date, so it is rebuilt from the saved runs", index);
        assay_sql_close(sql);
        assay_sql_empty(index);
        sql = open_updated(index, path, directory);
    }
    if (assay_sql_failure(sql)) {
        assay_log("cannot keep %s: %s; the saved runs are read without it", index,
                  assay_sql_failure(sql));
        assay_sql_close(sql);
        sql = open_updated(ASSAY_SQL_TEMPORARY, path, directory);
    }
    assay_index_load(sql, db, filter);
    status = check(sql, err);
    assay_sql_close(sql);
    free(index);
    return status;
}
