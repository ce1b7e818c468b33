#include "common/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "common/intern.h"
#include "common/util.h"

int assay_file_write(int fd, const char *bytes, size_t size)
{
    while (size > 0) {
        ssize_t written = write(fd, bytes, size);

        if (written > 0) {
            bytes += written;
            size -= (size_t)written;
        } else if (written == 0) {
            return EIO;
        } else if (errno != EINTR) {
            return errno;
        }
    }
    return 0;
}

int assay_file_close(int fd)
{
    int error;

    do
        error = fsync(fd) == 0 ? 0 : errno;
    while (error == EINTR);
    if (error == EINVAL || error == ENOSYS || error == EOPNOTSUPP)
        error = 0; /* a pipe, a device, or a file system with nothing to synchronise */
    if (close(fd) != 0 && errno != EINTR && !error)
        error = errno;
    return error;
}

static const char *remedy(int error)
{
    switch (error) {
    case ENOSPC:
    case EDQUOT:
        return "free some space or write elsewhere";
    case EFBIG:
        return "raise the limit on file size (ulimit -f) or start a new file";
    case ENOENT:
        return "create its folder or write elsewhere";
    case EISDIR:
        return "name a file inside it";
    case EACCES:
    case EPERM:
        return "check the rights to it and to its folder, or write elsewhere";
    case EPIPE:
        return "let the program that reads it read to the end";
    default:
        return "write elsewhere";
    }
}

void assay_file_explain(assay_err *err, const char *path, int error)
{
    assay_err_set(err, ASSAY_ERR_SELF, "cannot write %s: %s; %s", path, strerror(error),
                  remedy(error));
}

typedef struct {
    char *target; /* with symbolic links resolved */
    char *path;   /* beside the target, since rename() cannot cross file systems */
    int fd;
} draft;

/* Returns 0 or an errno value. The caller frees the names in either case. */
static int open_draft(const char *path, draft *d)
{
    struct stat old;
    bool exists = stat(path, &old) == 0;
    const char *slash;

    *d = (draft){ .fd = -1 };
    if (!*path)
        return ENOENT;
    if (exists ? access(path, W_OK) != 0 : errno != ENOENT)
        return errno;
    d->target = exists ? realpath(path, NULL) : assay_format("%s", path);
    if (!d->target)
        return errno;
    slash = strrchr(d->target, '/');
    /* Unlike mkstemp(), this leaves a new file's mode to the umask. */
    for (unsigned attempt = 0; d->fd < 0; attempt++) {
        free(d->path);
        d->path = assay_format("%.*s.assay-%ld-%u", slash ? (int)(slash - d->target) + 1 : 0,
                               d->target, (long)getpid(), attempt);
        d->fd = open(d->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (d->fd < 0 && errno != EEXIST)
            return errno;
    }
    if (exists)
        (void)fchmod(d->fd, old.st_mode & 0777); /* some file systems have no modes */
    return 0;
}

/* Closes the draft. Returns 0 or an errno value. */
static int fill_draft(int fd, void (*write)(FILE *out, void *context), void *context)
{
    FILE *out = fdopen(fcntl(fd, F_DUPFD_CLOEXEC, 0), "w");
    int error = out ? 0 : errno, closing_error;

    if (out) {
        write(out, context);
        if (fflush(out) != 0 || ferror(out))
            error = errno ? errno : EIO;
        if (fclose(out) != 0 && !error)
            error = errno;
    }
    closing_error = assay_file_close(fd);
    return error ? error : closing_error;
}

/* Without `write`, it only makes the draft and removes it. */
int assay_file_rewrite(const char *path, void (*write)(FILE *out, void *context), void *context,
                       assay_err *err)
{
    draft d;
    int error = open_draft(path, &d);

    if (d.fd >= 0 && write) {
        error = fill_draft(d.fd, write, context);
        if (!error && rename(d.path, d.target) != 0)
            error = errno;
    } else if (d.fd >= 0) {
        close(d.fd);
    }
    if (d.fd >= 0 && (error || !write))
        unlink(d.path);
    free(d.target);
    free(d.path);
    return error ? assay_file_fail(err, path, error) : 0;
}

int assay_file_probe(const char *path, assay_err *err)
{
    return assay_file_rewrite(path, NULL, NULL, err);
}

static void write_bytes(FILE *out, void *context)
{
    const struct iovec *bytes = context;

    fwrite(bytes->iov_base, 1, bytes->iov_len, out);
}

int assay_file_replace(const char *path, const char *bytes, size_t size, assay_err *err)
{
    return assay_file_rewrite(path, write_bytes, &(struct iovec){ (void *)bytes, size }, err);
}

static bool is_same_inode(const char *one, const char *other)
{
    struct stat a, b;

    return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

bool assay_file_is_same(const char *one, const char *other)
{
    const char *names[] = { basename(one), basename(other) };

    return is_same_inode(one, other) ||
           (strcmp(names[0], names[1]) == 0 &&
            is_same_inode(assay_internf("%.*s.", (int)(names[0] - one), one),
                          assay_internf("%.*s.", (int)(names[1] - other), other)));
}

int assay_make_directories(char *path, mode_t mode)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        struct stat info;

        *slash = '\0';
        if (stat(path, &info) != 0 && mkdir(path, mode) != 0 && errno != EEXIST)
            return errno;
        *slash = '/';
    }
    return 0;
}

int assay_file_lock(int fd, short type, double wait_s)
{
    struct flock whole = { .l_type = type, .l_whence = SEEK_SET };
    double until_s = assay_now_s() + wait_s;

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
