#include "results/reader.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sched.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/parallel.h"
#include "common/text.h"
#include "common/util.h"
#include "results/codec/codec.h"
#include "results/dedup.h"
#include "results/line_reader.h"

#define MAX_NOTES 20      /* for each file */
#define MAX_ALL_NOTES 200 /* for all files together */
#define LINES_A_THREAD 32 /* fewer take less time to parse than a thread takes to start */
#define MAX_THREADS 4
#define CHUNK_LINES 32 /* lines, whose records stay in one core's cache */
#define ROUNDING 0.001 /* of a median that has passed through another program */

/* Besides records, the set has a run's ID hashed with a kind of record, or with this. */
enum {
    REPEATED_RUN = 100
};

typedef struct {
    const assay_scan *scan;
    assay_scan_log *log;
    assay_seen seen;
    size_t records; /* of all files so far, repeated ones too */
    assay_arena arena;
    assay_texts notes; /* held back until there is a record, since none gives one error instead */
    size_t note_count; /* of all files */
    assay_err *why_empty; /* why the first file without records has none */

    /* Of the file being read. */
    assay_source source;
    atomic_size_t claimed, taken; /* lines of the batch */
    int status;                   /* of taking them */
    assay_err *err;
    size_t line, file_records, file_note_count;
    assay_texts file_notes;
    bool is_damaged;
    bool is_stopped;   /* by the caller's `take` */
    const char *cause; /* why it holds no record, should it hold none */
} reader;

static const char torn[] = "holds no whole record, only a torn or damaged one; repeat the run";
static const char bad_gzip[] = "is packed with gzip, and damaged or cut short; copy it again";
static const char no_records[] =
    "is not a result file: no line of it is a record; give a file in the "
    "format jsonl, which has one JSON object a line";

/* Notes something about the present line. A file's notes count only if it holds a record. */
ASSAY_PRINTF(2, 3) static void note(reader *r, const char *format, ...)
{
    va_list args;
    char *text;

    if (r->file_note_count++ >= MAX_NOTES)
        return;
    va_start(args, format);
    text = assay_vformat(format, args);
    va_end(args);
    ASSAY_APPEND(&r->arena, r->file_notes,
                 assay_arena_format(&r->arena, "%s:%zu: %s", r->source.name, r->line, text));
    free(text);
}

static void print_notes(reader *r)
{
    ASSAY_EACH_VALUE (text, r->notes)
        assay_log("%s", text);
    r->notes.count = 0;
}

static void report(reader *r, const char *text)
{
    if (r->note_count++ < MAX_ALL_NOTES)
        ASSAY_APPEND(&r->arena, r->notes, text);
    if (r->records > 0)
        print_notes(r);
}

/*
 * Returns the result with the median that its samples give. The doubt goes into its stored form
 * too, so that no format shows the old median without it.
 */
static const assay_record *check_median(reader *r, assay_arena *arena, assay_json *json,
                                        const assay_result *stated)
{
    double rate = assay_result_recomputed(stated);
    assay_result *result;
    const char *doubt;

    if (!(fabs(stated->median - rate) > ROUNDING * rate))
        return &stated->base;
    doubt = assay_arena_format(
        arena, "the median of %.6g %s does not follow from the samples, which give %.6g",
        stated->median, stated->workload->unit, rate);
    note(r, "%s/%s: %s; the record was altered or damaged", stated->workload->benchmark,
         stated->workload->case_name, doubt);
    if (!strstr(stated->note, doubt))
        assay_json_set_string(
            arena, json, "note",
            assay_arena_format(arena, "%s%s%s", stated->note, *stated->note ? "; " : "", doubt));
    result = (assay_result *)assay_record_from_json(arena, json, r->scan->parts);
    result->altered = true;
    result->median = rate;
    if (!(result->low <= rate && rate <= result->high))
        result->low = result->high = NAN;
    if (result->threshold > 0)
        result->verdict = rate < result->threshold ? ASSAY_SPEED_SLOW : ASSAY_SPEED_OK;
    return &result->base;
}

static int take(reader *r, assay_arena *arena, const assay_line_record *found, assay_err *err)
{
    const assay_record *record = assay_record_from_json(arena, found->json, r->scan->parts);
    const assay_result *result = assay_as_result(record);
    const char *doubt;

    r->records++;
    r->file_records++;
    if (assay_json_check_format(found->json, err))
        return assay_fail_in(err, "%s:%zu", r->source.name, r->line);
    if (!assay_seen_add(&r->seen, found->digest)) {
        if (assay_seen_add(&r->seen, assay_hash_text(REPEATED_RUN, record->run)))
            note(r, "run %s is given twice; its records count once", record->run);
        return 0;
    }
    if (assay_seen_is_second(&r->seen, record)) {
        note(r, "left out a second, different \"%s\" record of run %s",
             assay_record_words[record->kind], record->run);
        return 0;
    }
    doubt = assay_json_doubt(found->json, record);
    if (doubt)
        note(r, "%s", doubt);
    r->is_damaged |= doubt && !result; /* a result that has lost its kind */
    if (result)
        record = check_median(r, arena, found->json, result);
    r->log->digest = found->digest;
    r->is_stopped = r->scan->take(r->scan->context, record, err) != 0;
    return r->is_stopped ? -1 : 0;
}

/* Why a file holds no record, judged by its first line with any text; NULL if this has none. */
static const char *diagnose(const char *line, size_t length)
{
    size_t padding = assay_line_padding(line, length);

    if (padding == length)
        return NULL;
    if (strncmp(line, "\xff\xfe", 2) == 0 || strncmp(line, "\xfe\xff", 2) == 0 ||
        memmem(line, length, "{\0\"\0r\0", 6))
        return "is UTF-16 text, and result files are UTF-8; convert it with "
               "iconv -f UTF-16 -t UTF-8";
    if (strncmp(line + padding, "{\"record\"", 9) == 0)
        return torn;
    return no_records;
}

static int take_line(reader *r, assay_arena *arena, const assay_line *line, assay_err *err)
{
    if (line->too_deep)
        return assay_fail(err,
                          "%s:%zu: this line nests more than %d levels deep, which no record does; "
                          "give a result file, or remove the line",
                          r->source.name, r->line, ASSAY_LINE_MAX_DEPTH);
    r->is_damaged |= line->damage != NULL;
    if (line->damage)
        note(r, "left out %s; whole records are kept", line->damage);
    ASSAY_EACH (found, line->records) {
        if (take(r, arena, found, err))
            return -1;
    }
    return 0;
}

/* Threads parse side by side, and take in turn. */
static void read_chunks(void *context, uint64_t unused_first, uint64_t unused_count)
{
    reader *r = context;

    (void)unused_first, (void)unused_count;
    for (size_t first; (first = atomic_fetch_add(&r->claimed, CHUNK_LINES)) < r->source.count;) {
        const assay_source_line *lines = r->source.lines + first;
        size_t count = assay_min(r->source.count - first, CHUNK_LINES);
        assay_line parsed[CHUNK_LINES];
        assay_arena arena = { 0 };

        for (size_t i = 0; i < count; i++)
            parsed[i] = assay_line_parse(&arena, lines[i].text, lines[i].length);
        while (r->taken != first)
            sched_yield();
        for (size_t i = 0; i < count && r->status == 0; i++) {
            r->line = lines[i].number;
            r->status = take_line(r, &arena, &parsed[i], r->err);
        }
        r->taken = first + count;
        assay_arena_free(&arena);
    }
}

static int read_batch(reader *r, assay_err *err)
{
    const assay_source *source = &r->source;

    for (size_t i = 0; !r->cause && i < source->count; i++)
        r->cause = diagnose(source->lines[i].text, source->lines[i].length);
    r->claimed = r->taken = 0;
    r->status = 0;
    r->err = err;
    /* Taking is a quarter of the work, so more threads would only wait. */
    assay_parallel_for(assay_min(source->count / LINES_A_THREAD, MAX_THREADS), 1, read_chunks, r);
    return r->status;
}

static void report_file_notes(reader *r)
{
    if (r->is_damaged || r->source.cut)
        ASSAY_APPEND(&r->log->arena, r->log->damaged, assay_intern(r->source.name));
    r->line = r->source.cut;
    if (r->source.cut)
        note(r, "a report is cut short here or earlier, and may have lost records");
    ASSAY_EACH_VALUE (text, r->file_notes)
        report(r, text);
    if (r->file_note_count > MAX_NOTES)
        report(r, assay_arena_format(&r->arena, "%s: and %zu more such notes", r->source.name,
                                     r->file_note_count - MAX_NOTES));
}

/*
 * A node that dies early leaves an empty or a torn file. A directory may hold anything, so there a
 * file counts as a result file only by its name or its start.
 */
static int skip_file(reader *r, const char *name, bool in_directory, const assay_err *why)
{
    if (!in_directory &&
        (r->cause ? r->cause != torn && r->cause != bad_gzip : r->source.first_page > 0))
        return -1;
    if (!in_directory && !r->why_empty)
        r->why_empty = assay_arena_copy(&r->arena, why, sizeof *why);
    if (!in_directory || strcasestr(basename(name), ".json") ||
        (r->cause && r->cause != no_records))
        ASSAY_APPEND(&r->log->arena, r->log->unreadable, assay_intern(why->text));
    report(r, assay_arena_format(&r->arena, "left out a file: %s", why->text));
    return 0;
}

static int read_lines(reader *r, int fd, const char *name, assay_err *err)
{
    int status;

    if (assay_source_open(&r->source, fd, name, err))
        return -1;
    do
        status = assay_source_next(&r->source, err) ? -1 : read_batch(r, err);
    while (status == 0 && r->source.count > 0);
    assay_source_close(&r->source);
    if (r->source.is_bad_gzip)
        r->cause = bad_gzip;
    return status;
}

static int cannot_read(const char *path, assay_err *err)
{
    return assay_fail(err, "cannot read %s: %s; give a readable result file", path,
                      strerror(errno));
}

/* Closes `fd`, which is -1 if the file could not be opened. */
static int read_file(reader *r, int fd, const char *name, bool in_directory, assay_err *err)
{
    int status;

    r->file_records = r->file_note_count = r->file_notes.count = 0;
    r->is_damaged = false;
    r->cause = NULL;
    r->log->files++;
    if (fd < 0) {
        r->cause = torn;
        return cannot_read(name, err) && in_directory ? skip_file(r, name, true, err) : -1;
    }
    status = read_lines(r, fd, name, err);
    if (status && (r->is_stopped || !in_directory))
        return -1;
    if (r->file_records > 0) {
        report_file_notes(r);
        if (!status && !r->source.is_bad_gzip)
            return 0;
        if (!status)
            assay_err_set(err, ASSAY_ERR_FAILED, "%s %s", name, r->cause);
        ASSAY_APPEND(&r->log->arena, r->log->unreadable, assay_intern(err->text));
        report(r, assay_arena_format(&r->arena, "left out the rest of a file: %s", err->text));
        return 0;
    }
    if (status)
        return skip_file(r, name, true, err);
    assay_err_set(err, ASSAY_ERR_FAILED, "%s %s", name,
                  r->cause               ? r->cause
                  : r->source.first_page ? "is a web page without records; give a report as assay "
                                           "wrote it"
                                         : "is empty; give a file that assay run has written to");
    return skip_file(r, name, in_directory, err);
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

int assay_results_walk(const char *directory, assay_file_visitor *visit, void *context,
                       assay_err *err)
{
    struct dirent **entries;
    int count = scandir(directory, &entries, is_visible, alphasort), status = 0;
    const char *slash = directory[strlen(directory) - 1] == '/' ? "" : "/";

    if (count < 0)
        return cannot_read(directory, err);
    for (int i = 0; i < count; i++) {
        char *path = assay_format("%s%s%s", directory, slash, entries[i]->d_name);
        struct stat info;

        /* A link to a directory could lead round in a circle. */
        if (status == 0 && lstat(path, &info) == 0 && S_ISDIR(info.st_mode) &&
            access(path, R_OK | X_OK) == 0)
            status = assay_results_walk(path, visit, context, err);
        else if (status == 0)
            status = visit(context, path, err);
        free(path);
        free(entries[i]);
    }
    free(entries);
    return status;
}

/* A pipe might never end. What cannot be opened may hold results, and so counts as unreadable. */
static int read_entry(void *context, const char *path, assay_err *err)
{
    reader *r = context;
    struct stat info;

    if (stat(path, &info) != 0 || S_ISREG(info.st_mode))
        return read_file(r, open(path, O_RDONLY | O_CLOEXEC), path, true, err);
    if (S_ISDIR(info.st_mode) && access(path, R_OK | X_OK) != 0)
        return read_file(r, -1, path, true, err);
    report(r, assay_arena_format(&r->arena, "left out %s, which is not a regular file", path));
    return 0;
}

static int read_path(reader *r, const char *path, assay_err *err)
{
    struct stat info;

    if (r->scan->from_directory)
        return read_entry(r, path, err);
    if (strcmp(path, "-") == 0)
        return read_file(r, dup(STDIN_FILENO), "standard input", false, err);
    if (stat(path, &info) == 0 && S_ISDIR(info.st_mode))
        return assay_results_walk(path, read_entry, r, err);
    return read_file(r, open(path, O_RDONLY | O_CLOEXEC), path, false, err);
}

static int finish(reader *r, int status, const char *first, assay_err *err)
{
    if (status == 0 && r->records == 0 && !r->scan->from_directory) {
        status = assay_fail(err, "%s holds no result file; give a directory that does", first);
        if (r->why_empty)
            *err = *r->why_empty;
    }
    if (status == 0)
        print_notes(r);
    if (status == 0 && r->note_count > MAX_ALL_NOTES)
        assay_log("and %zu more such notes", r->note_count - MAX_ALL_NOTES);
    free(r->seen.slots);
    assay_arena_free(&r->arena);
    return status;
}

int assay_results_scan(char *const *paths, size_t count, const assay_scan *scan, assay_err *err)
{
    assay_scan_log unwanted = { 0 };
    reader r = { scan, .log = scan->log ? scan->log : &unwanted };
    int status = 0;

    for (size_t i = 0; status == 0 && i < count; i++)
        status = read_path(&r, paths[i], err);
    assay_arena_free(&unwanted.arena);
    return finish(&r, status, count ? paths[0] : "the list of files", err);
}
