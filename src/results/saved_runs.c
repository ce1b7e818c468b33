#include "results/saved_runs.h"

#include <errno.h>

#include "build-info.h"
#include "common/util.h"
#include "results/index.h"
#include "results/store.h"

static int read_runs(assay_db *db, char *path, DIR *directory, assay_device_filter filter,
                     assay_err *err)
{
#if ASSAY_HAVE_SQLITE
    return assay_index_read(db, path, directory, filter, err);
#else
    int status = assay_db_read(db, &path, 1, err);

    (void)directory, (void)filter;
    if (status && !db->runs.count && err->kind != ASSAY_ERR_SELF)
        err->kind = ASSAY_ERR_ABSENT;
    return status;
#endif
}

int assay_db_read_saved(assay_db *db, assay_device_filter filter, assay_err *err)
{
    char *path = assay_store_state_path("runs");
    DIR *directory = path ? opendir(path) : NULL;
    int status;

    if (directory) {
        status = read_runs(db, path, directory, filter, err);
        closedir(directory);
    } else if (!path || errno == ENOENT) {
        status = assay_fail_as(err, ASSAY_ERR_ABSENT,
                               "no run has been saved yet; 'assay run' saves one, or name result "
                               "files");
    } else {
        status = assay_fail(err, "cannot read %s: %s; name result files", path, strerror(errno));
    }
    free(path);
    return status;
}
