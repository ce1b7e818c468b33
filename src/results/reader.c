/* Reads result files as a stream of records, each once, and tells what it leaves out. */
#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/parallel.h"
#include "common/text.h"
#include "common/util.h"
#include "output/format.h"
#include "results/dedup.h"
#include "results/json.h"
#include "results/line.h"
#include "results/line_reader.h"
#include "results/rate.h"
#include "results/results.h"

#define MAX_NOTES 20      /* for each file */
#define MAX_ALL_NOTES 200 /* for all files together */
#define LINES_A_THREAD 32 /* fewer take less time to parse than a thread takes to start */
#define MAX_THREADS 4
#define HANDFUL 32     /* lines, whose records stay in one core's cache */
#define ROUNDING 0.001 /* of a median that has passed through another program */

/* What a digest in the set stands for, besides a record. */
enum {
    REPEATED_RUN = 100,
    RUN_RECORD,
    END_RECORD
};

/* One line of the batch. */
typedef struct {
    json_t *records;
    uint64_t first_digest;
    assay_line_state state;
    char *damage;
} parsed_line;

typedef struct {
    const assay_scan *scan;
    assay_seen seen;
    size_t records;     /* of all files so far, repeated ones too */
    json_t *notes;      /* held back until there is a record, since none gives one error instead */
    size_t note_count;  /* of all files */
    assay_err *vacancy; /* why the first file without records has none */

    /* Of the file being read. */
    assay_source source;
    atomic_size_t claimed, taken; /* lines of the batch */
    int status;                   /* of taking them */
    assay_err *err;
    size_t line, file_records, file_note_count;
    json_t *file_notes;
    const char *cause; /* why it holds no record, should it hold none */
} reader;

static const char torn[] = "holds no whole record, only a torn or damaged one; repeat the run";

/* Takes over `text`. */
static void note(reader *r, char *text)
{
    if (r->file_note_count++ < MAX_NOTES) {
        char *placed = assay_format("%s:%zu: %s", r->source.name, r->line, text);

        json_array_append_new(r->file_notes, assay_text_json(placed));
        free(placed);
    }
    free(text);
}

/* Takes over `text`. */
static void tell(reader *r, char *text)
{
    if (r->note_count++ < MAX_ALL_NOTES)
        json_array_append_new(r->notes, assay_text_json(text));
    free(text);
    if (r->records == 0)
        return;
    for (size_t i = 0; i < json_array_size(r->notes); i++)
        assay_log("%s", json_string_value(json_array_get(r->notes, i)));
    json_array_clear(r->notes);
}

static int check_format(const reader *r, const json_t *record, assay_err *err)
{
    const json_t *format = json_object_get(record, "format");

    if (format && !json_is_number(format))
        return assay_fail(err,
                          "%s:%zu: \"format\" is not a number; restore the file as assay wrote it",
                          r->source.name, r->line);
    if (json_number_value(format) > ASSAY_RECORD_FORMAT)
        return assay_fail(err,
                          "%s:%zu: this run is in format %g, and this assay reads formats up to "
                          "%d; read it with a newer assay",
                          r->source.name, r->line, json_number_value(format), ASSAY_RECORD_FORMAT);
    return 0;
}

/* Views take a figure of another type for an absent one, which should not happen in silence. */
static void check_figures(reader *r, const json_t *result)
{
    static const char *const keys[] = { "median", "low", "high", "limit" };

    for (size_t i = 0; i < ASSAY_COUNT_OF(keys); i++) {
        const json_t *value = json_object_get(result, keys[i]);

        if (value && !json_is_number(value) && !json_is_null(value)) {
            note(r, assay_format("\"%s\" is not a number, and counts as unknown", keys[i]));
            return;
        }
    }
}

/* The doubt goes into the record too, so that no view shows the median without it. */
static void check_median(reader *r, json_t *result)
{
    double stated = assay_result_figure(result, "median"), rate = assay_result_recomputed(result);
    const char *old = assay_record_text(result, "note");
    char *doubt, *both;

    if (!(fabs(stated - rate) > ROUNDING * rate))
        return;
    doubt = assay_format("the median of %.6g %s does not follow from the samples, which give %.6g",
                         stated, assay_record_text(result, "unit"), rate);
    note(r, assay_format("%s/%s: %s; the record was altered or damaged",
                         assay_record_text(result, "benchmark"), assay_record_text(result, "case"),
                         doubt));
    both = assay_format("%s%s%s", old, *old ? "; " : "", doubt);
    if (!strstr(old, doubt))
        assay_record_set_text(result, "note", both);
    free(both);
    free(doubt);
}

static int take(reader *r, json_t *record, uint64_t digest, assay_err *err)
{
    const char *id = assay_record_text(record, "run"), *kind = assay_record_text(record, "record");
    bool is_head = strcmp(kind, "run") == 0;

    r->records++;
    r->file_records++;
    if (is_head && check_format(r, record, err))
        return -1;
    if (!assay_seen_add(&r->seen, digest)) {
        if (assay_seen_add(&r->seen, assay_digest_text(id, REPEATED_RUN)))
            note(r, assay_format("run %s is given twice; its records count once", id));
        return 0;
    }
    if ((is_head || strcmp(kind, "end") == 0) &&
        !assay_seen_add(&r->seen, assay_digest_text(id, is_head ? RUN_RECORD : END_RECORD))) {
        note(r, assay_format("left out a second, different \"%s\" record of run %s", kind, id));
        return 0;
    }
    if (strcmp(kind, "result") == 0) {
        check_figures(r, record);
        if (!r->scan->unwanted)
            check_median(r, record);
    } else if (json_object_get(record, "benchmark") && json_object_get(record, "status")) {
        note(r, assay_format("this looks like a result, but \"record\" is \"%s\", so only the "
                             "format jsonl shows it",
                             kind));
    }
    return r->scan->take(r->scan->context, record, err);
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
    if (strncmp(line, "\x1f\x8b", 2) == 0)
        return "is packed with gzip; unpack it, or pipe zcat into assay and give - for the file";
    if (strncmp(line + padding, "{\"record\"", 9) == 0)
        return torn;
    return "is not a result file: no line of it is a record; give a file in the format jsonl, "
           "which has one JSON object a line";
}

static void parse_line(const reader *r, assay_source_line *line, parsed_line *parsed)
{
    assay_err damage;

    for (const char *const *key = r->scan->unwanted; key && *key; key++)
        line->length = assay_line_drop(line->text, line->length, *key);
    parsed->records = json_array();
    parsed->state = assay_line_parse(line->text, line->length, parsed->records, &damage);
    parsed->first_digest = assay_digest(json_array_get(parsed->records, 0));
    if (parsed->state != ASSAY_LINE_WHOLE)
        parsed->damage = assay_format("%s", damage.text);
}

static int take_line(reader *r, const parsed_line *parsed, assay_err *err)
{
    if (parsed->state == ASSAY_LINE_TOO_DEEP)
        return assay_fail(err,
                          "%s:%zu: %s, which no record does; give a result file, or remove the "
                          "line",
                          r->source.name, r->line, parsed->damage);
    if (parsed->state == ASSAY_LINE_DAMAGED)
        note(r, assay_format("left out %s; whole records are kept", parsed->damage));
    for (size_t i = 0; i < json_array_size(parsed->records); i++) {
        json_t *record = json_array_get(parsed->records, i);

        if (take(r, record, i ? assay_digest(record) : parsed->first_digest, err))
            return -1;
    }
    return 0;
}

/* Threads parse side by side, and take in turn. Each frees what it parsed, which is far quicker. */
static void read_handfuls(void *context, uint64_t unused_first, uint64_t unused_count)
{
    reader *r = context;

    (void)unused_first, (void)unused_count;
    for (size_t first; (first = atomic_fetch_add(&r->claimed, HANDFUL)) < r->source.count;) {
        size_t count = assay_min(r->source.count - first, HANDFUL);
        parsed_line parsed[HANDFUL] = { 0 };

        for (size_t i = 0; i < count; i++)
            parse_line(r, &r->source.lines[first + i], &parsed[i]);
        while (r->taken != first)
            sched_yield();
        for (size_t i = 0; i < count && r->status == 0; i++) {
            r->line = r->source.lines[first + i].number;
            r->status = take_line(r, &parsed[i], r->err);
        }
        r->taken = first + count;
        for (size_t i = 0; i < count; i++) {
            json_decref(parsed[i].records);
            free(parsed[i].damage);
        }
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
    assay_parallel_for(assay_min(source->count / LINES_A_THREAD, MAX_THREADS), 1, read_handfuls, r);
    return r->status;
}

static void tell_file_notes(reader *r)
{
    r->line = r->source.cut;
    if (r->source.cut)
        note(r, assay_format("a report is cut short here or earlier, and may have lost records"));
    for (size_t i = 0; i < json_array_size(r->file_notes); i++)
        tell(r, assay_format("%s", json_string_value(json_array_get(r->file_notes, i))));
    if (r->file_note_count > MAX_NOTES)
        tell(r, assay_format("%s: and %zu more such notes", r->source.name,
                             r->file_note_count - MAX_NOTES));
}

/* A node that dies early leaves an empty or a torn file, and a folder may hold anything. */
static int pass_over(reader *r, bool in_folder, const assay_err *why)
{
    if (!in_folder && (r->cause ? r->cause != torn : r->source.first_page > 0))
        return -1;
    if (!in_folder && !r->vacancy)
        r->vacancy = memcpy(assay_new(1, sizeof *why), why, sizeof *why);
    tell(r, assay_format("left out a file: %s", why->text));
    return 0;
}

static int read_stream(reader *r, FILE *in, const char *name, bool in_folder, assay_err *err)
{
    int status;

    r->source = (assay_source){ .in = in, .name = name };
    r->file_records = r->file_note_count = 0;
    r->cause = NULL;
    json_array_clear(r->file_notes);
    do
        status = assay_source_next(&r->source, err) ? -1 : read_batch(r, err);
    while (status == 0 && r->source.count > 0);
    assay_source_free(&r->source);
    if (r->file_records > 0) {
        if (status == 0)
            tell_file_notes(r);
        return status;
    }
    if (status)
        return in_folder && err->kind != ASSAY_ERR_SELF ? pass_over(r, true, err) : -1;
    assay_err_set(err, ASSAY_ERR_FAILED, "%s %s", name,
                  r->cause               ? r->cause
                  : r->source.first_page ? "is a web page without records; give a report as assay "
                                           "wrote it"
                                         : "is empty; give a file that assay run has written to");
    return pass_over(r, in_folder, err);
}

static int cannot_read(const char *path, assay_err *err)
{
    return assay_fail(err, "cannot read %s: %s; give a readable result file", path,
                      strerror(errno));
}

static int read_file(reader *r, const char *path, bool in_folder, assay_err *err)
{
    FILE *in = fopen(path, "re");
    int status;

    if (!in)
        return cannot_read(path, err);
    status = read_stream(r, in, path, in_folder, err);
    fclose(in);
    return status;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static int read_folder(reader *r, const char *folder, assay_err *err)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, is_visible, alphasort), status = 0;
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";

    if (count < 0)
        return cannot_read(folder, err);
    for (int i = 0; i < count; i++) {
        char *path = assay_format("%s%s%s", folder, slash, entries[i]->d_name);
        struct stat info;

        /* A link to a folder could lead round in a circle, and a pipe might never end. */
        if (status == 0 && lstat(path, &info) == 0 && S_ISDIR(info.st_mode))
            status = read_folder(r, path, err);
        else if (status == 0 && stat(path, &info) == 0 && S_ISREG(info.st_mode))
            status = read_file(r, path, true, err);
        else if (status == 0)
            tell(r, assay_format("left out %s, which is not a regular file", path));
        free(path);
        free(entries[i]);
    }
    free(entries);
    return status;
}

static int read_path(reader *r, const char *path, assay_err *err)
{
    struct stat info;

    if (strcmp(path, "-") == 0)
        return read_stream(r, stdin, "standard input", false, err);
    if (stat(path, &info) == 0 && S_ISDIR(info.st_mode))
        return read_folder(r, path, err);
    return read_file(r, path, false, err);
}

static reader start(const assay_scan *scan)
{
    return (reader){ .scan = scan, .notes = json_array(), .file_notes = json_array() };
}

static int finish(reader *r, int status, const char *first, assay_err *err)
{
    if (status == 0 && r->records == 0) {
        status = assay_fail(err, "%s holds no result file; give a folder that does", first);
        if (r->vacancy)
            *err = *r->vacancy;
    }
    for (size_t i = 0; status == 0 && i < json_array_size(r->notes); i++)
        assay_log("%s", json_string_value(json_array_get(r->notes, i)));
    if (status == 0 && r->note_count > MAX_ALL_NOTES)
        assay_log("and %zu more such notes", r->note_count - MAX_ALL_NOTES);
    free(r->seen.slots);
    free(r->vacancy);
    json_decref(r->notes);
    json_decref(r->file_notes);
    return status;
}

int assay_results_scan(char *const *paths, size_t count, const assay_scan *scan, assay_err *err)
{
    reader r = start(scan);
    int status = 0;

    for (size_t i = 0; status == 0 && i < count; i++)
        status = read_path(&r, paths[i], err);
    return finish(&r, status, count ? paths[0] : "the list of files", err);
}
