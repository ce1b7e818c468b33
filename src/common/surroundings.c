#include "common/surroundings.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/statvfs.h>

#include "common/text.h"
#include "common/util.h"

#define MIN_DISK_BYTES (4 * ASSAY_MI) /* a compiler's files for one kernel */

/* Drivers and their compilers crash or fail, without saying why, under limits below `min`. */
static const struct limit {
    unsigned resource;
    char flag; /* of ulimit */
    bool in_bytes;
    uint64_t min;
    const char *what;
} limits[] = {
    { RLIMIT_AS, 'v', true, 2 * ASSAY_GI, "of address space" },
    { RLIMIT_DATA, 'd', true, ASSAY_GI, "of data" },
    { RLIMIT_FSIZE, 'f', true, MIN_DISK_BYTES, "in a file" },
    { RLIMIT_NOFILE, 'n', false, 64, "open files" },
    { RLIMIT_NPROC, 'u', false, 256, "processes and threads" },
};

/* Drivers, compilers and the loader have no codes for these: they only print them. */
static bool quotes_shortage(const char *text)
{
    static const int errors[] = { ENOMEM, ENOSPC, EDQUOT, EFBIG, EMFILE, ENFILE, EAGAIN };
    static const char *const phrases[] = { "bad_alloc", "failed to map segment",
                                           "cannot map zero-fill pages", "ERROR: out of memory",
                                           "libgomp: Out of memory" };
    bool found = false;

    for (size_t i = 0; i < ASSAY_COUNT_OF(errors); i++)
        found |= strstr(text, strerror(errors[i])) != NULL;
    for (size_t i = 0; i < ASSAY_COUNT_OF(phrases); i++)
        found |= strstr(text, phrases[i]) != NULL;
    return found;
}

static bool blame_limit(const struct limit *limit, assay_err *err)
{
    struct rlimit set;
    char amount[32];

    if (getrlimit(limit->resource, &set) || set.rlim_cur >= limit->min)
        return false;
    if (limit->in_bytes)
        assay_print_to(amount, sizeof amount, "%s", assay_text_bytes(set.rlim_cur).text);
    else
        assay_print_to(amount, sizeof amount, "%" PRIu64, (uint64_t)set.rlim_cur);
    assay_err_prefix(err, "ulimit -%c allows only %s %s", limit->flag, amount, limit->what);
    return true;
}

/* OpenCL's compilers write under the first of these directories that is named. */
static bool blame_cache_disk(assay_err *err)
{
    static const char *const variables[] = { "POCL_CACHE_DIR", "XDG_CACHE_HOME", "HOME" };
    const char *directory = NULL;
    struct statvfs disk;

    for (size_t i = 0; i < ASSAY_COUNT_OF(variables) && !directory; i++)
        directory = getenv(variables[i]);
    if (!directory || statvfs(directory, &disk) || !disk.f_blocks || disk.f_flag & ST_RDONLY ||
        ((uint64_t)disk.f_bavail * disk.f_frsize >= MIN_DISK_BYTES &&
         (disk.f_favail || !disk.f_files)))
        return false;
    assay_err_prefix(err, "the disk under OpenCL's cache, in %s, is full", directory);
    return true;
}

bool assay_blame_surroundings(assay_err *err, const char *backend)
{
    bool found;

    if (err->kind != ASSAY_ERR_FAILED)
        return err->kind == ASSAY_ERR_SELF;
    found = assay_equal(backend, "opencl") && blame_cache_disk(err);
    for (size_t i = 0; i < ASSAY_COUNT_OF(limits) && !found; i++)
        found = blame_limit(&limits[i], err);
    if (!found && (found = quotes_shortage(err->text)))
        assay_err_prefix(
            err, "the host is short of memory, disk space, files or threads (see ulimit -a)");
    if (found)
        err->kind = ASSAY_ERR_SELF;
    return found;
}
