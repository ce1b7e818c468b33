/* Reads a node's log, and the saved runs that it has not yet taken in. */
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "analysis/node_log/private.h"
#include "results/store.h"

#define QUIET_S 86400 /* a file without an end that is this old will get no more records */
#define SETTLED_S 600 /* by this age a file names all the hosts and devices that it ever will */
#define PARTS (ASSAY_WITH_JSON | ASSAY_WITH_DETAILS)

/* Hosts may share a state directory. Any byte but a plain one is spelled in hexadecimal. */
static const char *file_name_of_host(void)
{
    assay_string name = { 0 };

    for (const char *at = assay_host_name(); *at; at++) {
        unsigned char byte = (unsigned char)*at;
        bool plain = isalnum(byte) || byte == '-' || (byte == '.' && name.length);

        assay_string_add(&name, plain ? "%c" : "_%02x", tolower(byte));
    }
    return assay_string_finish(&name);
}

static const char *state_path(const char *name)
{
    char *path = assay_store_state_path(name);
    const char *kept = path ? assay_intern(path) : NULL;

    free(path);
    return kept;
}

/* Readers of the directory pass over names that start with a dot. */
assay_node_log *assay_node_log_new(void)
{
    assay_node_log *log = assay_new(1, sizeof *log);
    const char *name = file_name_of_host();

    log->path = state_path(assay_internf(ASSAY_LOG_DIRECTORY "/%s.jsonl", name));
    log->seen_path = state_path(assay_internf(ASSAY_LOG_DIRECTORY "/.%s.seen", name));
    log->lock_path = state_path(assay_internf(ASSAY_LOG_DIRECTORY "/.%s.lock", name));
    return log;
}

static void forget(assay_node_log *log)
{
    assay_db_free(&log->db);
    assay_arena_free(&log->arena);
    *log =
        (assay_node_log){ log->path, log->seen_path, log->lock_path, .db.parts = ASSAY_WITH_JSON };
}

void assay_node_log_free(assay_node_log *log)
{
    if (log)
        forget(log);
    free(log);
}

typedef struct {
    const char *path, *name;
    struct timespec changed;
    bool is_seen; /* it is read only for the GPUs that are new here */
} saved_file;

typedef struct {
    assay_node_log *log;
    assay_tally seen;
    assay_tally arrivals; /* the GPUs that the log does not have on this host */
    ASSAY_LIST(saved_file) files;
} survey;

static void read_seen(survey *s)
{
    FILE *in = fopen(s->log->seen_path, "re");
    char name[NAME_MAX + 2];

    while (in && fgets(name, sizeof name, in)) {
        name[strcspn(name, "\n")] = '\0';
        ASSAY_MAP_ENSURE(&s->log->arena, s->seen, name);
    }
    if (in)
        fclose(in);
}

/* Returns whether there is a log, and all of it could be read. */
static bool read_log(assay_node_log *log, assay_db *db)
{
    assay_err err;

    if (stat(log->path, &log->stamp)) {
        if (errno != ENOENT && errno != ENOTDIR)
            log->trouble = assay_internf("cannot read %s: %s", log->path, strerror(errno));
        return false;
    }
    if (assay_db_read(db, &(char *){ (char *)log->path }, 1, &err))
        log->trouble = assay_intern(err.text);
    else if (db->log.damaged.count || db->log.unreadable.count)
        log->trouble = assay_internf("%s is damaged, and may have lost alerts", log->path);
    return !log->trouble;
}

static void note_hardware(survey *s, const assay_db *logged, const assay_db *live)
{
    assay_node_log *log = s->log;

    ASSAY_EACH_VALUE (entry, logged->device_runs) {
        if (assay_is_this_host(entry->device->host))
            assay_tally_add(&log->arena, &log->hardware, entry->hardware);
    }
    ASSAY_EACH_VALUE (entry, live->device_runs) {
        if (assay_is_this_host(entry->device->host) &&
            assay_tally_add(&log->arena, &log->hardware, entry->hardware) == 1 &&
            assay_is_gpu(entry->device))
            assay_tally_add(&log->arena, &s->arrivals, entry->hardware);
    }
}

static void add_file(survey *s, const char *directory, const char *name, bool is_seen)
{
    saved_file file = { assay_arena_format(&s->log->arena, "%s/%s", directory, name), name,
                        .is_seen = is_seen };
    struct stat info;

    if (assay_equal(file.path, s->log->path) || stat(file.path, &info) ||
        !(S_ISREG(info.st_mode) || S_ISDIR(info.st_mode)))
        return;
    file.changed = info.st_mtim;
    ASSAY_APPEND(&s->log->arena, s->files, file);
}

/* A file that has been seen costs only its name, unless a GPU has arrived. */
static void list_files(survey *s, const char *name, bool are_logs)
{
    assay_node_log *log = s->log;
    const char *path = state_path(name);
    DIR *directory = opendir(path);

    if (!directory && errno != ENOENT && errno != ENOTDIR)
        log->trouble = assay_internf("cannot read %s: %s", path, strerror(errno));
    for (const struct dirent *entry; directory && (entry = readdir(directory));) {
        bool is_seen = are_logs || ASSAY_MAP_FIND(s->seen, entry->d_name);
        const char *own;

        if (*entry->d_name == '.')
            continue;
        own = assay_arena_copy(&log->arena, entry->d_name, strlen(entry->d_name) + 1);
        if (is_seen && !are_logs)
            ASSAY_APPEND(&log->arena, log->seen, own);
        if (!is_seen || s->arrivals.count)
            add_file(s, path, own, is_seen);
    }
    if (directory)
        closedir(directory);
}

static int oldest_first(const void *left, const void *right)
{
    const struct timespec *a = &((const saved_file *)left)->changed;
    const struct timespec *b = &((const saved_file *)right)->changed;

    if (a->tv_sec != b->tv_sec)
        return a->tv_sec < b->tv_sec ? -1 : 1;
    return (a->tv_nsec > b->tv_nsec) - (a->tv_nsec < b->tv_nsec);
}

static bool names_any(const char *line, const assay_tally *hardware)
{
    ASSAY_EACH_VALUE (entry, *hardware) {
        if (strstr(line, entry->name))
            return true;
    }
    return false;
}

/*
 * Searching a file is far quicker than parsing it, and in a directory that hosts share most are of
 * others. Only a plain file of records can be ruled out.
 */
static bool may_concern(const survey *s, const saved_file *file)
{
    const char *host = assay_host_name();
    const char *label = assay_internf("%.*s", (int)strcspn(host, ".\"\\"), host);
    FILE *in = fopen(file->path, "re");
    char *line = NULL;
    size_t size = 0;
    bool found = !in || ungetc(getc(in), in) != '{';

    while (!found && getline(&line, &size, in) > 0) {
        if (strstr(line, "\"host\""))
            found = file->is_seen ? names_any(line, &s->arrivals)
                                  : strcasestr(line, label) || names_any(line, &s->log->hardware);
    }
    free(line);
    if (in)
        fclose(in);
    return found;
}

/* What a file that was seen says of this host has been weighed, and may since have been cleared. */
static bool concerns(const survey *s, const saved_file *file, const assay_db_run *run)
{
    bool found = !file->is_seen && assay_is_this_host(run->head->host);

    ASSAY_EACH_VALUE (entry, run->devices) {
        bool is_here = assay_is_this_host(entry->device->host);

        found |= file->is_seen ? !is_here && assay_tally_count(&s->arrivals, entry->hardware)
                               : is_here || assay_tally_count(&s->log->hardware, entry->hardware);
    }
    for (size_t i = 0; !file->is_seen && run->end && i < run->end->problems.count; i++)
        found |= assay_is_this_host(assay_db_problem(run, i).host);
    return found && assay_db_run_is_measurement(run);
}

static bool is_finished(const assay_db *db)
{
    const assay_db_run *last = db->runs.count ? db->runs.items[db->runs.count - 1] : NULL;
    size_t at = 0;

    return last && (ASSAY_NEXT_RECORD(assay_interrupt, last, &at) ||
                    (last->end && last->head->stage.number == last->head->stage.count));
}

/* Returns whether the file need not be read again. */
static bool read_file(survey *s, const saved_file *file)
{
    assay_node_log *log = s->log;
    double age_s = difftime(time(NULL), file->changed.tv_sec);
    assay_db db = { .parts = PARTS };
    assay_err err;
    bool is_done;

    if (!may_concern(s, file))
        return age_s > SETTLED_S;
    if (assay_db_read(&db, &(char *){ (char *)file->path }, 1, &err) && !file->is_seen &&
        age_s > SETTLED_S)
        ASSAY_APPEND(&log->arena, log->skipped, assay_intern(err.text));
    is_done = is_finished(&db) || (age_s > QUIET_S && !access(file->path, R_OK));
    log->db.log.files++;
    ASSAY_EACH_VALUE (run, db.runs) {
        if (!concerns(s, file, run))
            continue;
        assay_node_log_copy(log, run);
        if (!is_done && !file->is_seen)
            assay_tally_add(&log->arena, &log->unfinished, run->id);
    }
    assay_db_free(&db);
    return is_done;
}

/* A file has more of a run than the log has, so it goes first; but the log's runs are the older. */
static void merge(survey *s, const assay_db *logged)
{
    assay_node_log *log = s->log;

    ASSAY_SORT(s->files, oldest_first);
    ASSAY_EACH (file, s->files) {
        if (!read_file(s, file) || file->is_seen)
            continue;
        ASSAY_APPEND(&log->arena, log->seen, file->name);
        log->seen_changed = true;
    }
    log->db.log.files++;
    ASSAY_EACH_VALUE (run, logged->runs)
        assay_node_log_copy(log, run);
    ASSAY_EACH_VALUE (run, log->db.runs) {
        const assay_db_run *older = ASSAY_MAP_FIND(logged->runs, run->id);

        if (older)
            run->sequence = older->sequence;
    }
}

static bool is_unchanged(const assay_node_log *log)
{
    struct stat now = { 0 };

    (void)stat(log->path, &now);
    return now.st_ino == log->stamp.st_ino && now.st_size == log->stamp.st_size &&
           now.st_mtim.tv_sec == log->stamp.st_mtim.tv_sec &&
           now.st_mtim.tv_nsec == log->stamp.st_mtim.tv_nsec;
}

/* The list of seen files is read before the log and written after it, so it is never the newer. */
void assay_node_log_read(assay_node_log *log, const assay_db *live)
{
    assay_db logged = { .parts = PARTS };
    survey s = { .log = log };

    if (!log->path || (log->is_read && is_unchanged(log)))
        return;
    forget(log);
    log->is_read = true;
    read_seen(&s);
    if (!read_log(log, &logged))
        memset(&s.seen, 0, sizeof s.seen);
    note_hardware(&s, &logged, live);
    list_files(&s, "runs", false);
    log->seen_changed = log->seen.count != s.seen.count || !logged.runs.count;
    if (s.arrivals.count)
        list_files(&s, ASSAY_LOG_DIRECTORY, true);
    merge(&s, &logged);
    assay_db_free(&logged);
}

static void add_record(void *db, const assay_record *record)
{
    assay_db_add(db, record);
}

void assay_node_logs_read(assay_db *db)
{
    const char *path = state_path(ASSAY_LOG_DIRECTORY);
    assay_db logs = { .parts = db->parts | ASSAY_WITH_DETAILS };
    assay_err err;

    if (path && !access(path, R_OK))
        (void)assay_db_read(&logs, &(char *){ (char *)path }, 1, &err);
    db->log.files++;
    ASSAY_EACH_VALUE (run, logs.runs) {
        if (!ASSAY_MAP_FIND(db->runs, run->id))
            assay_db_run_visit(run, add_record, db);
    }
    assay_db_unify_hosts(&db, 1, NULL);
    assay_db_free(&logs);
}
