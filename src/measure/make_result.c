#include "measure/measurement.h"

#include "common/stats.h"
#include "device/inventory.h"
#include "measure/footprint.h"

/* clang-format off */
ASSAY_FIELDS(assay_span, ASSAY_NO_RECORD,
    ASSAY_FIELD(assay_span, name, "name"),
    ASSAY_FIELD(assay_span, from_s, "from"),
    ASSAY_FIELD(assay_span, until_s, "until"));

ASSAY_FIELDS(assay_result_msg, ASSAY_NO_RECORD,
    ASSAY_FIELD(assay_result_msg, result, "result", .object = &assay_result_fields),
    ASSAY_FIELD(assay_result_msg, busy_s, "busy"),
    ASSAY_FIELD(assay_result_msg, from_s, "from"),
    ASSAY_FIELD(assay_result_msg, until_s, "until"),
    ASSAY_FIELD_LIST(assay_result_msg, spans, "spans", .object = &assay_span_fields),
    ASSAY_FIELD_LIST(assay_result_msg, finds, "finds", .object = &assay_find_fields));
/* clang-format on */

static const assay_workload *workload_of(const assay_plan *plan)
{
    const assay_unit *unit = plan->bcase->unit;

    return assay_workload_intern(&(assay_workload){
        .benchmark = plan->bench->name,
        .case_name = plan->bcase->name,
        .revision = assay_case_revision(plan->bcase),
        .params = plan->shown,
        .unit = unit->name,
        .better = unit->latency ? ASSAY_BETTER_LOWER : ASSAY_BETTER_HIGHER,
        .total = plan->scaling != ASSAY_UNSHARED,
        .directions = (int32_t)plan->directions,
    });
}

/* The caller may go on filling in `detail`, which is blank and becomes the result's. */
static assay_result_msg *new_result(assay_arena *arena, const assay_plan *plan,
                                    assay_result_detail *detail)
{
    assay_result_msg *msg = ASSAY_NEW(arena, assay_result_msg);

    msg->result.workload = workload_of(plan);
    msg->result.detail = detail;
    if (plan->pairwise && plan->partner >= 0) {
        msg->result.peer = assay_intern(plan->team->members[plan->partner].device);
        msg->result.peer_rank = plan->partner;
    }
    detail->library = assay_intern(plan->library);
    msg->result.peer_access = plan->peer_access;
    return msg;
}

/* Returns 0 for an error that does not show whose fault it is. */
static assay_blame blame_of(assay_err_kind kind)
{
    switch (kind) {
    case ASSAY_ERR_DEVICE:
        return ASSAY_BLAME_DEVICE;
    case ASSAY_ERR_DRIVER:
    case ASSAY_ERR_NO_DEVICE:
        return ASSAY_BLAME_DRIVER;
    case ASSAY_ERR_BUSY:
        return ASSAY_BLAME_OTHER_USER;
    case ASSAY_ERR_SELF:
    case ASSAY_ERR_ABSENT:
        return ASSAY_BLAME_ASSAY;
    case ASSAY_ERR_DEADLINE:
        return ASSAY_BLAME_DEADLINE;
    default:
        return 0;
    }
}

static void set_failure(assay_result *result, const assay_plan *plan, assay_status status,
                        const assay_err *why)
{
    result->status = status;
    result->blame = blame_of(why->kind);
    result->reason = assay_intern(why->text);
    if (why->has_culprit && why->culprit < plan->team->count)
        result->culprit = assay_intern(plan->team->members[why->culprit].device);
}

assay_status assay_status_of_error(const assay_err *err)
{
    return err->kind == ASSAY_ERR_UNSUPPORTED ? ASSAY_STATUS_UNSUPPORTED : ASSAY_STATUS_ERROR;
}

assay_result_msg *assay_make_failed_result(assay_arena *arena, const assay_plan *plan,
                                           assay_status status, const assay_err *why)
{
    assay_result_detail *detail = ASSAY_NEW(arena, assay_result_detail);
    assay_result_msg *msg = new_result(arena, plan, detail);

    set_failure(&msg->result, plan, status, why);
    if (status == ASSAY_STATUS_UNSUPPORTED && why->remedy_at)
        detail->remedy = assay_intern(why->text + why->remedy_at);
    return msg;
}

assay_result_msg *assay_make_error_result(assay_arena *arena, const assay_plan *plan,
                                          const assay_err *err)
{
    return assay_make_failed_result(arena, plan, assay_status_of_error(err), err);
}

static double rate(const assay_plan *plan, double seconds)
{
    const assay_unit *unit = plan->bcase->unit;
    double work = (double)plan->work;

    return (unit->latency ? seconds / work : work / seconds) / unit->size;
}

static assay_median_interval summarize_rates(const assay_sampler *sampler)
{
    const assay_plan *plan = sampler->buffers->job->plan;
    assay_median_interval time = assay_summarize(sampler->seconds, sampler->count), rates = time;
    bool latency = plan->bcase->unit->latency;

    rates.median = rate(plan, time.median);
    if (time.bounded) {
        rates.low = rate(plan, latency ? time.low : time.high);
        rates.high = rate(plan, latency ? time.high : time.low);
    }
    return rates;
}

/* Returns the lesser of what memory and arithmetic allow, in the case's unit; 0 for no peak. */
static double peak_of(const assay_plan *plan, double *slack)
{
    assay_peaks peaks = assay_read_peaks(plan->device, ASSAY_PCI_DIRECTORY);
    assay_peak_kind kind = plan->peak;
    assay_cache_fit cache = assay_cache_state_of(plan);
    assay_device_peaks recorded = assay_peaks_to_record(&peaks);
    double peak = peaks.per_s[kind] * plan->peak_scale / plan->bcase->unit->size;
    double bound =
        assay_arithmetic_bound(assay_speed_case_named(workload_of(plan)->name), &recorded);

    if (cache == ASSAY_CACHE_FITS || cache == ASSAY_CACHE_PARTLY)
        return 0;
    *slack = peaks.slack[kind];
    /* A cache may keep, or hold back the writing of, a part of data a few times its size. */
    if (kind == ASSAY_PEAK_MEMORY && plan->footprint < 8 * plan->device->cache_bytes)
        *slack = ASSAY_NOMINAL_SLACK;
    /* A library may do with fewer instructions than are counted. */
    if (bound < peak)
        *slack = fmin(ASSAY_NOMINAL_SLACK, *slack * peak / bound);
    return fmin(peak, bound);
}

/* What the ranks bring to a result besides their samples and checks. */
struct figures {
    double peak, slack, transfer_s;
};

/* A cooperative result's peak counts each device once, and is known only if all of theirs are. */
static struct figures join_figures(const assay_buffers *buffers)
{
    const assay_plan *plan = buffers->job->plan;
    double slack = 1, peak = peak_of(plan, &slack);
    double largest[] = { peak == 0, slack, buffers->transfer_s };

    assay_ranks_reduce(plan, largest, ASSAY_COUNT_OF(largest), ASSAY_MAX_F64);
    if (plan->scaling) {
        peak /= plan->team->members[plan->team->rank].sharers;
        assay_ranks_reduce(plan, &peak, 1, ASSAY_SUM_F64);
    }
    return (struct figures){ largest[0] > 0 ? 0 : peak, largest[1], largest[2] };
}

static void add_samples(assay_result_detail *detail, const assay_sampler *sampler,
                        double transfer_s)
{
    const assay_plan *plan = sampler->buffers->job->plan;
    double median_s = assay_summarize(sampler->seconds, sampler->count).median;
    double work = (double)plan->work;

    for (size_t i = 0; i < sampler->count; i++)
        ASSAY_APPEND(&sampler->buffers->arena, detail->seconds, sampler->seconds[i]);
    detail->work = (int64_t)plan->work;
    detail->repeats = (int64_t)sampler->repeats;
    if (plan->scaling) {
        detail->compute_seconds = assay_summarize(sampler->compute_seconds, sampler->count).median;
        detail->communication_seconds = median_s - detail->compute_seconds;
    }
    if (plan->flops_each > 0) {
        detail->flops = plan->flops_each * work;
        detail->bytes = plan->bytes_each * work;
    }
    /* Copies mean something only beside a kernel that passes over its arrays once. */
    if (plan->footprint && !plan->wants_cache && !plan->bcase->unit->latency) {
        detail->transfer_seconds = transfer_s;
        detail->median_with_transfers = work / (median_s + transfer_s) / plan->bcase->unit->size;
    }
    if (sampler->burst_s > 0)
        detail->burst = rate(plan, sampler->burst_s);
    if (plan->bench->host_seconds)
        detail->host_seconds = plan->bench->host_seconds(plan);
}

/* The answers were right and the timer kept to the host's clock, so the peak is in doubt. */
static int refuse_rate(const assay_plan *plan, double median, double peak, assay_err *err)
{
    const assay_model *model = assay_model_of(plan->device);

    return assay_fail_as(err, ASSAY_ERR_SELF,
                         "the rate would be %.3g times the limit of %.5g %s, so that limit is in "
                         "doubt; with --models, %s \"%s\", and please report it",
                         median / peak, peak, plan->bcase->unit->name,
                         model->is_family ? "add a row for" : "correct the row of the model",
                         model->is_family ? plan->device->name : model->name);
}

/* Fails, and leaves the result as it was, if the samples give a rate that cannot be true. */
static int add_rate(assay_result *result, const assay_sampler *sampler, struct figures figures,
                    assay_err *err)
{
    const assay_plan *plan = sampler->buffers->job->plan;
    const char *unit = plan->bcase->unit->name;
    double peak = figures.peak;
    assay_median_interval rates;

    if (assay_sampler_check_timer(sampler, err))
        return -1;
    rates = summarize_rates(sampler);
    if (peak > 0 && rates.median > peak * figures.slack)
        return refuse_rate(plan, rates.median, peak, err);
    result->median = rates.median;
    if (plan->alone_s > 0)
        result->alone = rate(plan, plan->alone_s);
    if (rates.bounded) {
        result->low = rates.low;
        result->high = rates.high;
    }
    result->cache = assay_cache_state_of(plan);
    result->timer = assay_sampler_times_on_host(plan) ? ASSAY_TIMER_HOST : ASSAY_TIMER_DEVICE;
    result->note = assay_intern(plan->note);
    if (peak >= rates.median) {
        result->peak = peak;
    } else if (peak > 0) {
        result->above_peak = true;
        result->note = assay_internf(
            "above the nominal limit of %.5g %s, which does not bound this row: a cache, "
            "a boost clock or a link faster than reported is at work",
            peak, unit);
    }
    return 0;
}

static assay_check_summary summarize_check(const assay_buffers *buffers, const assay_check *check)
{
    return (assay_check_summary){
        .error = check->error,
        .tolerance = check->tolerance,
        .checked = (int64_t)check->checked,
        .wrong = check->wrong ? (int64_t)check->wrong : -1,
        .first_wrong = check->wrong ? (int64_t)check->first_wrong : -1,
        .executions = (int64_t)buffers->executions,
        .partial = assay_intern(buffers->job->plan->partial),
    };
}

assay_result_msg *assay_make_result(const assay_sampler *sampler)
{
    assay_buffers *buffers = sampler->buffers;
    const assay_plan *plan = buffers->job->plan;
    struct figures figures = join_figures(buffers);
    assay_validation validation = assay_validate(buffers);
    assay_result_detail *detail = ASSAY_NEW(&buffers->arena, assay_result_detail);
    assay_result_msg *msg = new_result(&buffers->arena, plan, detail);
    assay_err err;

    if (validation.wrong) {
        set_failure(&msg->result, plan, ASSAY_STATUS_WRONG, &validation.why);
    } else if (add_rate(&msg->result, sampler, figures, &err)) {
        set_failure(&msg->result, plan, ASSAY_STATUS_ERROR, &err);
    } else {
        msg->result.status = ASSAY_STATUS_PASSED;
        add_samples(detail, sampler, figures.transfer_s);
    }
    detail->check = summarize_check(buffers, &validation.check);
    detail->answer = buffers->answer;
    msg->finds = buffers->finds;
    return msg;
}
