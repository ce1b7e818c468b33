/* One case of one device over time, as a finding. */
#ifndef ASSAY_ANALYSIS_HISTORY_SERIES_H
#define ASSAY_ANALYSIS_HISTORY_SERIES_H

#include "results/fields.h"

/*
 * Fills in `points`, the figures, `shifts` and `verdict`. `rows` are in order of time, and `visits`
 * are the device's, by run; both are as the index gives them.
 */
void assay_series_fill(json_t *record, const json_t *rows, const json_t *visits, double threshold);

/* What differs between two of those visits; a new array. */
json_t *assay_visit_differences(const json_t *before, const json_t *after);

/*
 * Whether the series has ended, and so no longer tells how its device is. `all` has the rows of
 * each of the device's series, and `visits` is the array of its visits, in order.
 */
bool assay_series_is_abandoned(const json_t *rows, json_t *all, const json_t *visits);

#endif
