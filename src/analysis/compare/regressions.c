/* Pools the paired rates by model and workload, tests them, and raises the regressions. */
#include "analysis/compare/private.h"

#include <inttypes.h>
#include <math.h>

#include "common/util.h"
#include "health/thresholds.h"
#include "results/describe.h"

/* What a rate of a pool is about. */
typedef struct {
    assay_change *change;
    const assay_device_run *entry; /* in B, as is the result */
    const assay_result *result;
} rate_source;

/* The rates of all devices in one of a side's runs, counted back from each one's latest. */
typedef struct {
    double sum; /* of their logarithms, less that of the device's latest */
    size_t count;
} run_offset;
typedef ASSAY_LIST(run_offset) run_offsets;

typedef struct assay_pooled_rates {
    assay_rate_pool pool;
    ASSAY_LIST(rate_source) sources; /* in the order of the pool's rates */
    run_offsets in_a, in_b;
} pooled_rates;

static assay_estimate estimate_of(const assay_result *result)
{
    return (assay_estimate){ assay_speed(result->workload, result->median),
                             assay_speed(result->workload, result->low),
                             assay_speed(result->workload, result->high) };
}

static bool crosses_bus(const char *benchmark)
{
    return assay_equal(benchmark, "bus") || assay_equal(benchmark, "pipeline") ||
           assay_equal(benchmark, "contention");
}

static double usual_noise(const char *benchmark, bool on_host)
{
    if (crosses_bus(benchmark))
        return ASSAY_NOISE_BUS;
    if (on_host)
        return ASSAY_NOISE_HOST;
    return assay_equal(benchmark, "gemm") ? ASSAY_NOISE_CAPPED : ASSAY_NOISE_GPU;
}

static void add_offsets(assay_arena *arena, run_offsets *offsets, const double *logs, size_t count)
{
    for (size_t back = 0; back < count; back++) {
        if (back == offsets->count)
            ASSAY_APPEND(arena, *offsets, (run_offset){ 0 });
        offsets->items[back].sum += logs[count - 1 - back] - logs[count - 1];
        offsets->items[back].count++;
    }
}

/* B's latest run is the one under test, so a loss in it must not pass for noise. */
static double measure_noise(assay_comparison *c, pooled_rates *p, const assay_reals *a,
                            const assay_reals *b, double assumed)
{
    assay_run_spread spread = { 0 };

    assay_run_spread_add(&spread, a->items, a->count);
    assay_run_spread_add(&spread, b->items, b->count - 1);
    add_offsets(&c->arena, &p->in_a, a->items, a->count);
    add_offsets(&c->arena, &p->in_b, b->items, b->count - 1);
    return assay_noise_between_runs(spread, assumed);
}

/* Returns the host of a result; "" if ranks on several hosts made it together. */
static const char *host_of(const assay_device_run *entry, const assay_result *result)
{
    if (assay_result_is_cooperative(result)) {
        ASSAY_EACH_VALUE (other, entry->run->devices) {
            if (!assay_equal(other->device->host, entry->device->host))
                return "";
        }
    }
    return entry->device->host;
}

/* Ranks that share a device did so in A too, as that is part of the workload. A vGPU cannot see the
 * other guests. */
static bool is_disturbed(const assay_device *device, const assay_result *result)
{
    return assay_model_of_record(device)->is_virtual ||
           (result->workload->shared_by <= 1 && assay_result_is_shared(result));
}

void assay_compare_add_rates(assay_comparison *c, assay_change *change,
                             const assay_result_series *a, const assay_result_series *b)
{
    const assay_result *before = a->latest->record, *after = b->latest->record;
    const assay_device *device = b->entry->device;
    bool on_host = device->kind == ASSAY_DEVICE_CPU || before->timer == ASSAY_TIMER_HOST ||
                   after->timer == ASSAY_TIMER_HOST;
    const char *benchmark = after->workload->benchmark;
    /* A device that others use says nothing of its model, and makes a pool by itself. */
    pooled_rates *p =
        ASSAY_MAP_ENSURE(&c->arena, c->pools, device->name, device->backend, after->workload->key,
                         is_disturbed(device, after) ? device->id : "");
    double noise = c->noise > 0
                       ? c->noise
                       : measure_noise(c, p, &a->logs, &b->logs, usual_noise(benchmark, on_host));

    p->pool.bound_by_host |= on_host || crosses_bus(benchmark) || c->noise > 0;
    ASSAY_APPEND(&c->arena, p->pool.rates,
                 (assay_paired_rate){ estimate_of(before), estimate_of(after), noise,
                                      .host = host_of(b->entry, after) });
    ASSAY_APPEND(&c->arena, p->sources, (rate_source){ change, b->entry, after });
}

/* A run counts towards the spread of the pool if most of its devices have one. */
static void add_spread(assay_arena *arena, assay_rate_pool *pool, const run_offsets *offsets)
{
    assay_reals means = { 0 };

    ASSAY_EACH (offset, *offsets) {
        if (2 * offset->count > pool->rates.count)
            ASSAY_APPEND(arena, means, offset->sum / (double)offset->count);
    }
    assay_run_spread_add(&pool->spread, means.items, means.count);
}

const char *assay_compare_describe_loss(const assay_pool *pool)
{
    return assay_internf("%s is %.1f%% slower in the median, and slower on %" PRId64 " of %" PRId64
                         " (%s)",
                         pool->workload->name, -100 * pool->change, pool->slower, pool->count,
                         assay_describe_model(pool->name, pool->backend));
}

/* Returns whether the alert fails. `subject` has only the device or the host. */
static bool raise_regression(assay_comparison *c, assay_subject subject, const rate_source *source,
                             double change, const char *text)
{
    assay_judgement *j = c->b.judgement;
    const char *remark = "";
    assay_alert *alert;

    subject.rule = ASSAY_RULE_REGRESSION;
    subject.run = source->entry->run;
    subject.time = source->result->time;
    subject.workload = source->result->workload;
    if (is_disturbed(source->entry->device, source->result)) {
        subject.severity = j->policy.strict || subject.run->is_strict ? ASSAY_SEVERITY_INCOMPLETE
                                                                      : ASSAY_SEVERITY_WARN;
        remark = "; others were using the device";
    } else if (!subject.device && !*subject.host) {
        subject.severity = ASSAY_SEVERITY_INCOMPLETE;
        remark = "; run fewer hosts to find the one at fault";
    }
    alert = assay_raise(j, subject, "%s%s", text, remark);
    assay_alert_add_evidence(j, alert, "loss", -change);
    return assay_alert_is_fault(alert);
}

static void raise_common_loss(assay_comparison *c, const pooled_rates *p, assay_pool *record)
{
    const char *text = assay_compare_describe_loss(record);
    ASSAY_MAP(bool) fails = { 0 };

    for (size_t i = 0; i < p->sources.count; i++) {
        const assay_paired_rate *rate = &p->pool.rates.items[i];
        const rate_source *source = &p->sources.items[i];

        if (!rate->shares_loss)
            continue;
        if (!ASSAY_MAP_FIND(fails, rate->host))
            *ASSAY_MAP_ENSURE(&c->arena, fails, rate->host) = raise_regression(
                c, (assay_subject){ .host = rate->host }, source, record->change, text);
        source->change->fault = *ASSAY_MAP_FIND(fails, rate->host);
        record->fault |= source->change->fault;
    }
    if (!c->slower_pools++ || record->change < c->worst_pool->change)
        c->worst_pool = record;
}

/* A slower link goes to the end that has more such links, or else to both. */
static void raise_own_loss(assay_comparison *c, const assay_failures *links,
                           const rate_source *source, const char *host)
{
    const assay_result *result = source->result;
    assay_change *change = source->change;
    assay_attribution ends = assay_attribute(links, result);
    const char *text = assay_internf(
        "%s%s%s is %.1f%% slower in B: %s %s, against %s", assay_describe_case(result->workload),
        *result->peer ? " to " : "", result->peer, -100 * change->change,
        assay_describe_figure(change->b.median).text, result->workload->unit,
        assay_describe_figure(change->a.median).text);

    if (!ends.devices[0]) {
        change->device.host = host;
        change->fault |=
            raise_regression(c, (assay_subject){ .host = host }, source, change->change, text);
    }
    for (size_t i = 0; i < ASSAY_COUNT_OF(ends.devices) && ends.devices[i]; i++) {
        const assay_device_run *end = ASSAY_MAP_FIND(source->entry->run->devices, ends.devices[i]);

        end = end ? end : source->entry;
        if (!i)
            change->device.host = end->device->host;
        change->fault |=
            raise_regression(c, (assay_subject){ .device = end }, source, change->change, text);
    }
}

static void add_pool_record(assay_comparison *c, const pooled_rates *p, assay_significance found)
{
    assay_pool *record = ASSAY_ADD_FINDING(c->findings, assay_pool);
    const assay_change *first = p->sources.items->change;

    *record = (assay_pool){ record->base,
                            first->workload,
                            first->device.name,
                            first->device.backend,
                            .count = (int64_t)p->sources.count,
                            .change = found.change,
                            .low = found.low,
                            .high = found.high,
                            .verdict = found.verdict };
    ASSAY_EACH (rate, p->pool.rates)
        record->slower += rate->found.change < 0;
    if (found.verdict == ASSAY_CHANGE_SLOWER)
        raise_common_loss(c, p, record);
}

static void test_pool(assay_comparison *c, pooled_rates *p, assay_test_plan plan)
{
    assay_significance found;
    assay_failures links = { 0 };

    add_spread(&c->arena, &p->pool, &p->in_a);
    add_spread(&c->arena, &p->pool, &p->in_b);
    found = assay_test_pool(&p->pool, plan);
    for (size_t i = 0; i < p->sources.count; i++) {
        const assay_paired_rate *rate = &p->pool.rates.items[i];
        const rate_source *source = &p->sources.items[i];

        source->change->verdict = rate->found.verdict;
        source->change->change = rate->found.change;
        source->change->low = rate->found.low;
        source->change->high = rate->found.high;
        if (rate->stands_out && *source->result->peer)
            assay_failures_add(&c->arena, &links, source->result);
    }
    if (p->sources.count > 1)
        add_pool_record(c, p, found);
    for (size_t i = 0; i < p->sources.count; i++) {
        if (p->pool.rates.items[i].stands_out)
            raise_own_loss(c, &links, &p->sources.items[i], p->pool.rates.items[i].host);
    }
}

/* A noisy host says nothing of what its GPUs time, so the two kinds of case are kept apart. */
static void share_noise(assay_comparison *c)
{
    typedef ASSAY_LIST(assay_rate_pool *) pool_list;
    ASSAY_MAP(pool_list) models = { 0 };

    ASSAY_EACH_VALUE (p, c->pools) {
        const assay_device *device = p->sources.items->entry->device;
        pool_list *pools = ASSAY_MAP_ENSURE(&c->arena, models, device->name, device->backend,
                                            p->pool.bound_by_host ? "host" : "");

        ASSAY_APPEND(&c->arena, *pools, &p->pool);
    }
    ASSAY_EACH_VALUE (pools, models)
        assay_share_noise(pools->items, pools->count);
}

void assay_compare_test_rates(assay_comparison *c)
{
    assay_test_plan plan = { .threshold = c->threshold };

    ASSAY_EACH_VALUE (p, c->pools) {
        plan.rates += p->sources.count;
        plan.pools += p->sources.count > 1;
    }
    if (!(c->noise > 0))
        share_noise(c);
    ASSAY_EACH_VALUE (p, c->pools)
        test_pool(c, p, plan);
}
