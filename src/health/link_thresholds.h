/* The thresholds of `peer`, `collective` and `overlap`. doc/links.md gives their sources. */
#pragma once

#include "health/thresholds.h"

/* Whether a case is judged here: by its route's peak, or by its own rate alone. */
bool assay_is_link_case(const assay_speed_case *known);

/*
 * Returns the share of the result's peak, or of its rate alone, below which it is slow on that
 * model. The share is 0 where the result cannot be judged.
 */
assay_model_figure assay_link_share(const assay_model *model, const assay_speed_case *known,
                                    const assay_result *result);

/* Returns the result's threshold; NaN if it has none. */
double assay_link_threshold(const assay_speed_case *known, const assay_result *result,
                            const assay_speed_evidence *evidence);
