#include "results/index.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/text.h"
#include "common/util.h"
#include "results/fields.h"
#include "results/json.h"
#include "results/results.h"
#include "results/sqlite.h"
#include "results/store.h"

/* An index whose tables were made by any other text is built anew. */
static const char *const tables[] = {
    "CREATE TABLE files (name TEXT PRIMARY KEY, size INTEGER, modified INTEGER)",
    "CREATE TABLE holdings (run TEXT, name TEXT, PRIMARY KEY (run, name))",
    "CREATE TABLE runs (run TEXT PRIMARY KEY, started TEXT, tag TEXT, job TEXT, head TEXT)",
    "CREATE TABLE devices (run TEXT, device TEXT, hardware TEXT, host TEXT, backend TEXT, "
    "name TEXT, uuid TEXT, pci TEXT, driver TEXT, described TEXT, PRIMARY KEY (run, device))",
    "CREATE INDEX devices_by_hardware ON devices (hardware)",
    "CREATE TABLE results (run TEXT, device TEXT, rank INTEGER, peer TEXT, benchmark TEXT, "
    "\"case\" TEXT, revision INTEGER, params TEXT, time TEXT, status TEXT, unit TEXT, better TEXT, "
    "median REAL, low REAL, high REAL, \"limit\" REAL, total INTEGER, shared_by INTEGER, "
    "reason TEXT, cause TEXT, culprit TEXT, params_as_written TEXT, "
    "UNIQUE (run, device, rank, peer, benchmark, \"case\", revision, params))",
};

enum {
    ADD_FILE,
    ADD_HOLDING,
    ADD_RUN,
    ADD_DEVICE,
    NAME_DEVICE,
    ADD_RESULT,
    STATEMENTS
};

static const char *const statements[STATEMENTS] = {
    [ADD_FILE] = "INSERT INTO temp.present VALUES (:file, :size, :modified)",
    [ADD_HOLDING] = "INSERT OR IGNORE INTO holdings VALUES (:run, :file)",
    [ADD_RUN] = "INSERT OR IGNORE INTO runs VALUES (:run, :started, :tag, :job, :whole)",
    [ADD_DEVICE] = "REPLACE INTO devices VALUES (:run, :device, :hardware, :host, :backend, :name, "
                   ":uuid, :pci, :driver, :whole)",
    [NAME_DEVICE] = "INSERT OR IGNORE INTO devices (run, device, hardware, host, backend) "
                    "VALUES (:run, :device, :hardware, :host, :backend)",
    [ADD_RESULT] = "INSERT OR IGNORE INTO results VALUES (:run, :device, coalesce(:rank, 0), "
                   "coalesce(:peer, ''), :benchmark, :case, coalesce(:revision, 1), "
                   "coalesce(:params, '{}'), :time, :status, :unit, coalesce(:better, 'higher'), "
                   ":median, :low, :high, :limit, coalesce(:total, 0), coalesce(:shared_by, 1), "
                   ":reason, :cause, :culprit, :params_as_written)",
};

/* Other files that hold a part of the same runs are read again too. */
static const char forget_changed[] =
    "CREATE TEMP TABLE changed AS SELECT name FROM "
    "    (SELECT * FROM files EXCEPT SELECT * FROM present);"
    "CREATE TEMP TABLE lost AS SELECT run FROM holdings WHERE name IN changed;"
    "DELETE FROM files WHERE name IN changed OR name IN "
    "    (SELECT name FROM holdings WHERE run IN lost);"
    "DELETE FROM holdings WHERE run IN lost;"
    "DELETE FROM runs WHERE run IN lost;"
    "DELETE FROM devices WHERE run IN lost;"
    "DELETE FROM results WHERE run IN lost;";

/* Kept in the file, so that rows which a user has deleted or added are noticed. */
static const char count_rows[] =
    "SELECT ((SELECT count(*) FROM runs) + (SELECT count(*) FROM devices) + "
    "(SELECT count(*) FROM results)) % 2147483647 AS count, user_version FROM pragma_user_version";

struct assay_index {
    assay_sql sql;
    sqlite3_stmt *prepared[STATEMENTS];
    const char *file; /* the saved one that is being read */
};

static void insert(assay_index *index, int which, const json_t *record, const json_t *known)
{
    assay_sql_insert(&index->sql, &index->prepared[which], statements[which], record, known);
}

static int take(void *context, json_t *record, assay_err *err)
{
    assay_index *index = context;
    json_t *known = assay_device_told(record);
    char *hardware = assay_json_device_hardware(record);

    /* Never NULL, which equals nothing: such rows could be neither joined nor forgotten. */
    json_object_set_new(known, "run", json_string(assay_record_text(record, "run")));
    assay_record_set_text(known, "hardware", hardware);
    if (index->file) {
        json_object_set_new(known, "file", json_string_nocheck(index->file));
        insert(index, ADD_HOLDING, record, known);
    }
    if (assay_record_is(record, "record", "run")) {
        insert(index, ADD_RUN, record, known);
    } else if (assay_record_is(record, "record", "device")) {
        insert(index, ADD_DEVICE, record, known);
    } else if (assay_record_is(record, "record", "result")) {
        /* Sorted parameters make the key, but the first as written is the row's size. */
        char *params = json_dumps(json_object_get(record, "params"), JSON_COMPACT);

        json_object_set_new(known, "params_as_written", json_string(params));
        insert(index, NAME_DEVICE, record, known);
        insert(index, ADD_RESULT, record, known);
        free(params);
    }
    free(hardware);
    json_decref(known);
    return assay_sql_failure(&index->sql, err);
}

static int read_files(assay_index *index, char *const *paths, size_t count, assay_err *err)
{
    static const char *const unwanted[] = { ASSAY_DETAILS, NULL };
    assay_json_scan scan = { take, index, unwanted };

    return assay_json_scan_files(paths, count, &scan, err);
}

static size_t count_of(json_t *rows)
{
    size_t count = json_array_size(rows);

    json_decref(rows);
    return count;
}

static bool is_sound(assay_index *index)
{
    json_t *counted = assay_sql_query(&index->sql, count_rows, NULL),
           *counts = json_array_get(counted, 0);
    bool sound =
        json_equal(json_object_get(counts, "count"), json_object_get(counts, "user_version")) &&
        count_of(assay_sql_query(&index->sql,
                                 "SELECT 1 FROM pragma_integrity_check(1) "
                                 "WHERE integrity_check = 'ok'",
                                 NULL));

    for (size_t i = 0; sound && i < ASSAY_COUNT_OF(tables); i++)
        sound = count_of(
            assay_sql_query(&index->sql, "SELECT 1 FROM sqlite_master WHERE sql = ?", tables[i]));
    json_decref(counted);
    return sound;
}

static bool is_empty(assay_index *index)
{
    return count_of(assay_sql_query(&index->sql, "SELECT 1 FROM sqlite_master", NULL)) == 0;
}

/* Leaves a transaction open, which keeps other writers out. */
static assay_index *begin(const char *path)
{
    assay_index *index = assay_new(1, sizeof *index);

    index->sql = assay_sql_open(path);
    assay_sql_execute(&index->sql, "BEGIN IMMEDIATE");
    if (is_empty(index)) {
        for (size_t i = 0; i < ASSAY_COUNT_OF(tables); i++)
            assay_sql_execute(&index->sql, tables[i]);
    } else if (!is_sound(index) && !index->sql.code) {
        index->sql.code = SQLITE_CORRUPT;
    }
    return index;
}

static void commit(assay_index *index)
{
    json_t *counted = assay_sql_query(&index->sql, count_rows, NULL);
    char *commands = assay_format("PRAGMA user_version = %.0f; COMMIT",
                                  assay_record_number(json_array_get(counted, 0), "count"));

    assay_sql_execute(&index->sql, commands);
    free(commands);
    json_decref(counted);
}

/* Gives the names in the order of their rows. They are bytes, which need not be UTF-8. */
static json_t *list_folder(assay_index *index, DIR *folder)
{
    json_t *names = json_array();

    assay_sql_execute(&index->sql,
                      "CREATE TEMP TABLE present (name TEXT, size INTEGER, modified INTEGER)");
    rewinddir(folder);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        struct stat info;
        json_t *file;

        if (*entry->d_name == '.' || fstatat(dirfd(folder), entry->d_name, &info, 0) != 0 ||
            !S_ISREG(info.st_mode))
            continue;
        file = json_pack("{sosIsI}", "file", json_string_nocheck(entry->d_name), "size",
                         (json_int_t)info.st_size, "modified",
                         (json_int_t)info.st_mtim.tv_sec * 1000000 + info.st_mtim.tv_nsec / 1000);
        insert(index, ADD_FILE, file, NULL);
        json_array_append(names, json_object_get(file, "file"));
        json_decref(file);
    }
    return names;
}

/* A file that cannot be read is tried, and named, each time. */
static void add_file(assay_index *index, const char *runs, const char *name)
{
    char *path = assay_format("%s/%s", runs, name);
    assay_err err;

    index->file = name;
    assay_sql_execute(&index->sql, "SAVEPOINT file");
    if (read_files(index, &path, 1, &err) == 0) {
        json_decref(assay_sql_query(
            &index->sql, "INSERT INTO files SELECT * FROM present WHERE name = ?", name));
    } else if (!index->sql.code) {
        assay_log("left out a file: %s", err.text);
        assay_sql_execute(&index->sql, "ROLLBACK TO file");
    }
    assay_sql_execute(&index->sql, "RELEASE file");
    index->file = NULL;
    free(path);
}

static void catch_up(assay_index *index, const char *runs, DIR *folder)
{
    json_t *names = list_folder(index, folder), *unread;

    assay_sql_execute(&index->sql, forget_changed);
    unread =
        assay_sql_query(&index->sql,
                        "SELECT rowid - 1 AS place FROM present "
                        "WHERE name IN (SELECT name FROM present EXCEPT SELECT name FROM files) "
                        "ORDER BY name",
                        NULL);
    for (size_t i = 0; !index->sql.code && i < json_array_size(unread); i++) {
        size_t place = (size_t)assay_record_number(json_array_get(unread, i), "place");

        add_file(index, runs, json_string_value(json_array_get(names, place)));
    }
    json_decref(unread);
    json_decref(names);
}

/* Leaves a transaction open for reading, so that no other assay changes what is read. */
static assay_index *update(const char *path, const char *runs, DIR *folder)
{
    for (;;) {
        assay_index *index = begin(path);

        catch_up(index, runs, folder);
        commit(index);
        assay_sql_execute(&index->sql, "BEGIN");
        /* One that found the same damage may have emptied it between the two transactions. */
        if (!is_empty(index) || index->sql.code)
            return index;
        assay_index_close(index);
    }
}

static assay_index *open_saved(const char *runs, DIR *folder)
{
    char *path = assay_store_state_path("index.sqlite");
    assay_index *index = update(path, runs, folder);

    if (assay_sql_is_damaged(&index->sql)) {
        assay_log("%s was damaged or out of date, so it is rebuilt from the saved runs", path);
        assay_index_close(index);
        assay_sql_empty(path);
        index = update(path, runs, folder);
    }
    if (index->sql.code) {
        assay_log("cannot keep %s: %s; the saved runs are read without it", path,
                  sqlite3_errstr(index->sql.code));
        assay_index_close(index);
        index = update(ASSAY_SQL_TEMPORARY, runs, folder);
    }
    free(path);
    return index;
}

int assay_index_open_saved(assay_index **index, assay_err *err)
{
    char *runs = assay_store_state_path("runs");
    DIR *folder = runs ? opendir(runs) : NULL;
    int status;

    *index = NULL;
    if (folder) {
        *index = open_saved(runs, folder);
        status = assay_sql_failure(&(*index)->sql, err);
        closedir(folder);
    } else if (!runs || errno == ENOENT) {
        status = assay_fail_as(err, ASSAY_ERR_ABSENT,
                               "no run has been saved yet; 'assay run' saves one, or name result "
                               "files");
    } else {
        status = assay_fail(err, "cannot read %s: %s; name result files", runs, strerror(errno));
    }
    free(runs);
    return status;
}

int assay_index_open_files(char *const *paths, size_t count, assay_index **index, assay_err *err)
{
    *index = begin(ASSAY_SQL_TEMPORARY);
    return read_files(*index, paths, count, err);
}

void assay_index_close(assay_index *index)
{
    if (!index)
        return;
    for (size_t i = 0; i < STATEMENTS; i++)
        sqlite3_finalize(index->prepared[i]);
    sqlite3_close(index->sql.db);
    free(index);
}

/* `parsed` names the columns that hold JSON, and ends with NULL. */
static json_t *answer(assay_index *index, const char *query, const char *text,
                      const char *const *parsed, assay_err *err)
{
    json_t *rows = assay_sql_query(&index->sql, query, text);

    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);

        for (const char *const *key = parsed; *key; key++) {
            json_t *value = json_loads(assay_record_text(row, *key), 0, NULL);

            json_object_set_new(row, *key, value ? value : json_object());
        }
    }
    if (assay_sql_failure(&index->sql, err) == 0)
        return rows;
    json_decref(rows);
    return NULL;
}

json_t *assay_index_names(assay_index *index, assay_err *err)
{
    return answer(index,
                  "SELECT DISTINCT hardware, device, host, pci, uuid FROM devices "
                  "ORDER BY host, hardware",
                  NULL, (const char *[]){ NULL }, err);
}

json_t *assay_index_visits(assay_index *index, const char *hardware, assay_err *err)
{
    return answer(index,
                  "SELECT run, device, backend, head, described, coalesce(started, "
                  "    (SELECT min(time) FROM results WHERE results.run = devices.run "
                  "     AND results.device = devices.device)) AS started "
                  "FROM devices LEFT JOIN runs USING (run) WHERE hardware = ? "
                  "ORDER BY 6, devices.rowid",
                  hardware, (const char *[]){ "head", "described", NULL }, err);
}

json_t *assay_index_results(assay_index *index, const char *hardware, assay_err *err)
{
    return answer(index,
                  "SELECT results.*, backend, coalesce(time, started) AS time, "
                  "coalesce(params_as_written, params) AS params "
                  "FROM devices JOIN results USING (run, device) LEFT JOIN runs USING (run) "
                  "WHERE hardware = ? AND NOT total AND status != 'unsupported' "
                  "ORDER BY coalesce(results.time, started), results.rowid",
                  hardware, (const char *[]){ "params", NULL }, err);
}

json_t *assay_index_failures(assay_index *index, assay_err *err)
{
    return answer(index,
                  "SELECT run, device, peer, culprit, params FROM results "
                  "WHERE status NOT IN ('passed', 'unsupported') "
                  "AND run IN (SELECT run FROM results WHERE peer != '')",
                  NULL, (const char *[]){ "params", NULL }, err);
}
