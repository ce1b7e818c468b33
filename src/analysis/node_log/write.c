/* Adds runs to a node's log, and replaces its file. Several checks may do so at once. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "analysis/node_log/private.h"
#include "common/file.h"
#include "common/text.h"
#include "health/rejudge.h"
#include "results/codec/codec.h"
#include "results/store.h"

#define MAX_LOCK_WAIT_S 5.0 /* a check holds the lock for some milliseconds */
#define MAX_ALIKE_ROUNDS 4  /* of a device and a case, that went the same way */

typedef struct {
    assay_db *db;
    assay_arena arena;
    bool thins;
    ASSAY_MAP(const assay_round *) last; /* by device and case */
    assay_tally alike;
} copier;

/* A burn of hours has megabytes of rounds, of which the rules need the first, the odd and the last.
 */
static bool is_needed(copier *c, const assay_round *round)
{
    const char *way = assay_arena_format(
        &c->arena, "%s %s %u %u %u %u %d %s", round->device, round->case_name, round->status,
        round->verdict, round->cause_kind, round->sensors.throttled_by,
        round->sensors.pcie_replays > 0 ? round->sensors.pcie_replays : 0, round->digest);

    return assay_tally_add(&c->arena, &c->alike, way) <= MAX_ALIKE_ROUNDS ||
           *ASSAY_MAP_FIND(c->last, round->device, round->case_name) == round;
}

/* A live result may have lost its samples, which say how long it ran, but its line has them. */
static void copy_record(void *context, const assay_record *record)
{
    copier *c = context;
    assay_arena arena = { 0 };
    const assay_result *result = assay_as_result(record);

    if (c->thins && assay_as_round(record) && !is_needed(c, assay_as_round(record)))
        return;
    if (!record->json || (result && !result->detail->seconds.count)) {
        const char *line = record->json ? record->json : assay_record_encode(&arena, record);

        record = assay_record_decode(&arena, line, strlen(line));
    }
    if (record)
        assay_db_add(c->db, record);
    assay_arena_free(&arena);
}

/* In a job that has no end, the count of each host's rounds shows which one died. */
void assay_node_log_copy(assay_node_log *log, const assay_db_run *run)
{
    copier c = { &log->db, .thins = run->end || run->head->nodes <= 1 };

    if (ASSAY_MAP_FIND(log->db.runs, run->id))
        return;
    ASSAY_EACH_RECORD (round, assay_round, run)
        *ASSAY_MAP_ENSURE(&c.arena, c.last, round->device, round->case_name) = round;
    assay_db_run_visit(run, copy_record, &c);
    assay_arena_free(&c.arena);
}

static void write_record(void *out, const assay_record *record)
{
    fprintf(out, "%s\n", record->json);
}

static void write_runs(FILE *out, void *runs)
{
    ASSAY_EACH_VALUE (run, *(assay_run_list *)runs)
        assay_db_run_visit(run, write_record, out);
}

static void write_names(FILE *out, void *names)
{
    ASSAY_EACH_VALUE (name, *(assay_texts *)names)
        fprintf(out, "%s\n", name);
}

/* Returns a descriptor whose closing drops the lock, or -1. */
static int lock(const assay_node_log *log, assay_err *err)
{
    char *path = assay_format("%s", log->lock_path);
    int error = assay_make_directories(path, 0700);
    int fd = error ? -1 : open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);

    if (!error)
        error = fd < 0 ? errno : assay_file_lock(fd, F_WRLCK, MAX_LOCK_WAIT_S);
    if (error)
        assay_file_explain(err, path, error);
    if (error && fd >= 0)
        close(fd);
    free(path);
    return error ? -1 : fd;
}

static int update(assay_node_log *log, const assay_db *live, assay_err *err)
{
    int fd = lock(log, err), status;
    assay_db *db = &log->db;
    assay_run_list kept;

    if (fd < 0)
        return -1;
    assay_node_log_read(log, live);
    db->log.files++;
    ASSAY_EACH_VALUE (run, live->runs)
        assay_node_log_copy(log, run);
    assay_db_unify_hosts(&db, 1, NULL);
    assay_rejudge_speed(db);
    kept = assay_node_log_prune(log);
    /* A log that only this process cannot read must not be replaced. */
    if (access(log->path, R_OK) && errno != ENOENT)
        status = assay_file_fail(err, log->path, errno);
    else
        status = kept.count ? assay_file_rewrite(log->path, write_runs, &kept, err) : 0;
    if (!status && log->seen_changed)
        status = assay_file_rewrite(log->seen_path, write_names, &log->seen, err);
    close(fd);
    return status;
}

static void save_record(void *store, const assay_record *record)
{
    char *line = assay_format("\n%s\n", record->json);
    assay_err err;

    (void)assay_store_append(store, line, &err);
    free(line);
}

static void save_apart(const assay_db_run *run)
{
    assay_store *store;
    assay_err err;

    if (assay_store_open_saved(&run->head->base, &store, &err))
        return;
    assay_db_run_visit(run, save_record, store);
    (void)assay_store_close(store, &err);
}

/* A wrong answer may never come again, so the log must not have the only copy of it. */
static bool has_wrong_answer(const assay_db_run *run)
{
    ASSAY_EACH_RECORD (round, assay_round, run) {
        if (run->head->check && round->status == ASSAY_STATUS_WRONG)
            return true;
    }
    return false;
}

void assay_node_log_add(assay_node_log *log, const assay_db *live, bool failed)
{
    assay_err err = { .text = "neither HOME nor XDG_STATE_HOME names a directory" };
    bool is_logged = log->path && !update(log, live, &err);

    if (!is_logged)
        assay_log("warning: the node's log is not updated: %s", err.text);
    ASSAY_EACH_VALUE (run, live->runs) {
        if (failed && (!is_logged || has_wrong_answer(run)))
            save_apart(run);
    }
}

void assay_node_log_offer(const assay_db *live, bool failed)
{
    assay_node_log *log = assay_node_log_new();

    if (log->path && (failed || !access(log->path, F_OK)))
        assay_node_log_add(log, live, false);
    assay_node_log_free(log);
}
