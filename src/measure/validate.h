/* Decides whether a result's answer is right, from the checks of all its ranks. */
#pragma once

#include "measure/buffers.h"

typedef struct {
    assay_check check; /* of the whole problem */
    bool wrong;
    assay_err why;
} assay_validation;

/* Combines the ranks' checks. All ranks call it, after assay_buffers_check. */
assay_validation assay_validate(const assay_buffers *buffers);
