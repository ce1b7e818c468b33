#include "output/output.h"

#include <errno.h>
#include <fcntl.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/file.h"
#include "common/text.h"
#include "common/util.h"
#include "results/codec/codec.h"
#include "results/store.h"

/* Bytes of lines that may wait: their records then stay in the processor's cache. */
#define MAX_PENDING (32 * ASSAY_KI)

/* Bytes of lines that stay in memory, whole, in case the result file is lost. */
#define MAX_KEPT (32 * ASSAY_MI)

/* A format on an open stream. It is unused while its printer has no `out`. */
typedef struct {
    assay_printer printer;
    const char *name;
    bool broken;
} stream;

/*
 * An output that has failed gets nothing more: a run with a gap in it, and then its `end`, would
 * pass for a whole one.
 */
struct assay_output {
    const char *path;
    assay_store *store; /* -o in the format jsonl */
    stream file;        /* -o in another format */
    bool replaces;      /* that is a regular file, written at the end so that a kill leaves none */
    stream standard;
    assay_store *saved; /* in the state directory */
    bool must_save;     /* `saved` is still to be opened */
    bool may_rescue;    /* `saved` is to take the place of `store`, should that fail */
    bool keeps_lines;   /* of `live`, whatever their size */
    size_t kept_bytes;  /* of the lines of `live`, while it may */
    assay_db live;      /* the records so far */
    /* The records that are yet to be stored and shown, and their lines, after a newline. */
    assay_arena pending_arena;
    assay_records pending;
    assay_string pending_lines;
    bool failed;
};

static void report(assay_output *output, const assay_err *err)
{
    assay_log("%s", err->text);
    output->failed = true;
}

static void warn_unsaved(const assay_err *err)
{
    assay_log("warning: this run's records are not saved: %s", err->text);
}

static bool is_open_as(const char *path, int fd)
{
    struct stat named, opened;

    return stat(path, &named) == 0 && fstat(fd, &opened) == 0 && named.st_dev == opened.st_dev &&
           named.st_ino == opened.st_ino;
}

/*
 * Whether `path` is a name like /dev/stdout. Behind it may be a batch job's log, which must be
 * neither replaced nor opened again with a position of its own.
 */
static bool is_alias_of(const char *path, int fd)
{
    struct stat link;

    return is_open_as(path, fd) && lstat(path, &link) == 0 && !S_ISREG(link.st_mode);
}

static const assay_formatter *formatter_of(const assay_destination *to)
{
    if (to->format >= 0)
        return assay_formatters[to->format];
    return assay_formatters[to->path ? assay_format_for_path(to->path) : ASSAY_FORMAT_TABLE];
}

unsigned assay_destination_parts(const assay_destination *to)
{
    return formatter_of(to)->parts | (to->path ? assay_table_formatter.parts : 0);
}

/* Any other extension that no format has, such as a host's name or a job's number, means jsonl. */
static bool has_foreign_extension(const char *path)
{
    static const char *const extensions[] = {
        ".7z",  ".bz2", ".db",   ".doc",    ".docx",    ".eps", ".h5",  ".jpeg", ".jpg",
        ".lz4", ".npy", ".ods",  ".odt",    ".parquet", ".pdf", ".png", ".pptx", ".ps",
        ".rst", ".rtf", ".sql",  ".sqlite", ".svg",     ".tar", ".tex", ".tgz",  ".toml",
        ".tsv", ".xls", ".xlsx", ".xz",     ".yaml",    ".yml", ".zip", ".zst",
    };
    const char *dot = strrchr(path, '.');

    for (size_t i = 0; dot && i < ASSAY_COUNT_OF(extensions); i++) {
        if (strcasecmp(dot, extensions[i]) == 0)
            return true;
    }
    return false;
}

/* Refuses a name that promises what the file would not hold. */
static int check_name(const assay_destination *to, assay_err *err)
{
    bool is_gzip = assay_store_is_gzip(to->path);
    const char *unpacked =
        assay_internf("%.*s", (int)(strlen(to->path) - (is_gzip ? strlen(".gz") : 0)), to->path);
    int format = to->format >= 0 ? to->format : (int)assay_format_for_path(unpacked);

    if (is_gzip && format != ASSAY_FORMAT_JSONL)
        return assay_fail(err,
                          "cannot write %s: only the format jsonl is packed with gzip; "
                          "leave out the .gz",
                          to->path);
    if (to->format < 0 && format == ASSAY_FORMAT_JSONL && has_foreign_extension(unpacked))
        return assay_fail(err,
                          "cannot write %s: no format has that extension; give another, such "
                          "as .jsonl, .html or .csv, or choose one with --format",
                          to->path);
    return 0;
}

/* Opens a path that is not standard output. */
static int open_file(assay_output *output, const assay_destination *to, assay_err *err)
{
    struct stat info;
    bool regular = stat(to->path, &info) != 0 || S_ISREG(info.st_mode);
    /* -q is about the screen: a table in a file has every result. */
    assay_printer printer = { formatter_of(to), .verbose = to->verbose, .db = &output->live };

    if (is_alias_of(to->path, STDERR_FILENO)) {
        printer.out = fdopen(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0), "w");
    } else if (printer.formatter == &assay_jsonl_formatter) {
        output->must_save = to->save && !regular; /* a pipe or a device keeps nothing */
        output->may_rescue = to->save && regular;
        return assay_store_open(to->path, &output->store, err);
    } else if (regular) {
        if (assay_store_protect(to->path, err) || assay_file_probe(to->path, err))
            return -1;
        output->replaces = true;
    } else {
        printer.out = fopen(to->path, "we");
    }
    if (!printer.out && !output->replaces)
        return assay_file_fail(err, to->path, errno);
    output->file = (stream){ printer, output->path, false };
    output->live.parts = printer.formatter->parts;
    return 0;
}

int assay_output_open(const assay_destination *to, assay_output **opened, assay_err *err)
{
    assay_output *output = assay_new(1, sizeof *output);
    bool has_file = to->path && strcmp(to->path, "-") != 0 && !is_alias_of(to->path, STDOUT_FILENO);
    assay_printer screen = { has_file ? &assay_table_formatter : formatter_of(to),
                             stdout,
                             to->quiet,
                             to->verbose,
                             .lists_steps = !to->path,
                             .db = &output->live };

    output->path = assay_intern(to->path);
    output->must_save = to->save;
    output->keeps_lines = to->keeps_lines;
    if (has_file && (check_name(to, err) || open_file(output, to, err))) {
        free(output);
        return -1;
    }
    if (!has_file || !is_open_as(to->path, STDOUT_FILENO))
        output->standard = (stream){ screen, "standard output", false };
    output->live.parts |= screen.formatter->parts | (to->keeps_lines ? ASSAY_WITH_JSON : 0);
    *opened = output;
    return 0;
}

static void break_stream(assay_output *output, stream *s, int error)
{
    assay_err err;

    if (s->broken)
        return;
    s->broken = true;
    assay_file_explain(&err, s->name, error ? error : EIO);
    report(output, &err);
}

static bool is_working(const stream *s)
{
    return s->printer.out && !s->broken;
}

static void flush_stream(assay_output *output, stream *s)
{
    if (is_working(s) && (fflush(s->printer.out) != 0 || ferror(s->printer.out)))
        break_stream(output, s, errno);
}

static void close_stream(assay_output *output, stream *s)
{
    if (!s->printer.out)
        return;
    assay_printer_finish(&s->printer);
    flush_stream(output, s);
    if (s->printer.out != stdout && fclose(s->printer.out) != 0)
        break_stream(output, s, errno);
}

/* Drops the store if the write fails. */
static int append_to(assay_store **store, const char *lines, assay_err *err)
{
    assay_err later;

    if (!*store || assay_store_append(*store, lines, err) == 0)
        return 0;
    (void)assay_store_close(*store, &later);
    *store = NULL;
    return -1;
}

static void rescue_record(void *context, const assay_record *record)
{
    assay_output *output = context;
    assay_arena arena = { 0 };
    const char *json = record->json ? record->json : assay_record_encode(&arena, record);
    assay_err err;

    if (append_to(&output->saved, assay_arena_format(&arena, "\n%s\n", json), &err))
        warn_unsaved(&err);
    assay_arena_free(&arena);
}

/* Reports that the result file has failed, and starts the run anew in the state directory. */
static void lose_store(assay_output *output, const assay_err *why)
{
    const assay_db_run *run = output->live.runs.count ? output->live.runs.items[0] : NULL;
    assay_err err;

    report(output, why);
    if (!output->may_rescue || !(run || output->pending.count))
        return;
    output->may_rescue = false;
    if (assay_store_open_saved(run ? &run->head->base : output->pending.items[0], &output->saved,
                               &err)) {
        warn_unsaved(&err);
        return;
    }
    assay_log("the whole run goes to %s instead", assay_store_path(output->saved));
    ASSAY_EACH_VALUE (each, output->live.runs)
        assay_db_run_visit(each, rescue_record, output);
}

static void store_pending(assay_output *output)
{
    assay_err err;

    if (!output->pending_lines.length)
        return;
    if (append_to(&output->store, output->pending_lines.text, &err))
        lose_store(output, &err);
    if (append_to(&output->saved, output->pending_lines.text, &err))
        warn_unsaved(&err);
    output->kept_bytes += output->pending_lines.length;
    output->pending_lines.length = 0;
}

static void add_pending_line(assay_output *output, const char *json)
{
    assay_string_add(&output->pending_lines, "%s%s\n", output->pending_lines.length ? "" : "\n",
                     json);
}

/* The samples of ten thousand ranks need not all stay in memory. */
static bool only_passes(const assay_output *output, const assay_record *record)
{
    return (record->kind == ASSAY_RECORD_RESULT || record->kind == ASSAY_RECORD_ROUND) &&
           (!output->file.printer.formatter || output->file.printer.streams) &&
           (!output->standard.printer.formatter || output->standard.printer.streams);
}

static void show(assay_output *output, const assay_record *record)
{
    unsigned kept = output->may_rescue && output->kept_bytes <= MAX_KEPT ? ASSAY_WITH_JSON : 0;

    if (only_passes(output, record))
        assay_db_add_parts(&output->live, record,
                           kept | (output->keeps_lines ? ASSAY_WITH_JSON : 0));
    else
        record = assay_db_add_parts(&output->live, record, output->live.parts | kept);
    if (is_working(&output->file))
        assay_printer_put(&output->file.printer, record);
    if (is_working(&output->standard))
        assay_printer_put(&output->standard.printer, record);
}

void assay_output_flush(assay_output *output)
{
    assay_err err;

    if (!output->pending.count)
        return;
    if (output->must_save && assay_store_open_saved(output->pending.items[0], &output->saved, &err))
        warn_unsaved(&err);
    output->must_save = false;
    /* Stored first, so that whatever was seen on the screen has been kept. */
    store_pending(output);
    ASSAY_EACH_VALUE (record, output->pending)
        show(output, record);
    flush_stream(output, &output->file);
    flush_stream(output, &output->standard);
    output->pending = (assay_records){ 0 };
    assay_arena_free(&output->pending_arena);
}

const assay_record *assay_output_put_line(assay_output *output, const char *text, size_t length)
{
    const assay_record *record;

    if (output->pending_lines.length >= MAX_PENDING)
        assay_output_flush(output);
    record = assay_record_decode(&output->pending_arena, text, length);
    if (record) {
        ASSAY_APPEND(&output->pending_arena, output->pending, record);
        add_pending_line(output, record->json);
    }
    return record;
}

void assay_output_put(assay_output *output, const assay_record *record)
{
    assay_arena arena = { 0 };
    const char *line = assay_record_encode(&arena, record);

    assay_output_put_line(output, line, strlen(line));
    assay_arena_free(&arena);
    assay_output_flush(output);
}

static void store_record(void *context, const assay_record *record)
{
    assay_output *output = context;

    if (output->pending_lines.length >= MAX_PENDING)
        store_pending(output);
    add_pending_line(output, record->json);
}

static void print_runs(assay_output *output, stream *s)
{
    ASSAY_EACH_VALUE (run, s->printer.db->runs) {
        if (is_working(s))
            assay_printer_put_run(&s->printer, run);
        flush_stream(output, s);
    }
}

void assay_output_judge(assay_output *output, assay_judgement *judgement, const assay_end *end,
                        assay_judge_hook hook)
{
    assay_db *db = &output->live;
    const assay_end *written;
    assay_db_run *run;

    assay_output_flush(output);
    assay_db_unify_hosts(&db, 1, NULL);
    run = db->runs.items[db->runs.count - 1];
    written = run->end;
    run->end = end ? end : written;
    if (hook.judge)
        hook.judge(hook.context, judgement, db);
    else
        assay_judge(judgement, &(const assay_db *){ db }, 1);
    run->end = written;
}

const assay_db *assay_output_runs(const assay_output *output)
{
    return &output->live;
}

bool assay_output_is_saved_elsewhere(const assay_output *output)
{
    return output->may_rescue;
}

void assay_output_set_judgement(assay_output *output, const assay_judgement *judgement)
{
    output->file.printer.judgement = output->standard.printer.judgement = judgement;
}

void assay_output_put_judgement(assay_output *output, const assay_judgement *judgement,
                                const char *run)
{
    assay_output_set_judgement(output, judgement);
    ASSAY_EACH_VALUE (alert, judgement->alerts) {
        assay_alert own = *alert;
        assay_arena arena = { 0 };
        const char *line;

        own.base.run = run;
        own.measured_in = assay_equal(own.measured_in, run) ? "" : own.measured_in;
        line = assay_record_encode(&arena, &own.base);
        assay_output_put_line(output, line, strlen(line));
        assay_arena_free(&arena);
    }
    assay_output_flush(output);
}

static const char *key_of(const assay_alert *alert)
{
    return assay_internf("%s %s %s %s %u %s", alert->code, alert->device,
                         *alert->device ? "" : alert->text, alert->peer, alert->severity,
                         alert->waiver.until);
}

/* An alert goes to the run that has its evidence, or else to the last. */
static void add_missing_alerts(assay_db *db, const assay_judgement *judgement)
{
    assay_arena arena = { 0 };
    assay_tally stored = { 0 };

    ASSAY_EACH_VALUE (run, db->runs) {
        ASSAY_EACH_RECORD (alert, assay_alert, run)
            assay_tally_add(&arena, &stored, key_of(alert));
    }
    ASSAY_EACH_VALUE (alert, judgement->alerts) {
        assay_alert own = *alert;

        if (assay_tally_count(&stored, key_of(alert)))
            continue;
        own.base.run = ASSAY_MAP_FIND(db->runs, own.measured_in)
                           ? own.measured_in
                           : db->runs.items[db->runs.count - 1]->id;
        own.measured_in = "";
        own.base.json = assay_record_encode(&arena, &own.base);
        assay_db_add(db, &own.base);
    }
    assay_arena_free(&arena);
}

void assay_output_put_db(assay_output *output, assay_db *db, const assay_judgement *judgement)
{
    add_missing_alerts(db, judgement);
    assay_output_set_judgement(output, judgement);
    output->file.printer.db = output->standard.printer.db = db;
    for (size_t i = 0; output->store && i < db->runs.count; i++)
        assay_db_run_visit(db->runs.items[i], store_record, output);
    store_pending(output);
    print_runs(output, &output->file);
    print_runs(output, &output->standard);
}

bool assay_output_failed(const assay_output *output)
{
    return output->failed;
}

static void write_replacement(FILE *out, void *context)
{
    assay_printer *printer = context;

    printer->out = out;
    ASSAY_EACH_VALUE (run, printer->db->runs)
        assay_printer_put_run(printer, run);
    assay_printer_finish(printer);
    printer->out = NULL;
}

static void close_saved(assay_store *saved)
{
    const char *path = assay_intern(assay_store_path(saved));
    assay_err err;

    if (assay_store_close(saved, &err))
        warn_unsaved(&err);
    else
        assay_log("results saved in %s", path);
}

int assay_output_close(assay_output *output)
{
    assay_err err;
    bool failed;

    assay_output_flush(output);
    if (output->store && assay_store_close(output->store, &err))
        lose_store(output, &err);
    /* Protected again, since another run may have made it a result file in the meantime. */
    if (output->replaces && output->file.printer.db->runs.count &&
        (assay_store_protect(output->path, &err) ||
         assay_file_rewrite(output->path, write_replacement, &output->file.printer, &err)))
        report(output, &err);
    close_stream(output, &output->file);
    close_stream(output, &output->standard);
    if (output->saved)
        close_saved(output->saved);
    failed = output->failed;
    assay_db_free(&output->live);
    assay_arena_free(&output->pending_arena);
    free(output->pending_lines.text);
    free(output);
    return failed ? -1 : 0;
}
