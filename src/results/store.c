#include "results/store.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>

#include "common/file.h"
#include "common/util.h"
#include "results/codec/codec.h"
#include "results/line_reader.h"

static const char record_start[] = "{\"record\"";

/* Under the 15 s for which other ranks wait; a writer holds the lock for one write. */
#define MAX_LOCK_WAIT_S 10

struct assay_store {
    char *path;
    int fd;
    bool regular;    /* a pipe or a device has no locks and no last byte */
    bool is_gzip;    /* each append is a member of its own, so a kill leaves the others whole */
    bool must_break; /* the first line, as the last byte of a packed file does not tell */
};

typedef struct {
    bool records; /* some line is a record, whole or torn, that no whole report holds */
    bool foreign; /* other text comes before any record */
    bool is_gzip, is_empty;
} contents;

/* A record torn so early that it tells nothing: "{" also starts any indented JSON file. */
static bool is_early_tear(const char *line, size_t length)
{
    size_t same = 0;

    while (same < length && record_start[same] && line[same] == record_start[same])
        same++;
    return same + assay_line_padding(line + same, length - same) == length;
}

static bool starts_record(const char *line, size_t length)
{
    assay_arena arena = { 0 };
    bool whole;

    if (length >= sizeof record_start - 1 && !memcmp(line, record_start, sizeof record_start - 1))
        return true;
    if (*line != '{' || !memmem(line, length, "\"record\"", strlen("\"record\"")))
        return false;
    /* Another program may have put the keys in another order. */
    whole = assay_line_parse(&arena, line, length).records.count > 0;
    assay_arena_free(&arena);
    return whole;
}

static void examine_line(const assay_source *source, const assay_source_line *line, contents *found)
{
    size_t padding = assay_line_padding(line->text, line->length);
    const char *text = line->text + padding;

    if (source->first_page && source->first_page <= line->number)
        found->foreign = true;
    if (line->embedded || padding == line->length)
        return;
    found->records = starts_record(text, line->length - padding);
    if (!found->records && !is_early_tear(text, line->length - padding))
        found->foreign = true;
}

/* Reads up to the first record that is not a report's copy. */
static int examine(int fd, const char *path, contents *found, assay_err *err)
{
    assay_source source;
    int status = 0;

    *found = (contents){ 0 };
    if (assay_source_open(&source, fcntl(fd, F_DUPFD_CLOEXEC, 0), path, err))
        return -1;
    while (!found->records && (status = assay_source_next(&source, err)) == 0 && source.count) {
        for (size_t i = 0; i < source.count && !found->records; i++)
            examine_line(&source, &source.lines[i], found);
    }
    if (!found->records) {
        found->foreign |= source.first_page || status; /* no record is too long to read */
        found->records = source.cut_in_records;
    }
    found->foreign |= source.is_bad_gzip; /* nothing after the damage could be read */
    found->is_gzip = source.is_gzip;
    found->is_empty = !source.number && !source.is_gzip;
    assay_source_close(&source);
    return source.failed ? -1 : 0;
}

bool assay_store_is_gzip(const char *path)
{
    const char *dot = strrchr(path, '.');

    return dot && strcasecmp(dot, ".gz") == 0;
}

int assay_store_protect(const char *path, assay_err *err)
{
    struct stat info;
    contents found;
    int fd, status;

    if (stat(path, &info) != 0 || !S_ISREG(info.st_mode))
        return 0;
    fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return assay_fail_as(err, ASSAY_ERR_SELF,
                             "cannot tell whether %s holds results: %s; name another file", path,
                             strerror(errno));
    status = examine(fd, path, &found, err);
    close(fd);
    if (status == 0 && found.records)
        return assay_fail_as(err, ASSAY_ERR_SELF,
                             "%s is a result file, which another format must not replace; name "
                             "another file, or append to it with --format jsonl",
                             path);
    return status;
}

/* Without locks, O_APPEND and one write a line have to do. */
static int set_lock(int fd, short type)
{
    return assay_file_lock(fd, type, MAX_LOCK_WAIT_S);
}

int assay_store_open(const char *path, assay_store **store, assay_err *err)
{
    struct stat info;
    /* A FIFO opened for reading too would never tell that its reader has gone. */
    bool regular = stat(path, &info) != 0 || S_ISREG(info.st_mode);
    int access_mode = regular ? O_RDWR | O_CREAT : O_WRONLY;
    int fd = open(path, access_mode | O_APPEND | O_CLOEXEC | O_NOCTTY, 0666);
    contents found = { 0 };

    if (fd < 0)
        return assay_file_fail(err, path, errno);
    /* Another run's member would look torn while it is being written. Examining drops the lock. */
    if (regular && assay_store_is_gzip(path))
        (void)set_lock(fd, F_RDLCK);
    if (regular && examine(fd, path, &found, err))
        goto fail;
    if (found.foreign) {
        assay_err_set(err, ASSAY_ERR_SELF,
                      "%s exists and is not a result file, so records cannot be appended to it; "
                      "remove it or name another file",
                      path);
        goto fail;
    }
    if (regular && !found.is_empty && found.is_gzip != assay_store_is_gzip(path)) {
        assay_err_set(err, ASSAY_ERR_SELF,
                      "%s is %spacked with gzip, against its name, so records cannot be appended "
                      "to it; rename it or name another file",
                      path, found.is_gzip ? "" : "not ");
        goto fail;
    }
    *store = assay_new(1, sizeof **store);
    **store = (assay_store){ .path = assay_format("%s", path),
                             .fd = fd,
                             .regular = regular,
                             .is_gzip = assay_store_is_gzip(path),
                             .must_break = regular && !found.is_empty };
    return 0;
fail:
    close(fd);
    return -1;
}

/* The mode is the one that XDG asks for. */
static int make_state_directory(char *path, assay_err *err)
{
    int error = assay_make_directories(path, 0700);

    if (!error)
        return 0;
    return assay_fail_as(
        err, ASSAY_ERR_SELF,
        "cannot make the directory %s: %s; set XDG_STATE_HOME, or give -o FILE or --no-save", path,
        strerror(error));
}

/* Letters and digits only, so that no text in a record can steer the path. */
static void keep_plain(char *to, size_t size, const char *text)
{
    size_t length = 0;

    for (; *text && length + 1 < size; text++)
        if (isalnum((unsigned char)*text))
            to[length++] = *text;
    to[length] = '\0';
}

char *assay_store_state_path(const char *name)
{
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");

    if (state && *state == '/')
        return assay_format("%s/assay/%s", state, name);
    return home && *home ? assay_format("%s/.local/state/assay/%s", home, name) : NULL;
}

int assay_store_open_saved(const assay_record *first, assay_store **store, assay_err *err)
{
    char started[32], id[64], *path, *directory = assay_store_state_path("runs");
    int status;

    if (!directory)
        return assay_fail_as(err, ASSAY_ERR_SELF,
                             "neither HOME nor XDG_STATE_HOME names a directory; set one, or give "
                             "-o FILE or --no-save");
    keep_plain(started, sizeof started, assay_as_run(first) ? assay_as_run(first)->started : "");
    keep_plain(id, sizeof id, first->run);
    path = assay_format("%s/%s-%s.jsonl", directory, *started ? started : "run", id);
    status = make_state_directory(path, err) ? -1 : assay_store_open(path, store, err);
    free(path);
    free(directory);
    return status;
}

const char *assay_store_path(const assay_store *store)
{
    return store->path;
}

static int write_gzip(int fd, const char *text)
{
    z_stream stream = { .next_in = (const Bytef *)text, .avail_in = (uInt)strlen(text) };
    char *member;
    int error;

    /* 16 more bits of window ask for gzip's header, and 8 is the default use of memory. */
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + 16, 8,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        return ENOMEM;
    stream.avail_out = (uInt)deflateBound(&stream, stream.avail_in);
    member = assay_new(stream.avail_out, 1);
    stream.next_out = (Bytef *)member;
    error = deflate(&stream, Z_FINISH) == Z_STREAM_END
                ? assay_file_write(fd, member, stream.total_out)
                : EIO;
    deflateEnd(&stream);
    free(member);
    return error;
}

static int write_lines(const assay_store *store, const char *lines)
{
    return store->is_gzip ? write_gzip(store->fd, lines)
                          : assay_file_write(store->fd, lines, strlen(lines));
}

static int append_locked(assay_store *store, const char *lines)
{
    struct stat info;
    char last = store->is_gzip && store->must_break ? '\0' : '\n';
    int error;

    if (fstat(store->fd, &info) != 0)
        return errno;
    while (!store->is_gzip && info.st_size > 0 && pread(store->fd, &last, 1, info.st_size - 1) < 0)
        if (errno != EINTR)
            return errno;
    store->must_break = false;
    error = write_lines(store, lines + (last == '\n'));
    /* A torn member would hide all that later runs append. */
    if (error && store->is_gzip && ftruncate(store->fd, info.st_size) != 0)
        return errno;
    return error;
}

/*
 * A write to a file that has been deleted, or replaced by another, succeeds and is lost. Some file
 * systems count no links, so the path must not lead to the file either.
 */
static int check_written(const assay_store *store, int error, assay_err *err)
{
    struct stat info, named;

    if (error)
        return assay_file_fail(err, store->path, error);
    if (store->regular && fstat(store->fd, &info) == 0 && info.st_nlink == 0 &&
        (stat(store->path, &named) != 0 || named.st_ino != info.st_ino))
        return assay_fail_as(err, ASSAY_ERR_SELF, "cannot write %s: it has been deleted",
                             store->path);
    return 0;
}

int assay_store_append(assay_store *store, const char *lines, assay_err *err)
{
    int error;

    if (!store->regular) {
        error = write_lines(store, lines + 1);
    } else if ((error = set_lock(store->fd, F_WRLCK)) == 0) {
        int written = append_locked(store, lines), unlocked = set_lock(store->fd, F_UNLCK);

        error = written ? written : unlocked;
    } else if (error == ETIMEDOUT) {
        return assay_fail_as(
            err, ASSAY_ERR_SELF,
            "cannot write %s: another process has held a lock on it for %d s; find "
            "that with lslocks, or write elsewhere",
            store->path, MAX_LOCK_WAIT_S);
    }
    return check_written(store, error, err);
}

int assay_store_close(assay_store *store, assay_err *err)
{
    int status = check_written(store, 0, err), error = assay_file_close(store->fd);

    if (error)
        status = assay_file_fail(err, store->path, error);
    free(store->path);
    free(store);
    return status;
}
