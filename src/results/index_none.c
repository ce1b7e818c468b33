/* For a build without SQLite. */
#include "analysis/history/history.h"

int assay_history(const assay_history_query *inquiry, assay_findings_list *list, assay_err *err)
{
    (void)inquiry, (void)list;
    return assay_fail_as(err, ASSAY_ERR_ABSENT,
                         "history needs SQLite, which is not in this build; install "
                         "libsqlite3-dev, and configure with --with-sqlite");
}
