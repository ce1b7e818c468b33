#include "results/saved_runs.h"

#include <errno.h>
#include <unistd.h>

#include "build-info.h"
#include "common/util.h"
#include "results/index.h"
#include "results/store.h"

static int read_runs(assay_db *db, char *path, assay_err *err)
{
    int status;

#if ASSAY_HAVE_SQLITE
    if (assay_index_read(db, path))
        return 0;
#endif
    status = assay_db_read(db, &path, 1, err);
    if (status && !db->runs.count && err->kind != ASSAY_ERR_SELF)
        err->kind = ASSAY_ERR_ABSENT;
    return status;
}

int assay_db_read_saved(assay_db *db, assay_err *err)
{
    char *path = assay_store_state_path("runs");
    int status;

    if (path && access(path, R_OK | X_OK) == 0)
        status = read_runs(db, path, err);
    else if (!path || errno == ENOENT)
        status = assay_fail_as(err, ASSAY_ERR_ABSENT,
                               "no run has been saved yet; 'assay run' saves one, or name result "
                               "files");
    else
        status = assay_fail(err, "cannot read %s: %s; name result files", path, strerror(errno));
    free(path);
    return status;
}
