#include "results/index.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/text.h"
#include "common/util.h"
#include "results/dedup.h"
#include "results/index_tables.h"
#include "results/packed.h"
#include "results/store.h"

/* The files that have been read, and the runs that each holds. */
static const char file_tables[] =
    "CREATE TABLE files (name TEXT PRIMARY KEY, size INTEGER, modified INTEGER);"
    "CREATE TABLE holdings (run TEXT, name TEXT, PRIMARY KEY (run, name))";

/*
 * An index of release 1.0 lacks these. The database is filled from `packed` alone, which has all
 * that was read from each file. It has its own size and time of that, since 1.0 updates `files`
 * too.
 */
static const char later_tables[] =
    "CREATE TABLE IF NOT EXISTS other_records "
    "    (run TEXT, digest INTEGER, record TEXT, UNIQUE (run, digest));"
    "CREATE TABLE IF NOT EXISTS packed (name TEXT PRIMARY KEY, size INTEGER, modified INTEGER, "
    "    layout INTEGER, unreadable TEXT, damaged INTEGER, records BLOB)";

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
    "DELETE FROM other_records WHERE run IN lost;"
    "DELETE FROM packed WHERE name NOT IN (SELECT name FROM present);";

/* The count is kept in the file, so that rows which a user has deleted or added are noticed. */
static const char count_rows[] =
    "SELECT ((SELECT count(*) FROM runs) + (SELECT count(*) FROM devices) + "
    "(SELECT count(*) FROM results) + (SELECT count(*) FROM other_records)) % 2147483647";

/* The index while it is open. Names of files are relative to the directory. */
typedef struct {
    assay_sql *sql;
    const char *directory;
    assay_db *db;
    assay_seen seen; /* of the records that the database has */
} open_index;

typedef struct {
    assay_sql *sql;
    assay_value name;
    assay_scan_log log;
    assay_packer *packer;
    const char *run; /* of the record before */
} indexed_file;

static int take(void *context, const assay_record *record, assay_err *err)
{
    indexed_file *file = context;
    assay_value holding[] = { { "run", ASSAY_VALUE_TEXT, .text = record->run }, file->name };

    if (record->run != file->run)
        assay_sql_execute_with(file->sql, "INSERT OR IGNORE INTO holdings VALUES (?, ?)", holding);
    file->run = record->run;
    assay_index_store(file->sql, record);
    assay_packer_add(file->packer, record, file->log.digest);
    return assay_sql_failure(file->sql) ? assay_fail(err, "SQLite failed") : 0;
}

/* A file that cannot be read is left out of `files`, so that it is tried again each time. */
static void add_file(const open_index *s, const char *name)
{
    char *path = assay_format("%s/%s", s->directory, name);
    indexed_file file = { .sql = s->sql, .name = assay_text_value("name", name) };
    assay_scan scan = { take, &file, ASSAY_WITH_JSON, &file.log, .from_directory = true };
    const char *unreadable;
    const void *bytes;
    size_t size;
    assay_err err;

    file.packer = assay_packer_new(&file.log.arena);
    unreadable = assay_results_scan(&path, 1, &scan, &err) ? err.text
                 : file.log.unreadable.count               ? file.log.unreadable.items[0]
                                                           : "";
    bytes = assay_packer_finish(file.packer, &size);
    assay_sql_execute_with_blob(
        s->sql,
        "REPLACE INTO packed SELECT name, size, modified, ?2, ?3, ?4, ?5 FROM present "
        "WHERE name = ?1",
        (assay_value[]){ file.name, assay_integer_value("layout", assay_packed_layout()),
                         assay_text_value("unreadable", unreadable),
                         assay_integer_value("damaged", file.log.damaged.count > 0) },
        bytes, size);
    assay_sql_execute_with(s->sql,
                           *unreadable ? "DELETE FROM files WHERE name = ?"
                                       : "REPLACE INTO files SELECT * FROM present WHERE name = ?",
                           &file.name);
    assay_arena_free(&file.log.arena);
    free(path);
}

static int list_file(void *context, const char *path, assay_err *err)
{
    const open_index *s = context;
    struct stat info = { 0 };

    (void)err;
    (void)stat(path, &info); /* reading the file tells why this fails */
    assay_sql_execute_with(
        s->sql, "REPLACE INTO temp.present VALUES (?, ?, ?)",
        (assay_value[]){ assay_text_value("name", path + strlen(s->directory) + 1),
                         assay_integer_value("size", info.st_size),
                         assay_integer_value("modified", (int64_t)info.st_mtim.tv_sec * 1000000 +
                                                             info.st_mtim.tv_nsec / 1000) });
    return 0;
}

/* Makes the table `present`, in the order of reading. Its names need not be UTF-8. */
static int list_files(open_index *s, assay_err *err)
{
    assay_sql_execute(
        s->sql,
        "CREATE TEMP TABLE present (name TEXT PRIMARY KEY, size INTEGER, modified INTEGER)");
    return assay_results_walk(s->directory, list_file, s, err);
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

static void add_unread_files(const open_index *s)
{
    file_list unread = { 0 };

    assay_sql_query(s->sql,
                    assay_internf("SELECT name FROM present WHERE name NOT IN (SELECT name FROM "
                                  "files JOIN packed USING (name, size, modified) "
                                  "WHERE layout = %" PRId64 ") ORDER BY rowid",
                                  assay_packed_layout()),
                    take_name, &unread);
    for (size_t i = 0; !assay_sql_failure(s->sql) && i < unread.names.count; i++)
        add_file(s, unread.names.items[i]);
    assay_arena_free(&unread.arena);
}

static bool is_sound(assay_sql *sql)
{
    return assay_sql_integer(sql, count_rows) == assay_sql_integer(sql, "PRAGMA user_version") &&
           assay_sql_integer(sql, "SELECT integrity_check = 'ok' FROM pragma_integrity_check(1)");
}

static void catch_up(const open_index *s)
{
    assay_sql *sql = s->sql;
    bool is_new = !assay_sql_integer(sql, "SELECT count(*) FROM sqlite_master");

    if (is_new) {
        assay_sql_execute(sql, file_tables);
        assay_index_create_tables(sql);
    }
    assay_sql_execute(sql, later_tables);
    if (!is_new && !is_sound(sql))
        assay_sql_mark_damaged(sql);
    /* The rows have no values in a new column, so every file counts as changed. */
    if (assay_index_add_columns(sql))
        assay_sql_execute(sql, "UPDATE files SET size = -1");
    assay_sql_execute(sql, forget_changed);
    add_unread_files(s);
    assay_sql_execute(
        sql, assay_internf("PRAGMA user_version = %" PRId64, assay_sql_integer(sql, count_rows)));
}

/* Several files may hold the same record. */
static void load_record(void *context, const assay_record *record, uint64_t digest)
{
    open_index *s = context;

    if (assay_seen_add(&s->seen, digest) && !assay_seen_is_second(&s->seen, record))
        assay_db_add(s->db, record);
}

static void load_file(void *context, const assay_value *row)
{
    open_index *s = context;
    assay_scan_log *log = &s->db->log;
    const assay_value *name = &row[0], *unreadable = &row[1], *damaged = &row[2], *packed = &row[3];

    log->files++;
    if (unreadable->text && *unreadable->text)
        ASSAY_APPEND(&log->arena, log->unreadable, assay_intern(unreadable->text));
    if (damaged->integer)
        ASSAY_APPEND(&log->arena, log->damaged, assay_internf("%s/%s", s->directory, name->text));
    if (!packed->text || !assay_unpack(packed->text, (size_t)packed->integer, load_record, s))
        assay_sql_mark_damaged(s->sql);
}

/* Returns why it failed, or NULL. Its one transaction keeps every other assay out. */
static const char *update_and_load(assay_db *db, const char *index, const char *directory,
                                   bool *is_damaged)
{
    open_index s = { assay_sql_open(index), directory, .db = db };
    const char *failure = NULL;
    assay_err err;

    assay_sql_execute(s.sql, "BEGIN IMMEDIATE");
    if (list_files(&s, &err)) {
        failure = assay_intern(err.text);
    } else {
        catch_up(&s);
        assay_sql_query(s.sql,
                        "SELECT name, unreadable, damaged, records FROM present "
                        "CROSS JOIN packed USING (name) ORDER BY present.rowid",
                        load_file, &s);
        assay_sql_execute(s.sql, "COMMIT");
        failure = assay_sql_failure(s.sql);
    }
    *is_damaged = assay_sql_is_damaged(s.sql);
    assay_sql_close(s.sql);
    free(s.seen.slots);
    if (failure)
        assay_db_free(db);
    return failure;
}

/*
 * SQLite takes ENOLCK, which a file system without locks gives, for another's lock, and waits. It
 * never locks the first byte. Returns why that cannot be locked, or NULL.
 */
static const char *probe_locks(const char *index)
{
    struct flock first_byte = { .l_type = F_RDLCK, .l_whence = SEEK_SET, .l_len = 1 };
    int fd = open(index, O_RDWR | O_CREAT | O_CLOEXEC, 0644);
    bool fails =
        fd < 0 || (fcntl(fd, F_SETLK, &first_byte) != 0 && errno != EAGAIN && errno != EACCES);
    const char *failure = fails ? assay_intern(strerror(errno)) : NULL;

    if (fd >= 0)
        close(fd);
    return failure;
}

bool assay_index_read(assay_db *db, const char *directory)
{
    char *index = assay_store_state_path("index.sqlite");
    const char *failure = probe_locks(index);
    bool is_damaged = false;

    if (!failure)
        failure = update_and_load(db, index, directory, &is_damaged);
    if (is_damaged) {
        assay_log("%s was damaged or out of date, so it is rebuilt from the saved runs", index);
        assay_sql_empty(index);
        failure = update_and_load(db, index, directory, &is_damaged);
    }
    if (failure)
        assay_log("cannot keep %s: %s; the saved runs are read without it", index, failure);
    else
        assay_db_unify_hosts(&db, 1, NULL);
    free(index);
    return !failure;
}
