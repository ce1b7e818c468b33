/* The rules on what a GPU's driver reports: Xid events, error counters, and remapped rows. */
#include <inttypes.h>
#include <math.h>

#include "common/util.h"
#include "health/device_faults.h"
#include "health/node_readings.h"
#include "health/xid.h"

#define MAX_PCIE_REPLAYS_A_MINUTE 8
#define MAX_NVLINK_ERRORS_A_SECOND 100
#define LOG_CLOCK_SLACK_S 60 /* the log's clock is not kept in step with the time of day */

/* All that one run learned of one GPU, through any back end and rank. */
typedef struct {
    const assay_hardware_run *run;
    const char *time;
    bool is_read;  /* there is a `health` record */
    bool is_whole; /* which has the end of the run */
    assay_counters counts, growth;
    int64_t max_round_replays; /* in one phase of a burn */
    assay_gpu_events events;
    bool has_memory_event, has_fatal_xid;
    /* The Xids from before the run that its first reading found in the log, and no earlier run. */
    ASSAY_LIST(const assay_log_event *) logged;
    const assay_log_event *logged_memory_event; /* the latest of those that tells of one */
    const char *since; /* of a check: the time of the counts from which its `growth` is taken */
} reading;

typedef struct {
    assay_judgement *judgement;
    assay_arena arena;
    const assay_hardware *hardware;
    ASSAY_LIST(reading) readings; /* one for each of the GPU's runs */
    assay_tally seen;             /* the IDs of the events in the log */
} checker;

static void add_events(checker *c, reading *r, const assay_gpu_events *events)
{
    r->events.conditions |= events->conditions;
    ASSAY_EACH_VALUE (number, events->xids) {
        ASSAY_APPEND(&c->arena, r->events.xids, number);
        r->has_memory_event |= assay_xid_of(number).rule == ASSAY_RULE_UNCORRECTED_ECC;
        r->has_fatal_xid |= assay_xid_of(number).rule == ASSAY_RULE_XID_FATAL;
    }
}

/* A burst must not be lost in a long burn's average, nor with a `health` record that never came. */
static void add_rounds(reading *r)
{
    int64_t replays = 0;

    ASSAY_EACH_VALUE (round, r->run->burn_rounds) {
        replays += (int64_t)assay_count_or_zero(round->sensors.pcie_replays);
        if (round->sensors.pcie_replays > r->max_round_replays)
            r->max_round_replays = round->sensors.pcie_replays;
    }
    if (replays > r->growth.of[ASSAY_PCIE_REPLAYS])
        r->growth.of[ASSAY_PCIE_REPLAYS] = replays;
}

static bool has_xid(const reading *r, int64_t code)
{
    ASSAY_EACH_VALUE (number, r->events.xids) {
        if (number == code)
            return true;
    }
    return false;
}

/* Whether the monitor of an earlier run saw this very event happen. */
static bool was_watched(const checker *c, const assay_log_event *event)
{
    double at_s = assay_time_seconds(event->time);

    ASSAY_EACH (r, c->readings) {
        if (has_xid(r, event->code) &&
            at_s >= assay_time_seconds(r->run->on->run->started) - LOG_CLOCK_SLACK_S &&
            at_s <= assay_time_seconds(r->time) + LOG_CLOCK_SLACK_S)
            return true;
    }
    return false;
}

/* What only a run's second reading has in its log arose during that run. */
static void add_logged_events(checker *c, reading *r, const assay_node *node)
{
    const assay_node *first = r->run->on->nodes.items[0];
    bool is_during = node != first && !assay_node_unread(first, ASSAY_SOURCE_KERNEL_LOG);

    ASSAY_EACH (event, node->events) {
        assay_rule_id rule = assay_logged_xid(event).rule;
        int64_t code = event->code;

        if (event->kind != ASSAY_EVENT_XID || rule == ASSAY_RULE_XID_BENIGN ||
            !assay_equal(event->pci, r->run->entries.items[0]->device->pci) ||
            assay_tally_add(&c->arena, &c->seen, assay_event_id(node, event)) > 1)
            continue;
        if (is_during && !has_xid(r, code))
            add_events(c, r, &(assay_gpu_events){ .xids = { .items = &code, .count = 1 } });
        if (is_during || was_watched(c, event))
            continue;
        ASSAY_APPEND(&c->arena, r->logged, event);
        if (rule == ASSAY_RULE_UNCORRECTED_ECC &&
            (!r->logged_memory_event || event->sequence > r->logged_memory_event->sequence))
            r->logged_memory_event = event;
    }
}

/* Whether links may have been trained between two runs. */
static bool is_restarted(const assay_host_run *before, const assay_host_run *now)
{
    return before->nodes.count && now->nodes.count &&
           (!assay_equal(before->nodes.items[0]->boot, now->nodes.items[0]->boot) ||
            assay_host_is_starting(before->nodes.items[before->nodes.count - 1]));
}

/*
 * A check sees no growth itself. Counts that a reset has cleared since then only hide some. After a
 * restart of the host they hold the errors of training the links, as at a first check.
 */
static void add_growth_since_last(const checker *c, reading *r)
{
    for (size_t i = c->readings.count; i-- > 0 && !r->since;) {
        const reading *last = &c->readings.items[i];

        if (!last->is_read || !assay_run_follows(r->run->on, last->run->on))
            continue;
        if (is_restarted(last->run->on, r->run->on))
            return;
        r->since = last->time;
        for (size_t k = 0; k < ASSAY_COUNTERS; k++) {
            if (k != ASSAY_UNCORRECTED_ECC && last->counts.of[k] >= 0)
                r->growth.of[k] = r->counts.of[k] - last->counts.of[k];
        }
    }
}

static reading read_run(checker *c, const assay_hardware_run *run)
{
    const assay_db_run *records = run->on->run;
    reading r = { run, .time = records->started, .counts = ASSAY_BLANK(assay_health).counts };

    ASSAY_EACH_VALUE (entry, run->entries) {
        ASSAY_EACH_VALUE (health, entry->healths) {
            r.time = *health->time ? health->time : r.time;
            r.is_read = true;
            r.is_whole |= !health->partial;
            for (size_t i = 0; i < ASSAY_COUNTERS; i++) {
                r.counts.of[i] =
                    health->counts.of[i] > r.counts.of[i] ? health->counts.of[i] : r.counts.of[i];
                r.growth.of[i] =
                    health->growth.of[i] > r.growth.of[i] ? health->growth.of[i] : r.growth.of[i];
            }
            add_events(c, &r, &health->events);
        }
    }
    for (size_t i = 0; records->end && i < records->end->problems.count; i++) {
        const assay_problem *problem = &records->end->problem_details.items[i];

        if (!assay_equal(problem->hardware, run->entries.items[0]->hardware))
            continue;
        add_events(c, &r, &problem->events);
        /* A fault that no field explains is still a fault. */
        if (!problem->events.xids.count && !problem->events.conditions &&
            assay_rule_named(problem->code) == ASSAY_RULE_COUNT)
            r.events.conditions |= ASSAY_CONDITION_OTHER;
    }
    add_rounds(&r);
    ASSAY_EACH_VALUE (node, run->on->nodes)
        add_logged_events(c, &r, node);
    if (records->is_check)
        add_growth_since_last(c, &r);
    r.has_memory_event |= r.growth.of[ASSAY_UNCORRECTED_ECC] > 0 ||
                          r.events.conditions & ASSAY_CONDITION_UNCORRECTED_ECC;
    r.has_fatal_xid |= (r.events.conditions & ASSAY_CONDITION_OTHER) != 0;
    return r;
}

/* Only NVIDIA's cards and AMD's are monitored. */
static bool is_amd(const reading *r)
{
    return !assay_is_nvidia(r->run->entries.items[0]->device);
}

static bool has_memory_error(const reading *r)
{
    return r->has_memory_event || r->logged_memory_event || r->counts.of[ASSAY_UNCORRECTED_ECC] > 0;
}

/* Whether the run loaded the link that the counter is of. Either end may write a pair's result. */
static bool loads_link(const assay_hardware_run *run, assay_counter counter)
{
    ASSAY_EACH_VALUE (entry, run->on->devices) {
        bool is_own = assay_equal(entry->hardware, run->entries.items[0]->hardware);

        ASSAY_EACH_VALUE (result, entry->results) {
            if (result->status == ASSAY_STATUS_PASSED &&
                (counter == ASSAY_PCIE_REPLAYS
                     ? is_own && assay_equal(result->workload->benchmark, "bus")
                     : *result->peer || assay_result_is_cooperative(result)))
                return true;
        }
    }
    return false;
}

/* A burn, however long, leaves the links idle, and so says nothing of their errors under load. */
static bool retests_link(const reading *later, const reading *fault, assay_counter counter)
{
    return (counter != ASSAY_PCIE_REPLAYS && counter != ASSAY_NVLINK_ERRORS) ||
           !loads_link(fault->run, counter) || loads_link(later->run, counter);
}

/* `counter` must not have grown either, unless it is ASSAY_COUNTERS. */
static bool is_cleared(const checker *c, const reading *fault, const reading *after,
                       assay_counter counter)
{
    for (const reading *r = c->readings.items + c->readings.count - 1; r > after; r--) {
        if ((r->is_whole || !fault->is_read) &&
            (counter < ASSAY_COUNTERS ? r->growth.of[counter] <= 0
                                      : !has_memory_error(r) && !r->has_fatal_xid) &&
            assay_run_covers(r->run, fault->run) &&
            (!fault->run->on->run->is_check || assay_is_clean_load(r->run)) &&
            retests_link(r, fault, counter))
            return true;
    }
    return false;
}

static assay_subject subject_of(assay_rule_id rule, const reading *r)
{
    return (assay_subject){ rule, r->run->entries.items[0], .time = r->time };
}

/*
 * The driver keeps its count until a reset, so later runs read one event again. Runs that overlap
 * both see it happen, and a count may lag behind its Xid.
 */
static bool is_new_occasion(const reading *r, const reading *previous, const reading *last_error)
{
    int64_t count = r->counts.of[ASSAY_UNCORRECTED_ECC];

    if (!last_error)
        return true;
    if (r->has_memory_event)
        return strcmp(r->run->on->run->started, last_error->time) >= 0;
    if (r->logged_memory_event)
        return assay_time_seconds(r->logged_memory_event->time) >
               assay_time_seconds(last_error->time) + LOG_CLOCK_SLACK_S;
    if (previous != last_error)
        return true;
    return last_error->counts.of[ASSAY_UNCORRECTED_ECC] > 0 &&
           count != last_error->counts.of[ASSAY_UNCORRECTED_ECC];
}

static const char *describe_memory_error(const reading *r)
{
    ASSAY_EACH_VALUE (number, r->events.xids) {
        if (assay_xid_of(number).rule == ASSAY_RULE_UNCORRECTED_ECC)
            return assay_internf("Xid %" PRId64 " (%s)", number, assay_xid_of(number).meaning);
    }
    if (r->logged_memory_event && !r->has_memory_event)
        return assay_internf("Xid %" PRId64 " (%s) in the kernel's log",
                             r->logged_memory_event->code,
                             assay_logged_xid(r->logged_memory_event).meaning);
    if (r->has_memory_event)
        return "an uncorrected ECC error during the run";
    return assay_internf("%" PRId64 " uncorrected ECC error%s since the last reset",
                         r->counts.of[ASSAY_UNCORRECTED_ECC],
                         r->counts.of[ASSAY_UNCORRECTED_ECC] > 1 ? "s" : "");
}

/* A run may be the retest of an error that is older than it, and that the driver no longer counts.
 */
static bool retests_itself(const reading *r)
{
    return !r->has_memory_event && !r->has_fatal_xid && r->counts.of[ASSAY_UNCORRECTED_ECC] <= 0 &&
           r->is_whole && assay_is_clean_load(r->run);
}

static void judge_memory_errors(checker *c)
{
    const reading *previous = NULL, *last_error = NULL, *occasion = NULL, *before = NULL;
    assay_subject subject;
    assay_alert *alert;

    ASSAY_EACH (r, c->readings) {
        /* A check beside a run reads that run's error, or the count from before it. */
        if (last_error && r->run->on->run->is_check && strcmp(r->time, last_error->time) < 0)
            continue;
        if (has_memory_error(r) && is_new_occasion(r, previous, last_error)) {
            before = occasion;
            occasion = r;
        }
        last_error = has_memory_error(r) ? r : last_error;
        previous = has_memory_error(r) || r->counts.of[ASSAY_UNCORRECTED_ECC] == 0 ? r : previous;
    }
    if (!occasion)
        return;
    subject = subject_of(ASSAY_RULE_UNCORRECTED_ECC, occasion);
    if (occasion->logged_memory_event && !occasion->has_memory_event) {
        subject.time = occasion->logged_memory_event->time;
        subject.label = assay_internf("Xid %" PRId64, occasion->logged_memory_event->code);
    }
    if (before) {
        subject.action = "replace";
        alert = assay_raise(c->judgement, subject, "%s on %.10s, after another on %.10s",
                            describe_memory_error(occasion), subject.time, before->time);
    } else if (is_cleared(c, occasion, last_error, ASSAY_COUNTERS) ||
               (occasion == last_error && retests_itself(occasion))) {
        subject.severity = ASSAY_SEVERITY_WARN;
        subject.action = "retest";
        alert = assay_raise(c->judgement, subject, "%s on %.10s; a later run was clean",
                            describe_memory_error(occasion), subject.time);
    } else {
        alert = assay_raise(c->judgement, subject, "%s", describe_memory_error(occasion));
    }
    assay_alert_add_evidence(c->judgement, alert, "uncorrected_ecc",
                             (double)last_error->counts.of[ASSAY_UNCORRECTED_ECC]);
}

static void raise_xid(checker *c, const reading *r, assay_xid xid, const char *what, int64_t number)
{
    assay_subject subject = subject_of(xid.rule, r);
    bool cleared = is_cleared(c, r, r, ASSAY_COUNTERS);

    if (xid.rule == ASSAY_RULE_UNCORRECTED_ECC || (cleared && xid.rule == ASSAY_RULE_XID_BENIGN))
        return;
    subject.label = number >= 0 ? assay_internf("Xid %" PRId64, number) : "driver fault";
    subject.action = cleared ? "retest" : xid.action;
    subject.severity = cleared ? ASSAY_SEVERITY_WARN : 0;
    assay_alert_add_evidence(c->judgement,
                             cleared
                                 ? assay_raise(c->judgement, subject,
                                               "%s on %.10s; a later run was clean", what, r->time)
                                 : assay_raise(c->judgement, subject, "%s", what),
                             "xid", (double)number);
}

static void judge_xids(checker *c, const reading *r)
{
    ASSAY_EACH_VALUE (number, r->events.xids)
        raise_xid(c, r, assay_xid_of(number),
                  assay_internf("Xid %" PRId64 " (%s)", number, assay_xid_of(number).meaning),
                  number);
    if (r->events.conditions & ASSAY_CONDITION_OTHER)
        raise_xid(c, r, (assay_xid){ .rule = ASSAY_RULE_XID_FATAL },
                  "the driver reported a fault; see the run's health record", -1);
}

static void raise_logged_xid(checker *c, const reading *r, const assay_log_event *event,
                             bool cleared)
{
    assay_xid xid = assay_logged_xid(event);
    assay_subject subject = subject_of(xid.rule, r);

    subject.time = event->time;
    subject.label = assay_internf("Xid %" PRId64, event->code);
    subject.action = cleared ? "retest" : xid.action;
    subject.severity = cleared ? ASSAY_SEVERITY_WARN : 0;
    assay_alert_add_evidence(c->judgement,
                             assay_raise(c->judgement, subject,
                                         "Xid %" PRId64 " (%s) in the kernel's log, on %.10s%s",
                                         event->code, xid.meaning, event->time,
                                         cleared ? "; a later run was clean" : ""),
                             "xid", (double)event->code);
}

/*
 * The Xid that asks for a recovery action follows the one that says why, and would hide it. Only a
 * check tells of those that programs raise, and only while they are in the log.
 */
static void judge_logged_xids(checker *c, const reading *r)
{
    const assay_host_run *on = r->run->on;
    bool tells_of_all = on->run->is_check && r == c->readings.items + c->readings.count - 1;

    ASSAY_EACH_VALUE (event, r->logged) {
        if (assay_logged_xid(event).rule == ASSAY_RULE_XID_FATAL &&
            (event->code != ASSAY_XID_RECOVERY_ACTION || r->logged.count == 1))
            raise_logged_xid(c, r, event,
                             assay_gpu_is_retested(c->hardware, on, on->nodes.items[0]));
    }
    for (size_t i = 0; tells_of_all && i < on->nodes.count; i++) {
        ASSAY_EACH (event, on->nodes.items[i]->events) {
            bool cleared = false;

            if (event->kind != ASSAY_EVENT_XID ||
                assay_logged_xid(event).rule != ASSAY_RULE_XID_BENIGN ||
                !assay_equal(event->pci, r->run->entries.items[0]->device->pci))
                continue;
            ASSAY_EACH (run, c->hardware->runs)
                cleared |=
                    assay_is_clean_load(run) && strcmp(run->on->run->started, event->time) > 0;
            if (!cleared)
                raise_logged_xid(c, r, event, false);
        }
    }
}

/*
 * A first check can only hold a count against the time since the host started. Links make errors as
 * they are trained, so that only warns.
 */
static void judge_counters(checker *c, const reading *r)
{
    const assay_host_run *on = r->run->on;
    bool is_first_check = on->run->is_check && !r->since && on->nodes.count;
    double seconds = is_first_check
                         ? on->nodes.items[0]->uptime_seconds
                         : assay_time_seconds(r->time) -
                               assay_time_seconds(r->since ? r->since : on->run->started);
    const char *when = is_first_check ? "since the host started"
                       : r->since     ? assay_internf("since %s", r->since)
                                      : "during the run";
    const struct {
        assay_counter counter;
        assay_rule_id rule;
        const char *key, *name;
        double max;
    } counters[] = {
        { ASSAY_CORRECTED_ECC, ASSAY_RULE_CORRECTED_ECC, "corrected_ecc", "corrected ECC errors",
          HUGE_VAL },
        { ASSAY_REMAPPED_ROWS, ASSAY_RULE_CORRECTED_ECC, "remapped_rows",
          is_amd(r) ? "retired pages" : "remapped rows", HUGE_VAL },
        { ASSAY_PCIE_REPLAYS, ASSAY_RULE_PCIE_REPLAYS, "pcie_replays", "PCIe replays",
          MAX_PCIE_REPLAYS_A_MINUTE *
              (r->max_round_replays > MAX_PCIE_REPLAYS_A_MINUTE ? 1 : fmax(seconds / 60, 1)) },
        { ASSAY_NVLINK_ERRORS, ASSAY_RULE_NVLINK_ERRORS, "nvlink_errors",
          is_amd(r) ? "xGMI errors" : "NVLink errors",
          MAX_NVLINK_ERRORS_A_SECOND * fmax(seconds, 1) },
    };

    for (size_t i = 0; i < ASSAY_COUNT_OF(counters); i++) {
        double growth = (double)(is_first_check ? r->counts : r->growth).of[counters[i].counter];
        assay_subject subject = subject_of(counters[i].rule, r);

        if (growth <= 0 || is_cleared(c, r, r, counters[i].counter) ||
            (is_first_check && (growth <= counters[i].max || isnan(seconds))))
            continue;
        /* The thresholds are NVIDIA's, and say nothing of another vendor's links. */
        subject.severity =
            growth > counters[i].max && !is_amd(r) && !is_first_check ? ASSAY_SEVERITY_FAIL : 0;
        /* A check's warning is news only until the counters are read again. */
        if (on->run->is_check && !subject.severity && r < c->readings.items + c->readings.count - 1)
            continue;
        subject.variant = counters[i].key;
        assay_alert_add_evidence(c->judgement,
                                 assay_raise(c->judgement, subject, "%s grew by %.0f %s",
                                             counters[i].name, growth, when),
                                 counters[i].key, growth);
    }
}

/* These are states, so any later reading replaces one. */
static void judge_conditions(checker *c, const reading *r)
{
    static const struct {
        unsigned condition;
        assay_rule_id rule;
        const char *action;
    } conditions[] = {
        { ASSAY_CONDITION_REMAP_FAILED, ASSAY_RULE_REMAP_FAILED, NULL },
        { ASSAY_CONDITION_LOST, ASSAY_RULE_NEEDS_RESET, "reboot" },
        { ASSAY_CONDITION_NEEDS_RESET, ASSAY_RULE_NEEDS_RESET, NULL },
        { ASSAY_CONDITION_REMAP_PENDING, ASSAY_RULE_NEEDS_RESET, NULL },
    };

    for (const reading *later = c->readings.items + c->readings.count - 1; later > r; later--) {
        if ((later->is_read || !r->is_read) && assay_run_follows(later->run->on, r->run->on))
            return;
    }
    for (size_t i = 0; i < ASSAY_COUNT_OF(conditions); i++) {
        assay_subject subject = subject_of(conditions[i].rule, r);

        subject.action = conditions[i].action;
        if (r->events.conditions & conditions[i].condition)
            assay_raise(c->judgement, subject, "%s",
                        assay_gpu_condition_text(conditions[i].condition, is_amd(r)));
    }
}

void assay_judge_gpu_health(assay_judgement *j)
{
    ASSAY_EACH_VALUE (hardware, j->timeline.hardware) {
        checker c = { .judgement = j, .hardware = hardware };

        ASSAY_EACH (run, hardware->runs)
            ASSAY_APPEND(&c.arena, c.readings, read_run(&c, run));
        judge_memory_errors(&c);
        ASSAY_EACH (r, c.readings) {
            judge_xids(&c, r);
            judge_logged_xids(&c, r);
            judge_counters(&c, r);
            if (r->events.conditions)
                judge_conditions(&c, r);
        }
        assay_arena_free(&c.arena);
    }
}
