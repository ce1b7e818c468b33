#include "results/store.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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
    bool regular; /* a pipe or a device has no locks and no last byte */
};

typedef struct {
    bool records; /* some line is a record, whole or torn, that no whole report holds */
    bool foreign; /* other text comes before any record */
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
    assay_source source = { .in = fdopen(fcntl(fd, F_DUPFD_CLOEXEC, 0), "r"), .name = path };
    int status = 0;

    *found = (contents){ 0 };
    if (!source.in)
        return assay_fail_as(err, ASSAY_ERR_SELF, "cannot read %s: %s; name another file", path,
                             strerror(errno));
    while (!found->records && (status = assay_source_next(&source, err)) == 0 && source.count) {
        for (size_t i = 0; i < source.count && !found->records; i++)
            examine_line(&source, &source.lines[i], found);
    }
    if (!found->records) {
        found->foreign |= source.first_page || status; /* no record is too long to read */
        found->records = source.cut_in_records;
    }
    status = ferror(source.in) ? -1 : 0;
    fclose(source.in);
    assay_source_free(&source);
    return status;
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
    if (regular && examine(fd, path, &found, err))
        goto fail;
    if (found.foreign) {
        assay_err_set(err, ASSAY_ERR_SELF,
                      "%s exists and is not a result file, so records cannot be appended to it; "
                      "remove it or name another file",
                      path);
        goto fail;
    }
    *store = assay_new(1, sizeof **store);
    **store = (assay_store){ .path = assay_format("%s", path), .fd = fd, .regular = regular };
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
        "cannot make the folder %s: %s; set XDG_STATE_HOME, or give -o FILE or --no-save", path,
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
    char started[32], id[64], *path, *folder = assay_store_state_path("runs");
    int status;

    if (!folder)
        return assay_fail_as(err, ASSAY_ERR_SELF,
                             "neither HOME nor XDG_STATE_HOME names a folder; set one, or give "
                             "-o FILE or --no-save");
    keep_plain(started, sizeof started, assay_as_run(first) ? assay_as_run(first)->started : "");
    keep_plain(id, sizeof id, first->run);
    path = assay_format("%s/%s-%s.jsonl", folder, *started ? started : "run", id);
    status = make_state_directory(path, err) ? -1 : assay_store_open(path, store, err);
    free(path);
    free(folder);
    return status;
}

const char *assay_store_path(const assay_store *store)
{
    return store->path;
}

/*
 * Returns 0 or an errno value, which is ETIMEDOUT if another process keeps the lock. Without locks,
 * O_APPEND and one write a line have to do.
 */
static int set_lock(int fd, short type)
{
    struct flock whole = { .l_type = type, .l_whence = SEEK_SET };
    double until_s = assay_now_s() + MAX_LOCK_WAIT_S;

    while (fcntl(fd, F_SETLK, &whole) != 0) {
        if (errno == ENOLCK || errno == ENOSYS || errno == EOPNOTSUPP || errno == EINVAL)
            return 0;
        if (errno != EINTR && errno != EACCES && errno != EAGAIN)
            return errno;
        if (assay_now_s() > until_s)
            return ETIMEDOUT;
        poll(NULL, 0, 2);
    }
    return 0;
}

static int append_locked(int fd, const char *line)
{
    struct stat info;
    char last = '\n';

    if (fstat(fd, &info) != 0)
        return errno;
    while (info.st_size > 0 && pread(fd, &last, 1, info.st_size - 1) < 0)
        if (errno != EINTR)
            return errno;
    line += last == '\n';
    return assay_file_write(fd, line, strlen(line));
}

int assay_store_append(assay_store *store, const char *lines, assay_err *err)
{
    int error;

    if (!store->regular) {
        error = assay_file_write(store->fd, lines + 1, strlen(lines + 1));
    } else if ((error = set_lock(store->fd, F_WRLCK)) == 0) {
        int written = append_locked(store->fd, lines), unlocked = set_lock(store->fd, F_UNLCK);

        error = written ? written : unlocked;
    } else if (error == ETIMEDOUT) {
        return assay_fail_as(
            err, ASSAY_ERR_SELF,
            "cannot write %s: another process has held a lock on it for %d s; find "
            "that with lslocks, or write elsewhere",
            store->path, MAX_LOCK_WAIT_S);
    }
    return error ? assay_file_fail(err, store->path, error) : 0;
}

int assay_store_close(assay_store *store, assay_err *err)
{
    int error = assay_file_close(store->fd);
    int status = error ? assay_file_fail(err, store->path, error) : 0;

    free(store->path);
    free(store);
    return status;
}
