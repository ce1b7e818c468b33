/* The rules on results and rounds that passed: throttling, thresholds, and a burn's coverage. */
#include "common/util.h"
#include "health/judge_node_links.h"
#include "health/retests.h"
#include "health/thresholds.h"
#include "results/describe.h"

#define MIN_ALIKE 3 /* devices that are slow in one workload confirm each other */
#define MIN_COVERAGE 0.5

typedef struct {
    assay_judgement *judgement;
    assay_arena arena;
    assay_retests retests;
    ASSAY_LIST(assay_visited_result) slow; /* that no later run has cleared */
    assay_tally slow_on;                   /* how many of those each hardware has */
    ASSAY_MAP(assay_tally) slow_in;        /* by workload, the hardware */
    ASSAY_MAP(assay_failures) slow_links;  /* by assay_failures_key */
    const assay_hardware_run *last_asked;  /* of is_throttle_cleared */
    bool last_cleared;
} checker;

/* A record of 1.0 may name a cause that its sensors do not have. */
static unsigned throttles_of(const assay_result *result)
{
    return (result->sensors.throttled_by & ASSAY_FAULTY_THROTTLES) |
           (result->cause_kind == ASSAY_CAUSE_HEAT ? ASSAY_THROTTLE_HEAT : 0) |
           (result->cause_kind == ASSAY_CAUSE_POWER_BRAKE ? ASSAY_THROTTLE_BRAKE : 0);
}

static bool ran_unthrottled(const assay_hardware_run *run)
{
    bool has_readings = false;
    unsigned throttles = 0;

    ASSAY_EACH_VALUE (round, run->burn_rounds) {
        has_readings |= round->sensors.readings > 0;
        throttles |= throttles_of(round);
    }
    ASSAY_EACH_VALUE (entry, run->entries) {
        has_readings |= entry->healths.count > 0;
        ASSAY_EACH_VALUE (result, entry->results) {
            has_readings |= result->sensors.readings > 0;
            throttles |= throttles_of(result);
        }
    }
    return has_readings && !throttles;
}

static bool is_throttle_cleared(checker *c, const assay_hardware_run *run)
{
    const assay_hardware *hardware = c->retests.hardware;

    if (c->last_asked == run)
        return c->last_cleared;
    c->last_asked = run;
    c->last_cleared = false;
    for (const assay_hardware_run *later = hardware->runs.items + hardware->runs.count - 1;
         later > run && !c->last_cleared; later--)
        c->last_cleared = ran_unthrottled(later) && assay_run_covers(later, run);
    return c->last_cleared;
}

static void raise_throttle(checker *c, assay_visited_result f, assay_rule_id rule, const char *by)
{
    const assay_sensors *sensors = &f.result->sensors;
    bool excused =
        rule == ASSAY_RULE_THERMAL_THROTTLE && assay_model_of_record(f.entry->device)->is_desktop;
    assay_string figures = { 0 };
    assay_alert *alert;

    if (sensors->clock_mhz > 0)
        assay_string_add(&figures, ", at %d MHz", sensors->clock_mhz);
    if (sensors->temperature_c > 0)
        assay_string_add(&figures, " %s %d C", figures.length ? "and" : "at",
                         sensors->temperature_c);
    alert = assay_raise(
        c->judgement,
        (assay_subject){ rule, f.entry, .time = f.result->time, .workload = f.result->workload,
                         .severity = excused ? ASSAY_SEVERITY_WARN : 0 },
        "throttled by %s in %s%s", by, f.result->workload->name, assay_string_finish(&figures));
    assay_alert_add_evidence(c->judgement, alert, "clock_mhz", sensors->clock_mhz);
    assay_alert_add_evidence(c->judgement, alert, "temperature_c", sensors->temperature_c);
    assay_alert_add_evidence(c->judgement, alert, "power_w", sensors->power_w);
}

static void survey(void *context, const assay_hardware_run *run, const assay_device_run *entry,
                   const assay_result *result)
{
    checker *c = context;
    assay_visited_result f = { run, entry, result };
    unsigned throttles = throttles_of(result);

    if (throttles && !is_throttle_cleared(c, run)) {
        if (throttles & ASSAY_THROTTLE_BRAKE)
            raise_throttle(c, f, ASSAY_RULE_POWER_BRAKE, "the power brake");
        if (throttles & ASSAY_THROTTLE_HEAT)
            raise_throttle(c, f, ASSAY_RULE_THERMAL_THROTTLE, "heat");
        if (throttles == ASSAY_THROTTLE_HARDWARE)
            raise_throttle(c, f, ASSAY_RULE_HARDWARE_SLOWDOWN, "a hardware slowdown");
    }
    if (!assay_result_is_slow(result) ||
        assay_is_retested(&c->retests, run, result, ASSAY_RETEST_WORK_FAST))
        return;
    ASSAY_APPEND(&c->arena, c->slow, f);
    /* A burn's result is its last round again. A slow host or peer says nothing of the card. */
    if (result->route)
        assay_failures_add(
            &c->arena, ASSAY_MAP_ENSURE(&c->arena, c->slow_links, assay_failures_key(entry->run)),
            result);
    else if ((result->base.kind == ASSAY_RECORD_ROUND || !entry->rounds.count) &&
             !assay_is_bound_by_host(result))
        assay_tally_add(&c->arena, &c->slow_on, entry->hardware);
    assay_tally_add(&c->arena, ASSAY_MAP_ENSURE(&c->arena, c->slow_in, result->workload->key),
                    entry->hardware);
}

/* With no sensors, nothing shows that the card, or its peer, was not shared or capped. */
static bool is_confirmed(const checker *c, assay_visited_result f)
{
    if (*f.result->peer &&
        (f.entry->run->head->ranks > 1 || !ASSAY_MAP_FIND(f.entry->run->devices, f.result->peer)))
        return false;
    if (f.result->cause_kind == ASSAY_CAUSE_NOT_FOUND && f.result->sensors.clock_mhz <= 0)
        return false;
    return f.result->confirmed || f.result->cause_kind == ASSAY_CAUSE_HARDWARE ||
           throttles_of(f.result) || assay_tally_count(&c->slow_on, f.entry->hardware) > 1 ||
           ASSAY_MAP_FIND(c->slow_in, f.result->workload->key)->count >= MIN_ALIKE;
}

static void describe_slow(checker *c, assay_subject subject, const assay_result *result)
{
    bool has_floor = result->threshold > 0 || isnan(result->expected);
    assay_alert *alert =
        assay_raise(c->judgement, subject, "%s is slow: %s %s, against %s %s%s%s",
                    result->workload->name, assay_describe_figure(result->median).text,
                    result->workload->unit, has_floor ? "a threshold of" : "an expected",
                    assay_describe_figure(has_floor ? result->threshold : result->expected).text,
                    *result->cause ? "; " : "", result->cause);

    assay_alert_add_evidence(c->judgement, alert, "median", result->median);
    assay_alert_add_evidence(c->judgement, alert, "floor", result->threshold);
}

static void raise_slow(checker *c, assay_visited_result f)
{
    const assay_result *result = f.result;
    bool strict = c->judgement->policy.strict || f.entry->run->is_strict;
    assay_subject subject = { ASSAY_RULE_SLOW_UNCONFIRMED, f.entry, .time = result->time,
                              .workload = result->workload };
    assay_subject ends[2];
    size_t count;

    if (assay_result_is_shared(result)) {
        subject.rule = ASSAY_RULE_SLOW_SHARED;
        subject.severity = strict ? ASSAY_SEVERITY_INCOMPLETE : 0;
    } else if (assay_may_be_capped(f.entry->device, result)) {
        subject.severity = strict ? ASSAY_SEVERITY_INCOMPLETE : 0;
    } else if (!assay_is_bound_by_host(result) &&
               !assay_is_capped_by_setting(f.entry->device, result) &&
               assay_threshold_is_measured(f.entry->device, result) && is_confirmed(c, f)) {
        subject.rule = ASSAY_RULE_SLOW;
    } else if (strict) {
        subject.severity = ASSAY_SEVERITY_FAIL;
    }
    subject.label = assay_internf("slow in %s", result->workload->name);
    if (!result->route) {
        describe_slow(c, subject, result);
        return;
    }
    count = assay_link_subjects(
        subject, result, ASSAY_MAP_FIND(c->slow_links, assay_failures_key(f.entry->run)), ends);
    for (size_t i = 0; i < count; i++)
        describe_slow(c, ends[i], result);
}

/* The latest burn that was to test all of the memory counts, unless a later one tested enough. */
static void judge_coverage(assay_judgement *j, const assay_hardware *hardware)
{
    for (size_t i = hardware->runs.count; i-- > 0;) {
        const assay_hardware_run *run = &hardware->runs.items[i];
        const assay_device *device = run->entries.items[0]->device;
        double bytes = assay_burned_bytes(run);
        double share =
            bytes * (device->shared_by > 1 ? device->shared_by : 1) / (double)device->memory_bytes;

        /* A GPU whose memory has no peak may be using the host's, of which a burn takes a tenth. */
        if (!(bytes > 0 && share > 0 && device->peaks.of[ASSAY_PEAK_MEMORY] > 0) ||
            !assay_is_gpu(device) || run->on->run->head->selection.replay)
            continue;
        if (share >= MIN_COVERAGE)
            return;
        if (run->on->run->head->selection.memory == ASSAY_SCOPE_ALL) {
            assay_alert_add_evidence(
                j,
                assay_raise(
                    j, (assay_subject){ ASSAY_RULE_BURN_COVERAGE, .device = run->entries.items[0] },
                    "the burn tested %s of %s (%.1f%%), as the rest was in use",
                    assay_text_bytes((uint64_t)(bytes < 0x1p63 ? bytes : 0)).text,
                    assay_text_bytes((uint64_t)device->memory_bytes).text, 100 * share),
                "coverage", share);
            return;
        }
    }
}

void assay_judge_speed_and_throttling(assay_judgement *j)
{
    checker c = { .judgement = j };

    ASSAY_EACH_VALUE (hardware, j->timeline.hardware) {
        c.retests = (assay_retests){ &j->timeline, .hardware = hardware };
        assay_hardware_visit(hardware, survey, &c);
        assay_arena_free(&c.retests.arena);
        judge_coverage(j, hardware);
    }
    ASSAY_EACH (f, c.slow)
        raise_slow(&c, *f);
    assay_arena_free(&c.arena);
}
