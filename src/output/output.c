/* Sends each record to the outputs that -o, --format and --no-save ask for. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/file.h"
#include "common/text.h"
#include "common/util.h"
#include "output/format.h"
#include "results/results.h"
#include "results/store.h"

#define MAX_HELD                                                                                   \
    (32 * ASSAY_KI) /* bytes of lines: their values then stay in the processor's cache */

/* A view and its stream. Unused while `page` is NULL. */
typedef struct {
    assay_page *page;
    const char *name;
    bool broken;
} output;

/*
 * An output that has failed gets nothing more: a run with a gap in it, and then its `end`, would
 * pass for a whole one.
 */
struct assay_sink {
    char *path;
    assay_store *store; /* -o in the format jsonl */
    output file;        /* -o in another format */
    output standard;
    assay_store *saved; /* in the state folder */
    bool must_save;     /* `saved` is still to be opened */
    /* A regular file's new contents wait here until the end, so that a kill leaves no litter. */
    bool replaces;
    char *contents;
    size_t size;
    /* Records that are yet to be stored and shown: their lines, after a newline, and their values.
     */
    char *held_lines;
    size_t held_size;
    json_t *held;
    bool any_record;
    bool failed;
};

static void report(assay_sink *sink, const assay_err *err)
{
    assay_log("%s", err->text);
    sink->failed = true;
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

/* Opens a path that is not standard output. */
static int open_file(assay_sink *sink, const assay_destination *to, int format, assay_err *err)
{
    struct stat info;
    bool regular = stat(to->path, &info) != 0 || S_ISREG(info.st_mode);
    FILE *out;

    if (is_alias_of(to->path, STDERR_FILENO)) {
        out = fdopen(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0), "w");
    } else if (format == ASSAY_FORMAT_JSONL) {
        sink->must_save = to->save && !regular; /* a pipe or a device keeps nothing */
        return assay_store_open(to->path, &sink->store, err);
    } else if (regular) {
        if (assay_store_protect(to->path, err) || assay_file_probe(to->path, err))
            return -1;
        sink->replaces = true;
        out = open_memstream(&sink->contents, &sink->size);
    } else {
        out = fopen(to->path, "we");
    }
    if (!out)
        return assay_file_fail(err, to->path, errno);
    /* -q is about the screen: a table in a file has every row. */
    sink->file =
        (output){ .page = assay_page_open(format, out, false, to->verbose), .name = sink->path };
    return 0;
}

int assay_sink_open(const assay_destination *to, assay_sink **opened, assay_err *err)
{
    assay_sink *sink = assay_new(1, sizeof *sink);
    bool has_file = to->path && strcmp(to->path, "-") != 0 && !is_alias_of(to->path, STDOUT_FILENO);
    int format = to->format;

    if (format < 0)
        format = to->path ? assay_view_for_path(to->path) : ASSAY_FORMAT_TABLE;
    sink->must_save = to->save;
    if (has_file) {
        sink->path = assay_format("%s", to->path);
        if (open_file(sink, to, format, err)) {
            free(sink->path);
            free(sink);
            return -1;
        }
        format = ASSAY_FORMAT_TABLE;
    }
    if (!has_file || !is_open_as(to->path, STDOUT_FILENO))
        sink->standard = (output){ .page = assay_page_open(format, stdout, to->quiet, to->verbose),
                                   .name = "standard output" };
    sink->held = json_array();
    *opened = sink;
    return 0;
}

static void break_output(assay_sink *sink, output *o, int error)
{
    assay_err err;

    if (o->broken)
        return;
    o->broken = true;
    assay_file_explain(&err, o->name, error ? error : EIO);
    report(sink, &err);
}

static void put_output(assay_sink *sink, output *o)
{
    if (!o->page || o->broken)
        return;
    for (size_t i = 0; i < json_array_size(sink->held); i++)
        assay_page_put(o->page, json_array_get(sink->held, i));
    if (fflush(o->page->out) != 0 || ferror(o->page->out))
        break_output(sink, o, errno);
}

static void close_output(assay_sink *sink, output *o)
{
    FILE *out;

    if (!o->page)
        return;
    out = o->page->out;
    assay_page_close(o->page);
    if (fflush(out) != 0 || ferror(out))
        break_output(sink, o, errno);
    if (out != stdout && fclose(out) != 0)
        break_output(sink, o, errno);
}

/* Drops the store if the write fails. */
static int put_store(assay_store **store, const char *lines, assay_err *err)
{
    assay_err later;

    if (!*store || assay_store_append(*store, lines, err) == 0)
        return 0;
    (void)assay_store_close(*store, &later);
    *store = NULL;
    return -1;
}

void assay_sink_flush(assay_sink *sink)
{
    const json_t *first = json_array_get(sink->held, 0);
    assay_err err;

    if (!first)
        return;
    sink->any_record = true;
    if (sink->must_save && assay_store_open_saved(first, &sink->saved, &err))
        warn_unsaved(&err);
    sink->must_save = false;
    /* Stored first, so that whatever was seen on the screen has been kept. */
    if (put_store(&sink->store, sink->held_lines, &err))
        report(sink, &err);
    if (put_store(&sink->saved, sink->held_lines, &err))
        warn_unsaved(&err);
    put_output(sink, &sink->file);
    put_output(sink, &sink->standard);
    json_array_clear(sink->held);
    sink->held_size = 0;
}

static void hold_line(assay_sink *sink, const char *text, size_t length)
{
    size_t at = assay_max(sink->held_size, 1);

    sink->held_size = at + length + 1;
    sink->held_lines =
        assay_resize(sink->held_lines, assay_max(sink->held_size + 1, 2 * MAX_HELD), 1);
    sink->held_lines[0] = '\n';
    memcpy(sink->held_lines + at, text, length);
    memcpy(sink->held_lines + at + length, "\n", 2);
}

void assay_sink_put(assay_sink *sink, json_t *record)
{
    if (sink->store || sink->saved || sink->must_save) {
        char *text = json_dumps(record, JSON_COMPACT);

        hold_line(sink, text, strlen(text));
        free(text);
    }
    json_array_append(sink->held, record);
    assay_sink_flush(sink);
}

static bool shows_details(const output *o)
{
    return o->page && !o->page->summarizes;
}

json_t *assay_sink_put_line(assay_sink *sink, char *text, size_t length)
{
    char *details = strstr(text, ",\"work\":");
    json_t *record;

    hold_line(sink, text, length);
    /* Parsing those is most of what rank 0 of a large job would have to do. */
    if (details && !shows_details(&sink->file) && !shows_details(&sink->standard)) {
        *details = '}';
        length = (size_t)(details + 1 - text);
    }
    record = json_loadb(text, length, 0, NULL);
    json_array_append(sink->held, record);
    if (sink->held_size >= MAX_HELD)
        assay_sink_flush(sink);
    return record;
}

bool assay_sink_failed(const assay_sink *sink)
{
    return sink->failed;
}

static void close_saved(assay_store *saved)
{
    char *path = assay_format("%s", assay_store_path(saved));
    assay_err err;

    if (assay_store_close(saved, &err))
        warn_unsaved(&err);
    else
        assay_log("results saved in %s", path);
    free(path);
}

int assay_sink_close(assay_sink *sink)
{
    assay_err err;
    bool failed;

    assay_sink_flush(sink);
    if (sink->store && assay_store_close(sink->store, &err))
        report(sink, &err);
    close_output(sink, &sink->file);
    /* Protected again, since another run may have made it a result file in the meantime. */
    if (sink->replaces && sink->any_record && !sink->file.broken &&
        (assay_store_protect(sink->path, &err) ||
         assay_file_replace(sink->path, sink->contents, sink->size, &err)))
        report(sink, &err);
    close_output(sink, &sink->standard);
    if (sink->saved)
        close_saved(sink->saved);
    failed = sink->failed;
    json_decref(sink->held);
    free(sink->held_lines);
    free(sink->contents);
    free(sink->path);
    free(sink);
    return failed ? -1 : 0;
}
