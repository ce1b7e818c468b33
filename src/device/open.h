/* Opens, in this process, a device that another one listed. */
#ifndef ASSAY_DEVICE_OPEN_H
#define ASSAY_DEVICE_OPEN_H

#include "common/abi/backend.h"

/* Loads the back end too. */
int assay_device_open(const char *backend_name, const assay_info *wanted,
                      const struct assay_backend **backend, assay_dev **dev, assay_err *err);

#endif
