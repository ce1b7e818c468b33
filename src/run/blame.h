/* Settles whose fault a failed result is, where its error did not show that. */
#pragma once

#include "device/inventory.h"

/*
 * Gives every error and time-out its `blame`. `others` describes the other processes that use the
 * device, and is NULL if none is known to.
 */
void assay_settle_blame(assay_result *result, const assay_listed_device *device,
                        const char *others);
