/*
 * The one judge. It turns the evidence in records into alerts, by the table of rules, and those
 * into a verdict and an exit status. Every command asks it, live or from files.
 */
#pragma once

#include "health/rules.h"
#include "health/timeline.h"

/* A line of --waive: it clears the alerts of one code whose evidence is of that date or earlier. */
typedef struct {
    const char *device; /* "*", a device's ID, UUID or serial number, or a host's name */
    const char *code;
    const char *until; /* 2026-01-31, in UTC */
    const char *reason;
} assay_waiver;

/* What the user asks beyond the rules. A run that was strict stays so, whatever this says. */
typedef struct {
    bool strict;
    bool uniform; /* the requirement of one driver, VBIOS and power limit for each model */
    ASSAY_LIST(assay_waiver) waivers;
    bool is_excerpt;       /* runs are left out on purpose, so a stage may be missing */
    bool has_requirements; /* of its own, which replace those that a stored run was held to */
} assay_policy;

/* One piece of evidence for an alert, which merging would hide behind the others. */
typedef struct {
    const assay_alert *alert;
    const assay_device_run *device; /* may be NULL */
    const assay_db_run *run;        /* may be NULL */
    const char *variant;
} assay_citation;

/* A judgement starts zeroed, but for its policy. Free it by freeing its arena. */
typedef struct {
    assay_policy policy;
    assay_arena arena;
    assay_timeline timeline;
    ASSAY_MAP(assay_alert) alerts; /* one for each code on each device; waived ones too */
    bool cites;                    /* the caller sets it to have `citations` */
    ASSAY_LIST(assay_citation) citations;
} assay_judgement;

/*
 * Applies every rule that needs only the records, to all runs of the databases, which must outlast
 * the judgement. Of an analysis's findings, it takes the stored alerts as they are.
 */
void assay_judge(assay_judgement *judgement, const assay_db *const *dbs, size_t count);

/* What an alert is about. All but the rule may be left out. */
typedef struct {
    assay_rule_id rule;
    const assay_device_run *device; /* gives the run, the host and the time too */
    const assay_db_run *run;
    const char *host, *time;
    const char *peer; /* of a link, the device at its other end */
    const assay_workload *workload;
    assay_severity severity; /* in place of the rule's */
    const char *action;      /* in place of the rule's */
    const char *variant;     /* alerts that differ in this are not merged */
    const char *label;       /* in place of the rule's */
} assay_subject;

/*
 * Raises an alert, and returns it for assay_alert_add_evidence. Alerts of one code on one device or
 * host are merged: the worst, and of those the latest, stands for all. One on a GPU that has been
 * replaced only warns.
 */
assay_alert *assay_raise(assay_judgement *judgement, assay_subject subject, const char *format, ...)
    ASSAY_PRINTF(3, 4);

/* Adds a figure to an alert's evidence, unless it is unknown: negative, or NaN. */
void assay_alert_add_evidence(assay_judgement *judgement, assay_alert *alert, const char *name,
                              double value);

/* Puts the alerts in order: the worst first, and then by host. Call it after the last raise. */
void assay_judgement_sort(assay_judgement *judgement);

static inline bool assay_alert_is_waived(const assay_alert *alert)
{
    return *alert->waiver.until;
}

/* Returns an alert's severity. One that only a later release knows counts as `incomplete`. */
static inline assay_severity assay_alert_severity(const assay_alert *alert)
{
    return alert->severity >= ASSAY_SEVERITY_FAIL && alert->severity <= ASSAY_SEVERITY_WARN
               ? alert->severity
               : ASSAY_SEVERITY_INCOMPLETE;
}

/* Returns the worst severity among the alerts that are not waived; 0 if there is none. */
assay_severity assay_judgement_severity(const assay_judgement *judgement);

/* Returns the exit status. `output_failed` says that the command could not write all it should. */
int assay_exit_status(const assay_judgement *judgement, bool output_failed);

/* Returns the exit status of a command that ends, before it has any record, on one rule's evidence.
 */
int assay_exit_status_of_rule(assay_rule_id rule);

/* Returns "Passed", "Failed", "Error" or "Incomplete". */
const char *assay_verdict_word(const assay_judgement *judgement);

/* Returns the headline of every format: "Passed, with 2 warnings", "Failed: node03". */
const char *assay_verdict_headline(const assay_judgement *judgement);

/* The alerts of one code and severity on one host: one cause on eight GPUs is one line. */
typedef ASSAY_LIST(const assay_alert *) assay_alert_group;
typedef ASSAY_MAP(assay_alert_group) assay_alert_groups;

/* Returns the groups in the order of their first alerts. Waived alerts are grouped apart. */
assay_alert_groups assay_judgement_groups(assay_arena *arena, const assay_judgement *judgement);

/* The parts of assay_judge. Each applies some of the rules, and has a file of its own. */
void assay_judge_results(assay_judgement *judgement);
void assay_judge_speed_and_throttling(assay_judgement *judgement);
void assay_judge_gpu_health(assay_judgement *judgement);
void assay_judge_gpu_state(assay_judgement *judgement);
void assay_judge_host_state(assay_judgement *judgement);
void assay_judge_ports(assay_judgement *judgement);
void assay_judge_rails(assay_judgement *judgement);
void assay_judge_pcie(assay_judgement *judgement);
void assay_judge_configuration(assay_judgement *judgement);
void assay_judge_runs(assay_judgement *judgement);
void assay_judge_stages(assay_judgement *judgement);
