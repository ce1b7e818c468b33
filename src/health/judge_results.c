/* The rules on results that failed: wrong answers, errors and time-outs, and whose fault each is.
 */
#include <inttypes.h>

#include "common/util.h"
#include "health/attribution.h"
#include "health/judge.h"
#include "health/rail_survey.h"
#include "health/retests.h"
#include "results/describe.h"

#define MIN_COMMON 3 /* devices with the same wrong bits, for that to be software */

typedef struct {
    assay_judgement *judgement;
    assay_arena arena;
    ASSAY_MAP(assay_failures) failures; /* by assay_failures_key */
    ASSAY_MAP(assay_tally) wrong_alike; /* by model, workload and bits: the hardware */
    ASSAY_MAP(assay_tally) measured;    /* by model and workload, of those that went wrong */
    assay_retests retests;
} checker;

/* Returns the first wrong value in the device's rounds of that case, or else a blank one. */
static assay_find first_find(const assay_device_run *entry, const assay_workload *workload)
{
    for (size_t i = 0; entry && i < entry->rounds.count; i++) {
        const assay_round *round = entry->rounds.items[i];

        if (round->finds.count && assay_equal(round->case_name, workload->case_name)) {
            assay_find find = round->finds.items[0];

            find.case_name = round->case_name;
            find.round = round->round;
            find.elapsed_seconds = round->elapsed_seconds;
            return find;
        }
    }
    return ASSAY_BLANK(assay_find);
}

/* Whether a burn found wrong values of that case on any other unit than the first find's. */
static bool has_other_unit(const assay_device_run *entry, const assay_find *first)
{
    ASSAY_EACH_VALUE (round, entry->rounds) {
        ASSAY_EACH (find, round->finds) {
            if (find->unit != first->unit && assay_equal(round->case_name, first->case_name))
                return true;
        }
    }
    return false;
}

/* Returns a text that is the same for the same wrong bits; NULL if the record does not say which.
 */
static const char *wrong_bits(const assay_device_run *entry, const assay_result *result)
{
    const assay_check_summary *check = &result->detail->check;
    assay_find find;

    if (result->status != ASSAY_STATUS_WRONG || *result->peer || *result->culprit)
        return NULL;
    /* A burn's count of wrong values grows with the work that fitted into the phase. */
    find = first_find(entry, result->workload);
    if (find.seed >= 0 && find.got != find.expected && !has_other_unit(entry, &find))
        return assay_internf("%s %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64, find.operation,
                             find.seed, find.index, find.got, find.expected);
    if (check->wrong <= 0 || check->first_wrong < 0)
        return NULL;
    return assay_internf("%" PRId64 " %" PRId64 " %a", check->wrong, check->first_wrong,
                         check->error);
}

static void survey_failure(void *context, const assay_hardware_run *run,
                           const assay_device_run *entry, const assay_result *result)
{
    checker *c = context;
    const char *model = entry->device->name, *bits;

    if (!assay_status_is_failure(result->status))
        return;
    assay_failures_add(&c->arena,
                       ASSAY_MAP_ENSURE(&c->arena, c->failures, assay_failures_key(run->on->run)),
                       result);
    bits = wrong_bits(entry, result);
    if (!bits)
        return;
    assay_tally_add(&c->arena,
                    ASSAY_MAP_ENSURE(&c->arena, c->wrong_alike, model, result->workload->key, bits),
                    entry->hardware);
    ASSAY_MAP_ENSURE(&c->arena, c->measured, model, result->workload->key);
}

static void survey_measured(void *context, const assay_hardware_run *run,
                            const assay_device_run *entry, const assay_result *result)
{
    checker *c = context;
    assay_tally *measured = ASSAY_MAP_FIND(c->measured, entry->device->name, result->workload->key);

    (void)run;
    if (measured && (result->status == ASSAY_STATUS_PASSED || result->status == ASSAY_STATUS_WRONG))
        assay_tally_add(&c->arena, measured, entry->hardware);
}

/* Returns how many devices gave these wrong bits if that is most of the model, and else 0. */
static size_t count_common(const checker *c, const assay_device_run *entry,
                           const assay_result *result)
{
    const char *model = entry->device->name, *work = result->workload->key,
               *bits = wrong_bits(entry, result);
    size_t alike = bits ? ASSAY_MAP_FIND(c->wrong_alike, model, work, bits)->count : 0;

    return alike >= MIN_COMMON && 2 * alike > ASSAY_MAP_FIND(c->measured, model, work)->count
               ? alike
               : 0;
}

/* A wrong total of a problem that ranks share is one rank's arithmetic; the rest only move data. */
assay_rule_id assay_rule_for_result(const assay_result *result)
{
    if (result->status == ASSAY_STATUS_WRONG)
        return *result->peer || (assay_result_is_cooperative(result) && !result->workload->total)
                   ? ASSAY_RULE_WRONG_MESSAGE
                   : ASSAY_RULE_WRONG_ANSWER;
    switch (result->blame) {
    case ASSAY_BLAME_OTHER_USER:
        return ASSAY_RULE_DEVICE_BUSY;
    case ASSAY_BLAME_ASSAY:
        return ASSAY_RULE_ASSAY_ERROR;
    case ASSAY_BLAME_DEADLINE:
        return ASSAY_RULE_DEADLINE;
    default:
        return ASSAY_RULE_DEVICE_ERROR;
    }
}

static void add_find(assay_judgement *j, assay_alert *alert, const assay_find *find)
{
    assay_alert_add_evidence(j, alert, "unit", (double)find->unit);
    assay_alert_add_evidence(j, alert, "warp", (double)find->warp);
    assay_alert_add_evidence(j, alert, "lane", (double)find->lane);
    if (*find->operation)
        assay_values_set(&j->arena, &alert->evidence,
                         assay_text_value("operation", find->operation));
    if (find->got != find->expected)
        assay_alert_add_evidence(j, alert, "bits", (double)(find->got ^ find->expected));
    assay_alert_add_evidence(j, alert, "seed", (double)find->seed);
    assay_alert_add_evidence(j, alert, "temperature_c", find->temperature_c);
}

static void raise_failure(checker *c, assay_subject subject, const assay_result *result,
                          const char *remark)
{
    const char *status = assay_enum_word(assay_status_words, result->status);
    assay_find find =
        first_find(result->status == ASSAY_STATUS_WRONG ? subject.device : NULL, result->workload);
    const char *where = subject.peer ? assay_internf(" with %s", subject.peer) : "";
    assay_alert *alert;

    if (find.seed >= 0 && find.unit >= 0 && assay_burn_load_of(find.case_name) == ASSAY_LOAD_UNITS)
        where = assay_internf(" on %s, in %s", assay_describe_unit(&find, result->device),
                              find.operation);
    if (assay_rules[subject.rule].severity == ASSAY_SEVERITY_FAIL)
        subject.label = assay_internf("%s in %s%s", assay_rule_label(subject.rule),
                                      result->workload->name, subject.peer ? "" : where);
    if (subject.device && find.seed >= 0)
        remark = assay_internf("%s; the first was found %s; to repeat that work: %s", remark,
                               assay_describe_find(&find, result->device),
                               assay_describe_replay(subject.device->run->head, result->device));
    subject.time = result->time;
    subject.workload = result->workload;
    alert = assay_raise(c->judgement, subject, "%s%s: %s%s", result->workload->name, where,
                        *result->reason ? result->reason
                        : *status       ? status
                                        : "no status",
                        remark);
    assay_alert_add_evidence(c->judgement, alert, "wrong", (double)result->detail->check.wrong);
    if (find.seed >= 0)
        add_find(c->judgement, alert, &find);
}

/* A device that the run has no record of is still known by its ID's host. */
static assay_subject subject_named(assay_rule_id rule, const assay_db_run *run, const char *id)
{
    const assay_device_run *entry = ASSAY_MAP_FIND(run->devices, id);

    if (entry && !assay_is_stand_in(id))
        return (assay_subject){ rule, .device = entry };
    return (assay_subject){ rule, .run = run,
                            .host = entry ? entry->device->host
                                          : assay_internf("%.*s", (int)strcspn(id, "/"), id) };
}

static void blame(checker *c, assay_rule_id rule, const assay_device_run *entry,
                  const assay_result *result)
{
    const assay_db_run *run = entry->run;
    assay_attribution found =
        assay_attribute(ASSAY_MAP_FIND(c->failures, assay_failures_key(run)), result);
    bool one_host = true;

    ASSAY_EACH_VALUE (other, run->devices) {
        if (found.devices[0] || !(one_host = assay_equal(other->device->host, entry->device->host)))
            break;
    }
    if (!found.devices[0] && (one_host || assay_rules[rule].severity != ASSAY_SEVERITY_FAIL))
        raise_failure(
            c, (assay_subject){ rule, .run = run, .host = one_host ? entry->device->host : "" },
            result, "");
    else if (!found.devices[0])
        raise_failure(c, (assay_subject){ ASSAY_RULE_JOB_FAILED, .run = run }, result,
                      "; run fewer hosts to find the one at fault");
    for (size_t i = 0; i < ASSAY_COUNT_OF(found.devices) && found.devices[i]; i++) {
        assay_subject subject = subject_named(rule, run, found.devices[i]);

        /* That a rank has no device is a problem of the run, which has its own alert. */
        if (assay_is_stand_in(found.devices[i]) && result->status != ASSAY_STATUS_WRONG &&
            run->end && run->end->problems.count)
            continue;
        if (*result->peer)
            subject.peer =
                assay_equal(found.devices[i], result->peer) ? result->device : result->peer;
        raise_failure(c, subject, result, "");
    }
}

static void judge_result(void *context, const assay_hardware_run *run,
                         const assay_device_run *entry, const assay_result *result)
{
    checker *c = context;
    assay_subject subject = { .device = entry, .time = result->time, .workload = result->workload };
    assay_rule_id rule = assay_rule_for_result(result);
    size_t common;

    if (result->altered) {
        subject.rule = ASSAY_RULE_ALTERED_RECORD;
        assay_raise(c->judgement, subject,
                    "%s: its median did not follow from its samples, and "
                    "is recomputed",
                    result->workload->name);
    }
    if (assay_result_lacks_rate(result)) {
        subject.rule = ASSAY_RULE_EVIDENCE_LOST;
        assay_raise(c->judgement, subject, "%s: its record says that it passed, but has no rate",
                    result->workload->name);
    }
    if (!assay_status_is_failure(result->status) ||
        (assay_result_is_rail_pair(result) &&
         assay_rail_trial_of(result).outcome != ASSAY_TRIAL_VOID))
        return;
    common = count_common(c, entry, result);
    if (common)
        rule = ASSAY_RULE_COMMON_WRONG_ANSWER;
    if (rule != ASSAY_RULE_WRONG_ANSWER &&
        assay_is_retested(&c->retests, run, result,
                          assay_rules[rule].severity == ASSAY_SEVERITY_FAIL || common
                              ? ASSAY_RETEST_WORK_PASSED
                              : ASSAY_RETEST_CASE_RAN))
        return;
    if (common)
        raise_failure(
            c, (assay_subject){ rule, .run = entry->run, .variant = result->workload->key }, result,
            assay_internf("; %zu of the model %s gave the same bits, so software is at fault",
                          common, entry->device->name));
    else
        blame(c, rule, entry, result);
}

/* A burn's result says more than its wrong round, and speaks for it. */
static void judge_unless_repeated(void *context, const assay_hardware_run *run,
                                  const assay_device_run *entry, const assay_result *result)
{
    if (result->base.kind == ASSAY_RECORD_ROUND && assay_status_is_failure(result->status)) {
        ASSAY_EACH_VALUE (last, entry->results) {
            if (last->status == result->status && last->workload->name == result->workload->name)
                return;
        }
    }
    judge_result(context, run, entry, result);
}

/* A burn may have lost its rounds and results, and kept its outcome. */
static void judge_burn_outcome(assay_judgement *j, const assay_hardware_run *run)
{
    ASSAY_EACH_VALUE (entry, run->entries) {
        ASSAY_EACH_VALUE (burn, entry->burns) {
            if (!run->failed && (burn->status == ASSAY_STATUS_WRONG || burn->wrong > 0))
                assay_raise(j,
                            (assay_subject){ ASSAY_RULE_WRONG_ANSWER, entry, .time = burn->time },
                            "burn: %s", *burn->reason ? burn->reason : "wrong values");
        }
    }
}

/* A digest is of the same work in every round, so one of two that differ is wrong. */
static void judge_digests(assay_judgement *j, const assay_device_run *entry)
{
    const char *first = "";

    ASSAY_EACH_VALUE (round, entry->rounds) {
        if (round->status != ASSAY_STATUS_PASSED || !*round->digest)
            continue;
        if (*first && !assay_equal(first, round->digest)) {
            assay_raise(j, (assay_subject){ ASSAY_RULE_WRONG_ANSWER, entry, .time = round->time },
                        "burn/%s: the same work gave the digest %s, and in round %" PRId64 " %s",
                        round->case_name, first, round->round, round->digest);
            return;
        }
        first = round->digest;
    }
}

void assay_judge_results(assay_judgement *j)
{
    checker c = { .judgement = j };

    ASSAY_EACH_VALUE (hardware, j->timeline.hardware)
        assay_hardware_visit(hardware, survey_failure, &c);
    for (size_t i = 0; c.measured.count && i < j->timeline.hardware.count; i++)
        assay_hardware_visit(j->timeline.hardware.items[i], survey_measured, &c);
    ASSAY_EACH_VALUE (hardware, j->timeline.hardware) {
        c.retests = (assay_retests){ &j->timeline, .hardware = hardware };
        assay_hardware_visit(hardware, judge_unless_repeated, &c);
        assay_arena_free(&c.retests.arena);
        ASSAY_EACH (run, hardware->runs) {
            judge_burn_outcome(j, run);
            for (size_t i = 0; !run->failed && i < run->entries.count; i++)
                judge_digests(j, run->entries.items[i]);
        }
    }
    assay_arena_free(&c.arena);
}
