/* Asks the judge about A and B, and writes its alerts as the `change` and `notice` records. */
#include "analysis/compare/private.h"

#include "common/util.h"

static const assay_device_run *device_of(const assay_compared_side *side, const assay_alert *alert)
{
    const assay_device_run **entry = ASSAY_MAP_FIND(side->by_id, alert->device);

    return entry ? *entry : NULL;
}

static void judge_side(assay_comparison *c, assay_compared_side *side)
{
    const assay_db *db = &side->fleet->db;

    assay_judge(side->judgement, &db, 1);
    ASSAY_EACH_VALUE (entry, db->device_runs)
        *ASSAY_MAP_ENSURE(&c->arena, side->by_id, entry->device->id) = entry;
}

static void index_alerts(assay_comparison *c, assay_compared_side *side)
{
    ASSAY_EACH_VALUE (alert, side->judgement->alerts) {
        const assay_device_run *entry = device_of(side, alert);

        if (!entry || assay_rule_named(alert->code) == ASSAY_RULE_DEVICE_MISSING)
            ASSAY_APPEND(&c->arena, side->others, alert);
        else if (alert->severity == ASSAY_SEVERITY_FAIL)
            ASSAY_APPEND(&c->arena, *ASSAY_MAP_ENSURE(&c->arena, side->failures, entry->hardware),
                         alert);
    }
}

/* Whether the alert lasts until the device is replaced, however many runs it passes. */
static bool is_for_good(const assay_alert *alert)
{
    assay_rule_id rule = assay_rule_named(alert->code);

    return alert->severity == ASSAY_SEVERITY_FAIL &&
           (rule == ASSAY_RULE_WRONG_ANSWER ||
            (rule == ASSAY_RULE_UNCORRECTED_ECC && assay_equal(alert->action, "replace")));
}

/* A GPU that B did not measure is taken to be in its host, unless that shows a new or no such one.
 */
static bool may_remain(const assay_comparison *c, const assay_device_run *entry)
{
    const assay_host *host = assay_compared_host(&c->b, entry->device->host);

    if (assay_compared_hardware(&c->b, entry->hardware))
        return true;
    for (size_t i = 0; host && assay_is_gpu(entry->device) && i < host->runs.count; i++) {
        if (host->runs.items[i]->all_gpus)
            return false;
        ASSAY_EACH_VALUE (other, host->runs.items[i]->devices) {
            if (assay_is_gpu(other->device) && !assay_compared_hardware(&c->a, other->hardware) &&
                assay_equal(other->device->pci, entry->device->pci))
                return false;
        }
    }
    return host != NULL;
}

static void carry_over(assay_comparison *c, const assay_alert *alert)
{
    assay_subject subject = { assay_rule_named(alert->code), device_of(&c->a, alert),
                              .time = alert->time, .workload = alert->workload,
                              .action = alert->action };

    if (subject.rule == ASSAY_RULE_UNREADABLE_FILE) {
        subject.variant = alert->text;
        assay_raise(c->b.judgement, subject, "in A: %s", alert->text);
    } else if (subject.device && is_for_good(alert) && may_remain(c, subject.device)) {
        assay_raise(c->b.judgement, subject, "in A, and B clears no such fault: %s", alert->text)
            ->measured_in = alert->measured_in;
    }
}

void assay_compare_judge_sides(assay_comparison *c)
{
    judge_side(c, &c->a);
    judge_side(c, &c->b);
    ASSAY_EACH_VALUE (alert, c->a.judgement->alerts)
        carry_over(c, alert);
    index_alerts(c, &c->a);
    index_alerts(c, &c->b);
}

static assay_alert_list failures_of(const assay_compared_side *side, const char *hardware)
{
    const assay_alert_list *alerts = ASSAY_MAP_FIND(side->failures, hardware);

    return alerts ? *alerts : (assay_alert_list){ 0 };
}

static const char *address_of(const assay_alert *alert)
{
    return assay_internf("%p", (const void *)alert);
}

/* Returns the status of the results that an alert is about: wrong, error, or 0 for neither. */
static assay_status status_behind(const assay_alert *alert)
{
    switch (assay_rule_named(alert->code)) {
    case ASSAY_RULE_WRONG_ANSWER:
    case ASSAY_RULE_WRONG_MESSAGE:
        return ASSAY_STATUS_WRONG;
    case ASSAY_RULE_DEVICE_ERROR:
        return ASSAY_STATUS_ERROR;
    default:
        return 0;
    }
}

bool assay_compare_claim_failure(assay_comparison *c, const assay_device_run *entry,
                                 const assay_result *result)
{
    bool of_host = assay_result_is_cooperative(result) && !*result->culprit, fault = false;
    assay_alert_list alerts = of_host ? c->b.others : failures_of(&c->b, entry->hardware);
    assay_status status =
        result->status == ASSAY_STATUS_WRONG ? ASSAY_STATUS_WRONG : ASSAY_STATUS_ERROR;

    if (status == ASSAY_STATUS_ERROR &&
        (result->blame == ASSAY_BLAME_OTHER_USER || result->blame == ASSAY_BLAME_ASSAY ||
         result->blame == ASSAY_BLAME_DEADLINE))
        return false;
    ASSAY_EACH_VALUE (alert, alerts) {
        if (status_behind(alert) == status &&
            (!of_host || assay_equal(alert->host, entry->device->host))) {
            assay_tally_add(&c->arena, &c->recorded, address_of(alert));
            fault |= assay_alert_is_fault(alert);
        }
    }
    return fault;
}

static const assay_alert *with_code(assay_alert_list alerts, const char *code)
{
    ASSAY_EACH_VALUE (alert, alerts) {
        if (assay_equal(alert->code, code))
            return alert;
    }
    return NULL;
}

/* One of the alerts may be NULL. */
static void add_health_change(assay_comparison *c, const assay_device *device, const assay_alert *a,
                              const assay_alert *b)
{
    assay_change *change = ASSAY_ADD_FINDING(c->findings, assay_change);

    change->device = assay_device_ref_of(device);
    change->workload = assay_workload_intern(&(assay_workload){ .benchmark = "health" });
    if (a) {
        change->a.status = ASSAY_STATUS_ERROR;
        change->a.reason = a->text;
        change->text = assay_internf("in A: %s", a->text);
        change->verdict = ASSAY_CHANGE_FIXED;
    }
    if (b) {
        change->b.status = ASSAY_STATUS_ERROR;
        change->b.reason = b->text;
        change->text = a ? b->text : assay_internf("in B: %s", b->text);
        change->verdict = a ? ASSAY_CHANGE_FAILING : ASSAY_CHANGE_FAILED;
        change->fault = assay_alert_is_fault(b);
    }
}

/* A GPU with two back ends is in two pairs, and each alert belongs in only one of them. */
static bool is_through(const assay_compared_side *side, const assay_alert *alert,
                       const assay_fleet_device *device)
{
    return assay_equal(device_of(side, alert)->device->backend, device->latest->device->backend);
}

void assay_compare_add_health(assay_comparison *c, const assay_device *device,
                              const assay_device_match *match)
{
    assay_alert_list in_a = { 0 }, in_b;

    if (!match->b)
        return;
    if (match->a)
        in_a = failures_of(&c->a, match->a->latest->hardware);
    in_b = failures_of(&c->b, match->b->latest->hardware);
    ASSAY_EACH_VALUE (alert, in_b) {
        if (is_through(&c->b, alert, match->b) &&
            assay_tally_add(&c->arena, &c->recorded, address_of(alert)) == 1)
            add_health_change(c, device, with_code(in_a, alert->code), alert);
    }
    ASSAY_EACH_VALUE (alert, in_a) {
        if (is_through(&c->a, alert, match->a) && !status_behind(alert) &&
            !with_code(in_b, alert->code))
            add_health_change(c, device, alert, NULL);
    }
}

static assay_notice_kind kind_of(const assay_alert *alert)
{
    return assay_rule_named(alert->code) == ASSAY_RULE_DEVICE_MISSING ? ASSAY_NOTICE_ABSENT
                                                                      : ASSAY_NOTICE_RUN;
}

void assay_compare_add_notices(assay_comparison *c)
{
    ASSAY_EACH_VALUE (alert, c->a.others) {
        if (assay_rule_named(alert->code) != ASSAY_RULE_UNREADABLE_FILE)
            assay_findings_add_notice(c->findings, ASSAY_NOTICE_RUN, alert->host, false, "in A: %s",
                                      alert->text);
    }
    ASSAY_EACH_VALUE (alert, c->b.others) {
        if (!assay_tally_count(&c->recorded, address_of(alert)))
            assay_findings_add_notice(c->findings, kind_of(alert), alert->host,
                                      assay_alert_is_fault(alert), "%s", alert->text);
    }
}
