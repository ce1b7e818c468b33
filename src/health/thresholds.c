#include "health/thresholds.h"

#include <math.h>

#include "common/util.h"
#include "health/link_thresholds.h"
#include "health/routes.h"

/* An execution that would be over sooner at the peak spends too much of its time on starting. */
#define MIN_EXECUTION_S 150e-6
#define MIN_UNITS_SMS 64 /* the rate of burn/units has been measured only on far more */
#define INLINE_ECC 0.85  /* what is left of the bandwidth where ECC has no wires of its own */
/* The share of CUDA's rate that the slowest default case reaches through OpenCL. */
#define OPENCL_SHARE 0.85

/* Returns the share of the memory's peak that ECC leaves. */
static double left_by_ecc(const assay_device *device)
{
    bool is_inline = assay_model_of_record(device)->memory != ASSAY_MEMORY_HBM;

    return device->ecc == ASSAY_ECC_ON && is_inline ? INLINE_ECC : 1;
}

/* Returns the share of its peak below which a case is slow on a model, which is 0 for none. */
static assay_model_figure share_of_peak(const assay_model *model, const assay_speed_case *known)
{
    assay_model_figure own = model->case_shares[known - assay_speed_cases];

    return own.value > 0 || known->share >= ASSAY_SHARE_EXPECTED ? own
                                                                 : model->shares[known->share];
}

/* A result that beats its nominal peak does not record it, and is above any share of it. */
static double threshold_by_peak(const assay_speed_case *known, const assay_result *result,
                                const assay_speed_evidence *evidence)
{
    const assay_device *device = evidence->device;
    const assay_model *model = assay_model_of_record(device);
    double peak = result->above_peak ? result->median : result->peak;
    double share = share_of_peak(model, known).value;
    double mixed = model->shares[ASSAY_SHARE_MIXED].value;

    if (!(peak > 0 && share > 0) || (evidence->work > 0 && evidence->work < MIN_EXECUTION_S * peak))
        return NAN;
    if (known->peak == ASSAY_PEAK_MEMORY)
        share *= left_by_ecc(device);
    /* Memory and arithmetic do not overlap fully. Where the latter is unknown, fp64 may be scarce.
     */
    if (known->arithmetic == ASSAY_PEAK_FP64 &&
        isnan(assay_arithmetic_bound(known, &device->peaks)))
        return NAN;
    return fmin(share * peak, mixed * assay_arithmetic_bound(known, &device->peaks));
}

/* Returns the share of a threshold that is asked of a card: less, if a load has it at its cap. */
static double allowance(const assay_speed_case *known, const assay_speed_evidence *evidence)
{
    double share = evidence->capped_mhz / (double)evidence->device->clock_mhz;

    return known->peak != ASSAY_PEAK_BUS && !assay_is_link_case(known) && share > 0 && share < 1
               ? share
               : 1;
}

/* Returns the rate that is expected of a device through its back end; NaN if none is. */
static double expected_rate(const assay_speed_case *known, const assay_device *device)
{
    double rate = assay_model_of_record(device)->expected[known - assay_speed_cases].value;
    bool is_second_best = assay_is_nvidia(device) && assay_equal(device->backend, "opencl") &&
                          known->share == ASSAY_SHARE_EXPECTED;

    return rate > 0 ? rate * (is_second_best ? OPENCL_SHARE : 1) : NAN;
}

/* A latency has no threshold in its record, where that is a floor. */
static void judge_latency(assay_result *result, const assay_model *model)
{
    bool is_slow = result->median * model->shares[ASSAY_SHARE_LATENCY].value > result->expected;

    result->verdict = is_slow ? ASSAY_SPEED_SLOW : ASSAY_SPEED_OK;
}

void assay_judge_speed(assay_result *result, const assay_speed_evidence *evidence)
{
    const assay_speed_case *known = assay_speed_case_named(result->workload->name);
    const assay_model *model = assay_model_of_record(evidence->device);
    double full, threshold;

    result->verdict = ASSAY_SPEED_UNKNOWN;
    result->threshold = result->expected = NAN;
    result->threshold_measured = false;
    if (!known || !evidence->is_tuned || assay_is_part_of_card(evidence->device))
        return;
    /* A flushed cache makes no difference to a case that arithmetic bounds. */
    if (result->cache && !(result->cache == ASSAY_CACHE_FLUSHED && known->peak >= ASSAY_PEAK_FP32))
        return;
    if (!evidence->has_no_expected_rate && assay_is_usual_workload(known, result->workload))
        result->expected = expected_rate(known, evidence->device);
    full = fmin((assay_is_link_case(known) ? assay_link_threshold
                                           : threshold_by_peak)(known, result, evidence),
                model->shares[ASSAY_SHARE_EXPECTED].value * result->expected);
    if (isnan(full))
        return;
    result->threshold_measured = assay_threshold_is_measured(evidence->device, result);
    if (known->share == ASSAY_SHARE_LATENCY) {
        judge_latency(result, model);
        return;
    }
    threshold = full * allowance(known, evidence);
    if (!result->above_peak)
        result->threshold = threshold;
    result->verdict = result->median < threshold ? ASSAY_SPEED_SLOW : ASSAY_SPEED_OK;
    if (result->verdict == ASSAY_SPEED_OK && result->median < full)
        result->note = assay_internf(
            "the card is at its power cap, which holds its clock at %.0f of %" PRId64 " MHz; "
            "under a heavy load that is healthy",
            evidence->capped_mhz, evidence->device->clock_mhz);
}

/* A case that the table lacks, such as a burn's, goes by the share of one pass over memory. */
bool assay_threshold_is_measured(const assay_device *device, const assay_result *result)
{
    const assay_speed_case *known = assay_speed_case_named(result->workload->name);
    const assay_model *model = assay_model_of_record(device);
    assay_model_figure share =
        known ? share_of_peak(model, known) : model->shares[ASSAY_SHARE_PASS];

    if (known && assay_is_link_case(known))
        return assay_link_share(model, known, result).measured;
    return known && share.value <= 0 ? model->expected[known - assay_speed_cases].measured
                                     : share.measured;
}

/* Returns the threshold of a burn's phase that has this kind of share of this peak. */
static double burn_share(const assay_result *phase, const assay_device *device,
                         assay_share_kind kind, assay_peak_kind peak)
{
    assay_model_figure share = assay_model_of_record(device)->shares[kind];
    double clock = (double)phase->sensors.clock_mhz / (double)device->clock_mhz;
    /* A measured share was taken at the model's power cap. Other boards' caps may be tighter. */
    bool capped =
        !share.measured && assay_is_at_default_cap(device, phase) && clock > 0 && clock < 1;

    return share.value * device->peaks.of[peak] * (capped ? clock : 1) *
           (peak == ASSAY_PEAK_MEMORY ? left_by_ecc(device) : 1);
}

/*
 * Each type of a burn's arithmetic at its full dimension, and how much of the model's share it must
 * reach. The types other than bf16 have more room, as their phases are short.
 */
static const struct {
    const char *case_name;
    assay_peak_kind peak;
    assay_share_kind share;
    double dimension, part;
} burn_types[] = {
    { "arithmetic", ASSAY_PEAK_TENSOR_BF16, ASSAY_SHARE_HALF, 8192, 1 },
    { "fp64", ASSAY_PEAK_TENSOR_FP64, ASSAY_SHARE_TENSOR, 4096, 8.0 / 9 },
    { "fp32", ASSAY_PEAK_FP32, ASSAY_SHARE_TENSOR, 4096, 7.0 / 9 },
    { "tf32", ASSAY_PEAK_TENSOR_TF32, ASSAY_SHARE_TENSOR, 8192, 7.0 / 9 },
    { "fp16", ASSAY_PEAK_TENSOR_FP16, ASSAY_SHARE_HALF, 8192, 7.0 / 9 },
    { "fp8", ASSAY_PEAK_TENSOR_FP8, ASSAY_SHARE_TENSOR, 8192, 6.0 / 9 },
    { "int8", ASSAY_PEAK_TENSOR_INT8, ASSAY_SHARE_TENSOR, 8192, 5.0 / 9 },
};

/* Each SM does the same work, so the rate goes with their number and their clock. */
static double units_threshold(const assay_result *phase, const assay_device *device)
{
    const assay_model *model = assay_model_of_record(device);
    double clock = (double)phase->sensors.clock_mhz / (double)device->clock_mhz;

    if (!(model->units_gops_per_sm > 0) || device->units < MIN_UNITS_SMS)
        return NAN;
    return model->shares[ASSAY_SHARE_EXPECTED].value * model->units_gops_per_sm *
           (double)device->units *
           (assay_is_at_default_cap(device, phase) && clock > 0 && clock < 1 ? clock : 1);
}

static double burn_threshold(const assay_result *phase, const assay_device *device)
{
    const assay_workload *workload = phase->workload;

    if (assay_is_part_of_card(device) || !assay_equal(device->backend, "cuda"))
        return NAN;
    if (assay_equal(workload->case_name, "units"))
        return units_threshold(phase, device);
    if (assay_equal(workload->case_name, "memory") &&
        assay_values_number(&workload->params, "bytes") >= 4 * ASSAY_GI)
        return burn_share(phase, device, ASSAY_SHARE_PASS, ASSAY_PEAK_MEMORY);
    for (size_t i = 0; i < ASSAY_COUNT_OF(burn_types); i++) {
        if (assay_equal(workload->case_name, burn_types[i].case_name) &&
            assay_values_number(&workload->params, "dimension") == burn_types[i].dimension)
            return burn_types[i].part *
                   burn_share(phase, device, burn_types[i].share, burn_types[i].peak);
    }
    return NAN;
}

void assay_judge_burn_speed(assay_result *phase, const assay_device *device)
{
    if (phase->status != ASSAY_STATUS_PASSED)
        return;
    phase->threshold = burn_threshold(phase, device);
    phase->threshold_measured = phase->threshold > 0 && assay_threshold_is_measured(device, phase);
    phase->verdict = phase->median < phase->threshold    ? ASSAY_SPEED_SLOW
                     : phase->median >= phase->threshold ? ASSAY_SPEED_OK
                                                         : ASSAY_SPEED_UNKNOWN;
}

const assay_result *assay_round_as_result(assay_arena *arena, const assay_device *device,
                                          const assay_round *round)
{
    assay_result *result = ASSAY_NEW(arena, assay_result);

    result->base = round->base;
    result->time = round->time;
    result->device = round->device;
    result->rank = round->rank;
    result->workload = assay_workload_intern(
        &(assay_workload){ "burn", round->case_name, .params = round->params, .unit = round->unit,
                           .shared_by = round->shared_by });
    result->status = round->status;
    result->blame = round->blame;
    result->reason = round->reason;
    result->median = round->status == ASSAY_STATUS_PASSED ? round->median : NAN;
    result->cause = round->cause;
    result->cause_kind = round->cause_kind;
    result->sensors = round->sensors;
    assay_judge_burn_speed(result, device);
    return result;
}

bool assay_result_is_shared(const assay_result *result)
{
    return result->cause_kind == ASSAY_CAUSE_SHARED || result->sensors.other_processes > 0 ||
           result->workload->shared_by > 1;
}

bool assay_is_bound_by_host(const assay_result *result)
{
    const assay_speed_case *known = assay_speed_case_named(result->workload->name);

    if (result->route)
        return !assay_route_is_nvlink(result->route);
    return result->timer == ASSAY_TIMER_HOST ||
           (known && (known->peak == ASSAY_PEAK_BUS || known->share == ASSAY_SHARE_HOST));
}

bool assay_may_be_capped(const assay_device *device, const assay_result *result)
{
    double clock = assay_model_of_record(device)->capped_clock;

    return result->sensors.clock_mhz <= 0 && result->cause_kind == ASSAY_CAUSE_NOT_FOUND &&
           !assay_is_bound_by_host(result) && result->median >= clock * result->threshold;
}

bool assay_is_at_default_cap(const assay_device *device, const assay_result *result)
{
    const assay_sensors *sensors = &result->sensors;
    bool draws_too_little =
        sensors->power_w > 0 && sensors->power_w < ASSAY_MIN_CAPPED_DRAW * device->power_limit_w;

    if (sensors->clock_mhz <= 0 || sensors->throttled_by & ~ASSAY_POWER_CAPS)
        return false;
    return sensors->throttled_by & ASSAY_THROTTLE_MODULE_CAP ||
           (sensors->throttled_by && !draws_too_little &&
            !assay_is_capped_by_setting(device, result));
}

/* Release 1.0 did not record a GPU's default power limit. */
bool assay_is_capped_by_setting(const assay_device *device, const assay_result *result)
{
    unsigned throttles = result->sensors.throttled_by;
    double default_w = device->default_power_limit_w > 0
                           ? device->default_power_limit_w
                           : assay_model_of_record(device)->power_limit_w;

    if (throttles & ASSAY_FAULTY_THROTTLES)
        return false;
    return result->cause_kind == ASSAY_CAUSE_SETTING ||
           throttles & (ASSAY_THROTTLE_SETTING | ASSAY_THROTTLE_SYNC) ||
           (throttles & ASSAY_THROTTLE_POWER_CAP && device->power_limit_w < 0.99 * default_w);
}
