#include "measure/make_result.h"

#include "common/stats.h"
#include "common/util.h"
#include "device/affinity.h"
#include "device/inventory.h"
#include "measure/footprint.h"
#include "measure/rank_reduce.h"
#include "measure/validate.h"
#include "results/codec/codec.h"
#include "results/json.h"

static json_t *json_of(const assay_values *values)
{
    assay_arena arena = { 0 };
    json_t *json = json_loads(assay_values_encode(&arena, values), 0, NULL);

    assay_arena_free(&arena);
    return json;
}

static json_t *new_row(const assay_plan *plan, const char *status)
{
    const assay_unit *unit = plan->which->unit;
    json_t *row = json_pack("{ss ss si so ss ss ss}", "benchmark", plan->bench->name, "case",
                            plan->which->name, "revision", assay_case_revision(plan->which),
                            "params", json_of(&plan->shown), "status", status, "unit", unit->name,
                            "better", unit->latency ? "lower" : "higher");

    if (plan->scaling)
        json_object_set_new(row, "total", json_true());
    if (plan->pairwise && plan->partner >= 0) {
        assay_record_set_text(row, "peer", plan->team->members[plan->partner].device);
        json_object_set_new(row, "peer_rank", json_integer(plan->partner));
    }
    if (plan->directions)
        json_object_set_new(row, "directions", json_integer(plan->directions));
    assay_record_set_text(row, "library", plan->library);
    return row;
}

json_t *assay_row_failed(const assay_plan *plan, const char *status, const assay_err *why)
{
    json_t *row = new_row(plan, status);

    assay_record_set_text(row, "reason", why->text);
    if (why->has_culprit)
        assay_record_set_text(row, "culprit", plan->team->members[why->culprit].device);
    return row;
}

const char *assay_row_status_of(const assay_err *err)
{
    return err->kind == ASSAY_ERR_UNSUPPORTED ? "unsupported" : "error";
}

json_t *assay_row_from_error(const assay_plan *plan, const assay_err *err)
{
    return assay_row_failed(plan, assay_row_status_of(err), err);
}

static double rate(const assay_plan *plan, double seconds)
{
    const assay_unit *unit = plan->which->unit;
    double work = (double)plan->work;

    return (unit->latency ? seconds / work : work / seconds) / unit->size;
}

static assay_median_interval summarize_rates(const assay_sampler *sampler)
{
    const assay_plan *plan = sampler->data->job->plan;
    assay_median_interval time = assay_summarize(sampler->seconds, sampler->count), rates = time;
    bool latency = plan->which->unit->latency;

    rates.median = rate(plan, time.median);
    if (time.bounded) {
        rates.low = rate(plan, latency ? time.low : time.high);
        rates.high = rate(plan, latency ? time.high : time.low);
    }
    return rates;
}

/* In the case's unit; 0 where there is none. */
static double limit_of(const assay_plan *plan, double *slack)
{
    assay_peaks limits = assay_read_peaks(plan->device, ASSAY_PCI_DIRECTORY);
    assay_peak_kind which = plan->limit;
    assay_cache_fit cache = assay_cache_state_of(plan);

    if (cache == ASSAY_CACHE_FITS || cache == ASSAY_CACHE_PARTLY)
        return 0;
    *slack = limits.slack[which];
    /* A cache may keep, or hold back the writing of, a part of data a few times its size. */
    if (which == ASSAY_PEAK_MEMORY && plan->footprint < 8 * plan->device->cache_bytes)
        *slack = 2;
    return limits.per_s[which] * plan->limit_scale / plan->which->unit->size;
}

/* What the ranks bring to a row besides their samples and checks. */
struct figures {
    double limit, slack, transfer_s;
};

/* A cooperative row's limit counts each device once, and is known only if all of theirs are. */
static struct figures join_figures(const assay_data *data)
{
    const assay_plan *plan = data->job->plan;
    double slack = 1, limit = limit_of(plan, &slack);
    double largest[] = { limit == 0, slack, data->transfer_s };

    assay_ranks_max(plan, largest, ASSAY_COUNT_OF(largest));
    if (plan->scaling) {
        limit /= plan->team->members[plan->team->rank].sharers;
        assay_ranks_sum(plan, &limit, 1);
    }
    return (struct figures){ largest[0] > 0 ? 0 : limit, largest[1], largest[2] };
}

static void add_time_apart(json_t *row, const assay_sampler *sampler)
{
    double whole_s = assay_summarize(sampler->seconds, sampler->count).median;
    double compute_s = assay_summarize(sampler->compute_seconds, sampler->count).median;

    assay_record_set_number(row, "compute_seconds", compute_s);
    assay_record_set_number(row, "communication_seconds", whole_s - compute_s);
}

static void add_samples(json_t *row, const assay_sampler *sampler, double transfer_s)
{
    static const char *const cache_states[] = { [ASSAY_CACHE_IRRELEVANT] = NULL,
                                                [ASSAY_CACHE_FLUSHED] = "flushed",
                                                [ASSAY_CACHE_FITS] = "fits",
                                                [ASSAY_CACHE_PARTLY] = "partly" };
    const assay_plan *plan = sampler->data->job->plan;
    json_t *seconds = json_array();

    for (size_t i = 0; i < sampler->count; i++)
        json_array_append_new(seconds, json_real(sampler->seconds[i]));
    if (plan->scaling)
        add_time_apart(row, sampler);
    assay_record_set_text(row, "cache", cache_states[assay_cache_state_of(plan)]);
    json_object_set_new(row, "work", json_integer((json_int_t)plan->work));
    if (plan->flops_each > 0) {
        assay_record_set_number(row, "flops", plan->flops_each * (double)plan->work);
        assay_record_set_number(row, "bytes", plan->bytes_each * (double)plan->work);
    }
    json_object_set_new(row, "seconds", seconds);
    json_object_set_new(row, "repeats", json_integer((json_int_t)sampler->repeats));
    assay_record_set_text(row, "timer", assay_sampler_times_on_host(plan) ? "host" : "device");
    /* Copies mean something only beside a kernel that passes over its arrays once. */
    if (plan->footprint && !plan->wants_cache) {
        double median_s = assay_summarize(sampler->seconds, sampler->count).median;

        assay_record_set_number(row, "transfer_seconds", transfer_s);
        assay_record_set_number(row, "median_with_transfers",
                                (double)plan->work / (median_s + transfer_s) /
                                    plan->which->unit->size);
    }
    if (plan->bench->host_seconds)
        assay_record_set_number(row, "host_seconds", plan->bench->host_seconds(plan));
}

static json_t *timed_row(const assay_sampler *sampler, struct figures figures)
{
    const assay_plan *plan = sampler->data->job->plan;
    const char *unit = plan->which->unit->name;
    assay_median_interval rates;
    assay_err why;
    double limit = figures.limit;
    json_t *row;

    if (assay_sampler_check_timer(sampler, &why))
        return assay_row_from_error(plan, &why);
    rates = summarize_rates(sampler);
    if (limit > 0 && rates.median > limit * figures.slack) {
        assay_err_set(&why, ASSAY_ERR_FAILED,
                      "the rate would be %.3g times the hardware's limit of %.5g %s, so the timer, "
                      "the device's account of itself or assay is wrong; please report it",
                      rates.median / limit, limit, unit);
        return assay_row_from_error(plan, &why);
    }

    row = new_row(plan, "passed");
    assay_record_set_number(row, "median", rates.median);
    if (rates.bounded) {
        assay_record_set_number(row, "low", rates.low);
        assay_record_set_number(row, "high", rates.high);
    }
    assay_record_set_text(row, "note", plan->note);
    if (limit >= rates.median) {
        assay_record_set_number(row, "limit", limit);
    } else if (limit > 0) {
        assay_err_set(&why, ASSAY_ERR_FAILED,
                      "above the nominal limit of %.5g %s, which does not bound this row: a cache, "
                      "a boost clock or a link faster than reported is at work",
                      limit, unit);
        assay_record_set_text(row, "note", why.text);
    }
    add_samples(row, sampler, figures.transfer_s);
    return row;
}

static json_t *check_object(const assay_plan *plan, const assay_check *check)
{
    json_t *object = json_object();

    assay_record_set_number(object, "error", check->error);
    assay_record_set_number(object, "tolerance", check->tolerance);
    json_object_set_new(object, "checked", json_integer((json_int_t)check->checked));
    if (check->wrong) {
        json_object_set_new(object, "wrong", json_integer((json_int_t)check->wrong));
        json_object_set_new(object, "first_wrong", json_integer((json_int_t)check->first_wrong));
    }
    assay_record_set_text(object, "partial", plan->partial);
    return object;
}

json_t *assay_row_measured(const assay_sampler *sampler)
{
    const assay_data *data = sampler->data;
    const assay_plan *plan = data->job->plan;
    struct figures figures = join_figures(data);
    assay_outcome outcome = assay_outcome_of(data);
    json_t *row =
        outcome.wrong ? assay_row_failed(plan, "wrong", &outcome.why) : timed_row(sampler, figures);

    json_object_set_new(row, "check", check_object(plan, &outcome.check));
    if (data->answer.count)
        json_object_set_new(row, "answer", json_of(&data->answer));
    if (data->finds.count) {
        assay_round round = ASSAY_BLANK(assay_round);

        round.finds = data->finds;
        json_object_set_new(row, "answer", assay_json_of_record(&round.base));
    }
    return row;
}
