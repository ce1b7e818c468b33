/* Decides whether a result's answer is right, from the checks of all its ranks. */
#pragma once

#include "measure/buffers.h"

typedef struct {
    assay_check check; /* of the whole problem */
    bool wrong;
    assay_err why;
} assay_outcome;

/* Combines the ranks' checks. All ranks call it, after assay_data_check. */
assay_outcome assay_outcome_of(const assay_data *data);
