/* The rules on whole runs: their problems, whether they ended, and whether their clock is right. */
#include <errno.h>
#include <math.h>
#include <signal.h>
#include <time.h>

#include "common/util.h"
#include "health/attribution.h"
#include "health/judge.h"

/* A result may take this long, so a run that has been silent for less may still be going. */
#define MAX_SILENCE_S 600

static size_t count_working_gpus(const assay_host_run *part)
{
    assay_arena arena = { 0 };
    assay_tally working = { 0 };

    ASSAY_EACH_VALUE (entry, part->devices) {
        if (assay_is_gpu(entry->device) && (entry->passed || part->run->is_check))
            assay_tally_add(&arena, &working, entry->hardware);
    }
    assay_arena_free(&arena);
    return working.count;
}

static bool has_covered_all(const assay_timeline *timeline, const assay_host_run *part)
{
    ASSAY_EACH_VALUE (entry, part->devices) {
        const assay_hardware *hardware = ASSAY_MAP_FIND(timeline->hardware, entry->hardware);
        const assay_hardware_run *run = hardware->runs.items + hardware->runs.count - 1, *own = run;
        bool covered = hardware->presence != ASSAY_HARDWARE_PRESENT;

        while (own > hardware->runs.items && own->on->run != part->run)
            own--;
        for (; run > own && !covered; run--)
            covered = run->on->run->end && assay_run_covers(run, own);
        if (!covered)
            return false;
    }
    return true;
}

/* One `check --quick` writes several runs, of which none is a second opinion on another. */
static bool is_load_of_check(const assay_run *later, const assay_run *run)
{
    return later->check == ASSAY_CHECK_QUICK && run->check && later->pid == run->pid &&
           later->boot_id == run->boot_id;
}

/*
 * A later run that ended clears what went wrong on its host, and raises the alert itself if that is
 * still wrong. It must be a burn of the same loads to clear a burn's, and have GPUs to clear a GPU
 * driver's.
 */
static bool is_cleared(const assay_timeline *timeline, const assay_host_run *part,
                       assay_rule_id rule)
{
    bool of_gpus = rule == ASSAY_RULE_DRIVER_ERROR || rule == ASSAY_RULE_DEVICE_MISSING;
    size_t needed = part->gpus.count + (rule == ASSAY_RULE_DEVICE_MISSING);

    /* Each check says anew how many devices it expects, and the log knows of any that are lost. */
    if (rule == ASSAY_RULE_DEVICE_MISSING && part->run->head->check)
        needed = part->gpus.count;
    if (rule == ASSAY_RULE_HOST_DIED && part->devices.count)
        return has_covered_all(timeline, part);
    for (size_t i = part->host->runs.count; part->host->runs.items[--i] != part;) {
        const assay_host_run *later = part->host->runs.items[i];
        /* Any check counts the GPUs, but only its load shows that their driver works. */
        bool is_read_again = (later->run->head->check == ASSAY_CHECK_QUICK
                                  ? of_gpus
                                  : later->run->is_check && rule == ASSAY_RULE_DEVICE_MISSING) &&
                             !*later->run->head->stage.accept && assay_run_follows(later, part);

        if (!later->run->end || is_load_of_check(later->run->head, part->run->head) ||
            !(is_read_again || assay_run_may_clear(later, part)) ||
            (!of_gpus && assay_db_run_is_burn(part->run) &&
             !(assay_db_run_is_burn(later->run) &&
               assay_burn_repeats_loads(later->run->head, part->run->head))))
            continue;
        if (of_gpus ? count_working_gpus(later) >= assay_max(needed, 1) ||
                          (rule == ASSAY_RULE_DRIVER_ERROR && later->all_gpus &&
                           !later->run->end->problems.count)
                    : later->gpus.count >= needed || later->all_gpus)
            return true;
    }
    return false;
}

/* Something of no one host stands as long as it does for any. */
static bool stands(const assay_timeline *timeline, const assay_db_run *run, const char *host,
                   assay_rule_id rule)
{
    const assay_host_run *part = ASSAY_MAP_FIND(timeline->host_runs, run->id, host);

    if (part)
        return !is_cleared(timeline, part, rule);
    ASSAY_EACH_VALUE (entry, run->devices) {
        if (!is_cleared(timeline, ASSAY_MAP_FIND(timeline->host_runs, run->id, entry->device->host),
                        rule))
            return true;
    }
    part = ASSAY_MAP_FIND(timeline->host_runs, run->id, run->head->host);
    return !run->devices.count && (!part || !is_cleared(timeline, part, rule));
}

static bool has_hardware(const assay_timeline *timeline, const assay_db_run *run, const char *name)
{
    const assay_hardware *hardware = ASSAY_MAP_FIND(timeline->hardware, name);

    for (size_t i = 0; hardware && i < hardware->runs.count; i++) {
        if (hardware->runs.items[i].on->run == run)
            return true;
    }
    return false;
}

static void judge_problem(assay_judgement *j, const assay_db_run *run, assay_problem problem)
{
    assay_subject subject = { assay_rule_named(problem.code), .run = run, .host = problem.host,
                              .time = run->end->ended, .variant = problem.text };
    bool asked =
        j->policy.strict || run->is_strict || assay_db_run_is_burn(run) || run->head->check;

    /* The rules on GPUs and on speed have their own evidence of these. */
    if (subject.rule == ASSAY_RULE_SLOW || has_hardware(&j->timeline, run, problem.hardware))
        return;
    if (subject.rule == ASSAY_RULE_COUNT)
        subject.rule = ASSAY_RULE_DRIVER_ERROR;
    if (subject.rule == ASSAY_RULE_UNMONITORED && asked)
        subject.severity = ASSAY_SEVERITY_INCOMPLETE;
    if (!*problem.host && run->head->nodes <= 1 && *run->head->host)
        subject.host = run->head->host;
    if (!*subject.host && run->head->nodes > 1 &&
        assay_rules[subject.rule].severity == ASSAY_SEVERITY_FAIL)
        subject.rule = ASSAY_RULE_JOB_FAILED;
    if (stands(&j->timeline, run, subject.host, subject.rule))
        assay_raise(j, subject, "%s%s%s", problem.hardware, *problem.hardware ? ": " : "",
                    *problem.text ? problem.text : "a problem");
}

static const char *last_time(const assay_db_run *run)
{
    const char *last = run->started;

    ASSAY_EACH_VALUE (record, run->body) {
        const char *time = assay_as_result(record)  ? assay_as_result(record)->time
                           : assay_as_round(record) ? assay_as_round(record)->time
                                                    : "";

        last = strcmp(time, last) > 0 ? time : last;
    }
    return last;
}

/* What is known of the kernel under which a run was written. */
typedef enum {
    BOOT_UNKNOWN,
    BOOT_ENDED,  /* the host has been started again */
    BOOT_LASTED, /* it outlasted the run's process */
} boot_fate;

/* A boot ID ends with a PID namespace, which differs between the containers of one kernel. */
static boot_fate compare_boots(const char *own, const char *later)
{
    if (!*own || !*later)
        return BOOT_UNKNOWN;
    return strncmp(own, later, strcspn(own, "/") + 1) == 0 ? BOOT_LASTED : BOOT_ENDED;
}

/*
 * The present boot tells, and so does that of any later run that the same host wrote. One that
 * began beside this run, as a check does, shows nothing of how this one ended.
 */
static boot_fate fate_of_boot(const assay_timeline *timeline, const assay_db_run *run)
{
    const assay_run *head = run->head;
    const assay_host_run *part = ASSAY_MAP_FIND(timeline->host_runs, run->id, head->host);
    boot_fate fate = compare_boots(head->boot_id, assay_boot_id());
    const char *last = last_time(run);

    if (fate == BOOT_ENDED && !assay_is_same_host(head->host, assay_host_name()))
        fate = BOOT_UNKNOWN;
    for (size_t i = part ? part->host->runs.count : 0; i && part->host->runs.items[--i] != part;) {
        const assay_db_run *later = part->host->runs.items[i]->run;

        if (assay_is_same_host(later->head->host, head->host) && strcmp(later->started, last) >= 0)
            fate = (boot_fate)assay_max(fate, compare_boots(head->boot_id, later->head->boot_id));
    }
    return fate;
}

/* A process that a launcher has killed and left behind is a zombie until init collects it. */
static bool is_alive(pid_t pid)
{
    char state[32];

    if (assay_read_field(assay_internf("/proc/%d/status", pid), "State", state, sizeof state))
        return *state != 'Z';
    return kill(pid, 0) == 0 || errno == EPERM;
}

/* On the run's own host its process tells. Elsewhere, only how long it has been silent does. */
static bool may_be_running(const assay_db_run *run, boot_fate boot)
{
    if (run->head->pid <= 0 || boot == BOOT_ENDED)
        return false;
    if (*run->head->boot_id && assay_equal(run->head->boot_id, assay_boot_id()))
        return is_alive(run->head->pid);
    return fabs((double)time(NULL) - assay_time_seconds(last_time(run))) < MAX_SILENCE_S;
}

static bool was_signalled(const assay_db_run *run)
{
    ASSAY_EACH_VALUE (record, run->body) {
        if (record->kind == ASSAY_RECORD_INTERRUPT ||
            (assay_as_burn(record) && assay_as_burn(record)->status == ASSAY_STATUS_INTERRUPTED))
            return true;
    }
    return run->end && run->end->exit_status > 128;
}

/*
 * Returns how far a host got: the most results and rounds of any of its devices. A burn leaves out
 * a device that has failed, so a host that has only such shows nothing, and gives SIZE_MAX.
 */
static size_t progress_of(const assay_host_run *part)
{
    size_t progress = 0;
    bool resting = assay_db_run_is_burn(part->run) && part->run->head->nodes > 1;

    ASSAY_EACH_VALUE (entry, part->devices) {
        size_t measured = entry->measured;

        /* Models differ in their types, so those phases say nothing of how far a host got. */
        ASSAY_EACH_VALUE (round, entry->rounds)
            measured -= assay_burn_is_other_type(round->case_name);
        progress = assay_max(progress, measured);
        resting &= entry->passed < entry->measured || assay_is_stand_in(entry->device->id);
    }
    return resting ? SIZE_MAX : progress;
}

/*
 * Ranks go in step, so a healthy host is at most one result behind another, and the few that are
 * further behind have died. `lived` is a host that is known not to have, or empty.
 */
static bool raise_dead_hosts(assay_judgement *j, const assay_db_run *run, const char *lived)
{
    assay_arena arena = { 0 };
    ASSAY_MAP(const assay_host_run *) parts = { 0 };
    ASSAY_LIST(const assay_host_run *) dead = { 0 };
    size_t furthest = 0;
    bool known;

    ASSAY_EACH_VALUE (entry, run->devices)
        *ASSAY_MAP_ENSURE(&arena, parts, entry->device->host) =
            ASSAY_MAP_FIND(j->timeline.host_runs, run->id, entry->device->host);
    ASSAY_EACH_VALUE (part, parts) {
        if (progress_of(*part) != SIZE_MAX)
            furthest = assay_max(furthest, progress_of(*part));
    }
    ASSAY_EACH_VALUE (part, parts) {
        bool alone = parts.count == 1 && run->head->nodes <= 1;

        if (!(*lived && assay_is_same_host((*part)->host->name, lived)) &&
            (alone || (furthest && progress_of(*part) < furthest - 1)))
            ASSAY_APPEND(&arena, dead, *part);
    }
    known = dead.count && (parts.count == 1 || 2 * dead.count <= parts.count);
    ASSAY_EACH_VALUE (part, dead) {
        if (known && !is_cleared(&j->timeline, part, ASSAY_RULE_HOST_DIED))
            assay_raise(j,
                        (assay_subject){ ASSAY_RULE_HOST_DIED, .run = run, .host = part->host->name,
                                         .time = last_time(run) },
                        "its records stop half-way through %s %s, at %s",
                        assay_db_run_is_burn(run) ? "the burn" : "run", run->id, last_time(run));
    }
    assay_arena_free(&arena);
    return known;
}

/* Returns why a run that has no end and no signal is incomplete; NULL if a host's death is why. */
static const char *explain_silence(assay_judgement *j, const assay_db_run *run)
{
    boot_fate boot = fate_of_boot(&j->timeline, run);

    if (may_be_running(run, boot))
        return "may still be going";
    /* Release 1.0 recorded no process and no signal. Only in a fleet does a host stand out. */
    if (run->head->pid <= 0 && j->timeline.hosts.count == 1)
        return "has no end, and does not show whether a signal stopped it";
    if (run->has_head && raise_dead_hosts(j, run, boot == BOOT_LASTED ? run->head->host : ""))
        return NULL;
    if (boot == BOOT_LASTED && run->head->nodes <= 1)
        return "was killed while its host stayed up";
    return "has no end, and does not show which host stopped it";
}

/* Returns "" for a job of several hosts. */
static const char *only_host(const assay_db_run *run)
{
    return run->head->nodes > 1 ? "" : run->head->host;
}

static void judge_ending(assay_judgement *j, const assay_db_run *run)
{
    const char *host = only_host(run);
    const char *why = was_signalled(run) ? "was interrupted"
                      : run->end         ? NULL
                                         : explain_silence(j, run);

    if (why && stands(&j->timeline, run, host, ASSAY_RULE_INTERRUPTED))
        assay_raise(j, (assay_subject){ ASSAY_RULE_INTERRUPTED, .run = run, .host = host },
                    "run %s %s, so results may be missing", run->id, why);
}

/* Whether the run has anything for which some release, under some policy, gave exit status 1. */
static bool has_evidence(const assay_db_run *run)
{
    ASSAY_EACH_VALUE (record, run->body) {
        const assay_result *result = assay_as_result(record);
        const assay_round *round = assay_as_round(record);
        const assay_health *health = assay_as_health(record);

        if (record->kind == ASSAY_RECORD_ALERT || (health && health->faults.count) ||
            (round && assay_status_is_failure(round->status)) ||
            (result && (assay_status_is_failure(result->status) || assay_result_is_slow(result))))
            return true;
    }
    return run->end->problems.count > 0;
}

/* A passive check is asked for no result, unless it is only a stage of a test that is. */
static bool is_whole_reading(const assay_db_run *run)
{
    return run->is_check && !*run->head->stage.accept;
}

/* In a job of several hosts, another's rank may have written this one's results. */
static bool has_measured_nothing(const assay_host *host)
{
    ASSAY_EACH_VALUE (part, host->runs) {
        if (part->run->head->nodes > 1 || part->devices.count < part->run->devices.count)
            return false;
        ASSAY_EACH_VALUE (entry, part->devices) {
            if (entry->passed || is_whole_reading(part->run))
                return false;
        }
    }
    return true;
}

/* What the other hosts passed says nothing of one that passed nothing, and has no alert for it. */
static void judge_idle_hosts(assay_judgement *j)
{
    assay_tally alerted = { 0 };

    ASSAY_EACH_VALUE (alert, j->alerts) {
        if (assay_alert_severity(alert) != ASSAY_SEVERITY_WARN)
            assay_tally_add(&j->arena, &alerted, alert->host);
    }
    ASSAY_EACH_VALUE (host, j->timeline.hosts) {
        if (*host->name && !assay_tally_count(&alerted, host->name) && has_measured_nothing(host))
            assay_raise(j,
                        (assay_subject){ ASSAY_RULE_NOTHING_MEASURED, .host = host->name,
                                         .run = host->runs.items[host->runs.count - 1]->run },
                        "nothing passed on this host");
    }
}

void assay_judge_runs(assay_judgement *j)
{
    const assay_db_run *latest = NULL;
    size_t outcomes = 0;

    ASSAY_EACH_VALUE (run, j->timeline.runs) {
        latest = run;
        for (size_t i = 0; run->end && i < run->end->problems.count; i++)
            judge_problem(j, run, assay_db_problem(run, i));
        judge_ending(j, run);
        if (run->end && run->end->exit_status == ASSAY_EXIT_FAULT && !has_evidence(run))
            assay_raise(
                j, (assay_subject){ ASSAY_RULE_EVIDENCE_LOST, .run = run, .host = only_host(run) },
                "run %s ended with exit status 1, and no record says why", run->id);
    }
    ASSAY_EACH_VALUE (part, j->timeline.host_runs) {
        if (part->clock_ahead)
            assay_raise(j,
                        (assay_subject){ ASSAY_RULE_CLOCK_SKEW, .run = part->run,
                                         .host = part->host->name },
                        "the host's clock seems wrong: run %s is stamped %s, and clears no alert",
                        part->run->id, part->run->started);
    }
    ASSAY_EACH_VALUE (hardware, j->timeline.hardware) {
        ASSAY_EACH (run, hardware->runs)
            outcomes += run->passed + run->failed + is_whole_reading(run->on->run);
    }
    /* One stage need not measure anything, as long as another does. */
    if (latest && j->policy.is_excerpt && (latest->is_check || *latest->head->stage.accept))
        return;
    if (outcomes)
        judge_idle_hosts(j);
    if (latest && !outcomes &&
        (assay_judgement_severity(j) == ASSAY_SEVERITY_WARN || !assay_judgement_severity(j)))
        assay_raise(j,
                    (assay_subject){ ASSAY_RULE_NOTHING_MEASURED, .run = latest,
                                     .host = only_host(latest) },
                    latest->is_check ? "no GPU was found" : "nothing was measured");
}
