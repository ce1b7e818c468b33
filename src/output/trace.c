#include "output/trace.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "common/file.h"
#include "common/util.h"
#include "results/store.h"

struct assay_trace {
    char *path;
    int fd, error;
    bool begun;
};

int assay_trace_probe(const char *path, const char *output, assay_err *err)
{
    struct stat info;

    if (strcmp(path, "-") == 0)
        return assay_fail(err, "--trace cannot go to standard output; name a file");
    if (output && assay_file_is_same(path, output))
        return assay_fail(err, "--trace and --output both name %s; give each its own file", path);
    if (stat(path, &info) == 0 && !S_ISREG(info.st_mode))
        return S_ISDIR(info.st_mode) ? assay_file_fail(err, path, EISDIR) : 0;
    return assay_store_protect(path, err) ? -1 : assay_file_probe(path, err);
}

static void put(assay_trace *trace, const char *text, size_t size)
{
    if (!trace->error)
        trace->error = assay_file_write(trace->fd, text, size);
}

assay_trace *assay_trace_open(const char *path)
{
    assay_trace *trace = assay_new(1, sizeof *trace);

    trace->path = assay_format("%s", path);
    trace->fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOCTTY, 0666);
    trace->error = trace->fd < 0 ? errno : 0;
    put(trace, "[\n", 2);
    return trace;
}

void assay_trace_put(assay_trace *trace, const char *events, size_t size)
{
    if (trace->begun)
        put(trace, ",\n", 2);
    put(trace, events, size);
    trace->begun = true;
}

int assay_trace_close(assay_trace *trace, assay_err *err)
{
    int closing, status;

    put(trace, "\n]\n", 3);
    closing = trace->fd < 0 ? 0 : assay_file_close(trace->fd);
    status = trace->error || closing
                 ? assay_file_fail(err, trace->path, trace->error ? trace->error : closing)
                 : 0;
    free(trace->path);
    free(trace);
    return status;
}
