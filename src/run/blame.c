#include "run/blame.h"

#include "common/util.h"

void assay_settle_blame(assay_result *result, const assay_listed_device *device, const char *others)
{
    bool is_own = !*result->culprit || assay_equal(result->culprit, assay_device_name(device));

    if (result->status != ASSAY_STATUS_ERROR && result->status != ASSAY_STATUS_TIMEOUT)
        return;
    if (others && is_own && (!result->blame || result->blame == ASSAY_BLAME_OTHER_USER)) {
        result->blame = ASSAY_BLAME_OTHER_USER;
        result->reason = assay_internf("the GPU is in use by %s: %s", others, result->reason);
    } else if (!result->blame) {
        result->blame =
            result->status == ASSAY_STATUS_TIMEOUT ? ASSAY_BLAME_DEVICE : ASSAY_BLAME_DRIVER;
    }
}
