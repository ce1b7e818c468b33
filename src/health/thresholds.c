#include "health/thresholds.h"

#include "health/peaks.h"

/* An execution that would be over sooner at the peak spends too much of its time on starting. */
#define MIN_EXECUTION_S 150e-6
#define INLINE_ECC 0.85 /* what is left of the bandwidth where ECC has no wires of its own */

/* Returns the threshold at the full clock; 0 where the case's share says nothing of this result. */
static double full_threshold(const assay_speed_evidence *evidence, double peak)
{
    double share = evidence->share;

    if (!(peak > 0) || evidence->device->untuned || evidence->work < MIN_EXECUTION_S * peak)
        return 0;
    if (evidence->peak_kind == ASSAY_PEAK_MEMORY && assay_has_inline_ecc(evidence->device))
        share *= INLINE_ECC;
    return share * peak;
}

/* Returns the share of that which is asked of a card: less, if a heavy load has it at its cap. */
static double allowance(const assay_speed_evidence *evidence)
{
    double share = evidence->capped_mhz * 1e6 / evidence->device->clock_hz;

    return evidence->peak_kind != ASSAY_PEAK_BUS && share > 0 && share < 1 ? share : 1;
}

void assay_judge_speed(assay_result *result, const assay_speed_evidence *evidence)
{
    double full = full_threshold(evidence, result->peak), threshold = full * allowance(evidence);

    if (threshold <= 0) {
        result->verdict = ASSAY_SPEED_UNKNOWN;
        return;
    }
    result->threshold = threshold;
    result->verdict = result->median < threshold ? ASSAY_SPEED_SLOW : ASSAY_SPEED_OK;
    if (result->verdict == ASSAY_SPEED_OK && result->median < full)
        result->note = assay_internf(
            "the card is at its power cap, which holds its clock at %.0f of %.0f MHz; "
            "under a heavy load that is healthy",
            evidence->capped_mhz, evidence->device->clock_hz / 1e6);
}
