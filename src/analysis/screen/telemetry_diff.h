/* Finds how a result's sensors differ from those of its cohort. */
#pragma once

#include "results/record.h"

/* Returns the median of each sensor that is compared, among the results that have it. */
assay_sensors assay_sensors_median(const assay_sensors *const *all, size_t count);

/* Says what stands out, if anything: "its clock is 1110 MHz against their 1980". It is interned. */
const char *assay_sensors_contrast(const assay_sensors *own, const assay_sensors *usual);
