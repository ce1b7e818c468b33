/* Plain host memory in the place of a back end, for cases that need no device. */
#pragma once

#include "common/abi/backend.h"

/* The null back end has no kernels, images or timer, and its device is NULL. */
extern const struct assay_backend assay_null_backend;

assay_info assay_host_info(void);
