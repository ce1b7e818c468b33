/* The end of each chain: a small `vecadd`, run and checked as `assay run` does it. */
#ifndef ASSAY_DOCTOR_CHECK_VECADD_H
#define ASSAY_DOCTOR_CHECK_VECADD_H

#include "device/inventory.h"

/* Gives an array with a step for each device, in their order. A stop signal may leave it short. */
json_t *assay_addition_check(const assay_listed_device *const *devices, size_t count,
                             double timeout_s);

#endif
