#include "health/judge.h"

#include <math.h>
#include <stdarg.h>
#include <strings.h>

#include "common/util.h"
#include "health/judge_node_links.h"
#include "results/describe.h"

#define MAX_HOSTS_NAMED 4 /* in a headline */

static bool is_named(const char *word, const assay_alert *alert, const assay_device *device)
{
    const char *id = strchr(alert->device, ':');

    return assay_equal(word, "*") || !strcasecmp(word, alert->device) ||
           (id && !strcasecmp(word, id + 1) && !assay_equal(id, ":cpu")) ||
           (*alert->host && assay_is_same_host(word, alert->host)) ||
           (device && assay_equal(word, device->serial));
}

/* Evidence without a date cannot be shown to be old enough. */
static void apply_waivers(const assay_judgement *j, assay_alert *alert, const assay_device *device)
{
    ASSAY_EACH (waiver, j->policy.waivers) {
        if (assay_equal(waiver->code, alert->code) && is_named(waiver->device, alert, device) &&
            *alert->time && strncmp(alert->time, waiver->until, strlen(waiver->until)) <= 0)
            alert->waiver = (assay_alert_waiver){ waiver->until, waiver->reason };
    }
}

/* Returns where the alert is kept or, if another stands for it, a copy that is not. */
static assay_alert *merge(assay_judgement *j, assay_alert alert, const char *hardware,
                          const char *variant)
{
    assay_alert *kept = ASSAY_MAP_ENSURE(&j->arena, j->alerts, alert.code, alert.host, hardware,
                                         alert.peer, alert.waiver.until, variant);
    int64_t count = (kept->code ? kept->count : 0) + (alert.count > 0 ? alert.count : 1);
    bool stays = kept->code && (assay_alert_severity(kept) != assay_alert_severity(&alert)
                                    ? assay_alert_severity(kept) < assay_alert_severity(&alert)
                                    : strcmp(kept->time, alert.time) >= 0);

    if (!stays)
        *kept = alert;
    kept->count = count;
    return stays ? assay_arena_copy(&j->arena, &alert, sizeof alert) : kept;
}

/* One run can have a UUID on several hosts, if it is not a true one. */
static bool has_left(const assay_hardware *hardware, const char *host)
{
    ASSAY_EACH_VALUE (entry, hardware->runs.items[hardware->runs.count - 1].entries) {
        if (assay_equal(entry->device->host, host))
            return false;
    }
    return true;
}

/* A back end counts only the cards that it is shown, so the node's own number is the better. */
static int32_t number_of(const assay_hardware *hardware, const assay_device *device)
{
    for (size_t i = hardware ? hardware->runs.count : 0; i-- > 0;) {
        const assay_host_run *on = hardware->runs.items[i].on;
        const assay_gpu_state *gpu = on->nodes.count && assay_equal(on->host->name, device->host)
                                         ? assay_node_gpu(on->nodes.items[0], device)
                                         : NULL;

        if (gpu && gpu->index >= 0)
            return gpu->index;
    }
    return assay_is_gpu(device) ? device->index : -1;
}

/* An alert follows its GPU to the host that has it now. */
static void place_on_device(const assay_judgement *j, assay_alert *alert,
                            const assay_device_run *entry)
{
    const assay_hardware *hardware = ASSAY_MAP_FIND(j->timeline.hardware, entry->hardware);
    const assay_device *now = entry->device;

    if (hardware && has_left(hardware, now->host))
        now = hardware->latest->device;
    alert->device = now->id;
    alert->host = now->host;
    alert->gpu = number_of(hardware, now);
    if (now != entry->device)
        alert->text = assay_internf("%s (it was then in %s)", alert->text, entry->device->host);
    if (hardware && hardware->presence == ASSAY_HARDWARE_REPLACED) {
        alert->severity = ASSAY_SEVERITY_WARN;
        alert->text = assay_internf("%s; the GPU has since been replaced", alert->text);
    }
}

assay_alert *assay_raise(assay_judgement *j, assay_subject subject, const char *format, ...)
{
    const assay_rule *rule = &assay_rules[subject.rule];
    const assay_db_run *run = subject.device ? subject.device->run : subject.run;
    assay_alert alert = ASSAY_BLANK(assay_alert);
    assay_string text = { 0 };
    assay_alert *merged;
    va_list args;

    va_start(args, format);
    text.text = assay_vformat(format, args);
    va_end(args);
    alert.text = assay_string_finish(&text);
    alert.code = rule->code;
    alert.severity = subject.severity ? subject.severity : rule->severity;
    alert.action = subject.action ? subject.action : rule->action;
    alert.measured_in = run ? run->id : "";
    alert.time = subject.time && *subject.time ? subject.time
                 : run                         ? run->started
                                               : assay_time_now();
    alert.host = assay_intern(subject.host);
    alert.peer = assay_intern(subject.peer);
    alert.workload = subject.workload ? subject.workload : alert.workload;
    alert.label = assay_intern(subject.label);
    subject.variant = assay_intern(subject.variant);
    if (subject.device)
        place_on_device(j, &alert, subject.device);
    apply_waivers(j, &alert, subject.device ? subject.device->device : NULL);
    merged = merge(j, alert, subject.device ? subject.device->hardware : "", subject.variant);
    if (j->cites)
        ASSAY_APPEND(&j->arena, j->citations,
                     (assay_citation){ assay_arena_copy(&j->arena, &alert, sizeof alert),
                                       subject.device, run, subject.variant });
    return merged;
}

void assay_alert_add_evidence(assay_judgement *j, assay_alert *alert, const char *name,
                              double value)
{
    if (value >= 0 && value < 0x1p53 && value == floor(value))
        assay_values_set(&j->arena, &alert->evidence, assay_integer_value(name, (int64_t)value));
    else if (value >= 0)
        assay_values_set(&j->arena, &alert->evidence, assay_real_value(name, value));
}

static bool has_wrong_result(const assay_db_run *run)
{
    ASSAY_EACH_VALUE (entry, run->devices) {
        ASSAY_EACH_VALUE (result, entry->results) {
            if (result->status == ASSAY_STATUS_WRONG)
                return true;
        }
        ASSAY_EACH_VALUE (round, entry->rounds) {
            if (round->status == ASSAY_STATUS_WRONG)
                return true;
        }
    }
    return false;
}

static bool is_last_stage(const assay_db_run *run)
{
    return *run->head->stage.accept && run->head->stage.number == run->head->stage.count;
}

/* Whether a later check, or a later acceptance test, has given its own verdict in place of this. */
static bool is_judged_again(const assay_timeline *timeline, const assay_db_run *run,
                            const assay_alert *stored)
{
    const assay_host_run *part = ASSAY_MAP_FIND(timeline->host_runs, run->id, run->head->host);

    for (size_t i = part ? part->host->runs.count : 0; i && part->host->runs.items[--i] != part;) {
        const assay_host_run *later = part->host->runs.items[i];
        const assay_run *head = later->run->head;

        if (later->run->end && assay_run_follows(later, part) &&
            (is_last_stage(run) ? is_last_stage(later->run)
                                : head->check && !*head->stage.accept) &&
            (head->selection.devices == ASSAY_SCOPE_ALL ||
             (*stored->device ? ASSAY_MAP_FIND(later->run->devices, stored->device) != NULL
                              : run->head->selection.devices != ASSAY_SCOPE_ALL)))
            return true;
    }
    return false;
}

/* Whether the rules have raised that alert again, or have the earlier run that it rests on. */
static bool has_basis(const assay_judgement *j, const assay_alert *stored)
{
    if (stored->basis == ASSAY_BASIS_REQUIREMENT)
        return j->policy.has_requirements;
    ASSAY_EACH_VALUE (alert, j->alerts) {
        if (assay_equal(alert->code, stored->code) && assay_equal(alert->text, stored->text) &&
            assay_equal(alert->device, stored->device) && assay_equal(alert->host, stored->host))
            return true;
    }
    ASSAY_EACH_VALUE (run, j->timeline.runs) {
        if (assay_equal(run->id, stored->measured_in))
            return true;
    }
    return false;
}

/* Today's rules replace a run's stored alerts, but for those whose evidence they cannot see. */
static bool must_adopt(const assay_judgement *j, const assay_db_run *run, const assay_alert *stored)
{
    assay_rule_id rule = assay_rule_named(stored->code);

    if (stored->basis && !run->head->analysis)
        return !is_judged_again(&j->timeline, run, stored) && !has_basis(j, stored);
    if (*run->head->stage.accept && rule != ASSAY_RULE_COUNT)
        return false; /* the last stage repeats the alerts of the others */
    return run->head->analysis || rule == ASSAY_RULE_COUNT || rule == ASSAY_RULE_UNREADABLE_FILE ||
           (rule == ASSAY_RULE_WRONG_ANSWER && !has_wrong_result(run));
}

static void adopt(assay_judgement *j, const assay_db_run *run, const assay_alert *stored)
{
    assay_alert alert = *stored;

    if (!run->head->analysis)
        alert.waiver = ASSAY_BLANK(assay_alert).waiver;
    apply_waivers(j, &alert, NULL);
    merge(j, alert, alert.device, alert.text);
}

/* Release 1.0 marked a finding as a fault, and gave it no code. */
static void adopt_old_finding(assay_judgement *j, const assay_db_run *run,
                              const assay_record *record)
{
    const assay_notice *notice = assay_as_notice(record);
    const assay_change *change = assay_as_change(record);
    const assay_screened *screened = assay_as_screened(record);
    const assay_tracked *tracked = assay_as_tracked(record);
    assay_subject subject = { ASSAY_RULE_OLD_FINDING, .run = run };
    const char *text = NULL;

    if (notice && notice->fault) {
        subject.host = notice->host;
        text = notice->text;
    } else if (change && change->fault) {
        subject.host = change->device.host;
        text = assay_internf("%s on %s: %s", change->workload->name, change->device.id,
                             assay_enum_word(assay_change_words, change->verdict));
    } else if (screened && screened->fault) {
        subject.host = screened->device.host;
        text = assay_internf("%s: %s", screened->device.id, screened->cause);
    } else if (tracked && tracked->verdict == ASSAY_TREND_FAILING) {
        subject.host = tracked->device.host;
        text = assay_internf("%s is failing", tracked->device.id);
    }
    subject.variant = text;
    if (text)
        assay_raise(j, subject, "%s", text);
}

static void adopt_stored(assay_judgement *j, const assay_db_run *run)
{
    size_t stored = 0;

    ASSAY_EACH_VALUE (record, run->body) {
        stored += record->kind == ASSAY_RECORD_ALERT;
        if (record->kind == ASSAY_RECORD_ALERT && must_adopt(j, run, assay_as_alert(record)))
            adopt(j, run, assay_as_alert(record));
    }
    if (!run->head->analysis || stored)
        return;
    ASSAY_EACH_VALUE (record, run->body)
        adopt_old_finding(j, run, record);
    if (!run->end || run->end->exit_status > ASSAY_EXIT_FAULT)
        assay_raise(j, (assay_subject){ ASSAY_RULE_NOT_JUDGED, .run = run },
                    "the stored findings are cut short, or judged nothing");
}

static void judge_files(assay_judgement *j, const assay_scan_log *log)
{
    ASSAY_EACH_VALUE (text, log->unreadable)
        assay_raise(j, (assay_subject){ ASSAY_RULE_UNREADABLE_FILE, .variant = text }, "%s", text);
    ASSAY_EACH_VALUE (name, log->damaged)
        assay_raise(j, (assay_subject){ ASSAY_RULE_ALTERED_RECORD, .variant = name },
                    "%s has damaged lines, which are left out", name);
}

void assay_judge(assay_judgement *j, const assay_db *const *dbs, size_t count)
{
    assay_timeline_build(&j->arena, &j->timeline, dbs, count);
    assay_judge_results(j);
    assay_judge_speed_and_throttling(j);
    assay_judge_gpu_health(j);
    assay_judge_gpu_state(j);
    assay_judge_host_state(j);
    assay_judge_ports(j);
    assay_judge_rails(j);
    assay_judge_pcie(j);
    assay_judge_node_links(j);
    assay_judge_configuration(j);
    for (size_t i = 0; i < count; i++) {
        judge_files(j, &dbs[i]->log);
        ASSAY_EACH_VALUE (run, dbs[i]->runs)
            adopt_stored(j, run);
    }
    assay_judge_runs(j);
    if (!j->policy.is_excerpt)
        assay_judge_stages(j);
    assay_judgement_sort(j);
}

static int worst_first(const void *left, const void *right)
{
    const assay_alert *a = *(assay_alert *const *)left, *b = *(assay_alert *const *)right;
    int order = assay_alert_is_waived(a) - assay_alert_is_waived(b);

    order = order ? order : (int)assay_alert_severity(a) - (int)assay_alert_severity(b);
    order = order ? order : strverscmp(a->host, b->host);
    order = order ? order : (int)assay_rule_named(a->code) - (int)assay_rule_named(b->code);
    order = order ? order : strverscmp(a->device, b->device);
    order = order ? order : strverscmp(a->peer, b->peer);
    return order ? order : strcmp(a->text, b->text);
}

void assay_judgement_sort(assay_judgement *j)
{
    ASSAY_SORT(j->alerts, worst_first);
}

assay_severity assay_judgement_severity(const assay_judgement *j)
{
    assay_severity worst = 0;

    ASSAY_EACH_VALUE (alert, j->alerts) {
        if (!assay_alert_is_waived(alert) && (!worst || assay_alert_severity(alert) < worst))
            worst = assay_alert_severity(alert);
    }
    return worst;
}

int assay_exit_status(const assay_judgement *j, bool output_failed)
{
    assay_severity worst = assay_judgement_severity(j);

    if (worst == ASSAY_SEVERITY_FAIL)
        return ASSAY_EXIT_FAULT;
    if (worst == ASSAY_SEVERITY_ERROR || output_failed)
        return ASSAY_EXIT_SELF;
    return worst == ASSAY_SEVERITY_INCOMPLETE ? ASSAY_EXIT_NOTHING : ASSAY_EXIT_OK;
}

int assay_exit_status_of_rule(assay_rule_id rule)
{
    assay_judgement j = { 0 };
    int status;

    assay_raise(&j, (assay_subject){ .rule = rule }, "%s", assay_rules[rule].evidence);
    status = assay_exit_status(&j, false);
    assay_arena_free(&j.arena);
    return status;
}

const char *assay_verdict_word(const assay_judgement *j)
{
    static const char *const words[] = { "Passed", "Failed", "Error", "Incomplete", "Passed" };

    return words[assay_judgement_severity(j)];
}

assay_alert_groups assay_judgement_groups(assay_arena *arena, const assay_judgement *j)
{
    assay_alert_groups groups = { 0 };

    ASSAY_EACH_VALUE (alert, j->alerts) {
        assay_alert_group *group = ASSAY_MAP_ENSURE(
            arena, groups, alert->code, assay_severity_words[assay_alert_severity(alert)],
            alert->host, alert->waiver.until, *alert->device ? "" : alert->text);

        ASSAY_APPEND(arena, *group, alert);
    }
    return groups;
}

const char *assay_verdict_headline(const assay_judgement *j)
{
    assay_arena arena = { 0 };
    assay_alert_groups groups = assay_judgement_groups(&arena, j);
    assay_string text = { 0 };
    assay_tally failed = { 0 };
    size_t warnings = 0, waived = 0;

    assay_string_add(&text, "%s", assay_verdict_word(j));
    ASSAY_EACH_VALUE (group, groups) {
        const assay_alert *alert = group->items[0];

        if (assay_alert_is_waived(alert))
            waived++;
        else if (alert->severity == ASSAY_SEVERITY_WARN)
            warnings++;
        else if (alert->severity == ASSAY_SEVERITY_FAIL && *alert->host &&
                 assay_tally_add(&arena, &failed, alert->host) == 1 &&
                 failed.count <= MAX_HOSTS_NAMED)
            assay_string_add(&text, "%s%s", failed.count > 1 ? ", " : ": ", alert->host);
    }
    if (failed.count > MAX_HOSTS_NAMED)
        assay_string_add(&text, " and %zu more", failed.count - MAX_HOSTS_NAMED);
    if (warnings)
        assay_string_add(&text, ", with %zu warning%s", warnings, assay_plural(warnings));
    if (waived)
        assay_string_add(&text, "%s %zu alert%s waived", warnings ? " and" : ", with", waived,
                         assay_plural(waived));
    assay_arena_free(&arena);
    return assay_string_finish(&text);
}
