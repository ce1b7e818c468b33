/* Gives a check's verdict: its own alerts, and those that the node's earlier runs leave standing.
 */
#include "analysis/node_log/private.h"
#include "health/rejudge.h"

/* A prolog that reads its job's cards is not to fail for another job's. */
static bool is_asked_about(const assay_judgement *j, const assay_db *live, bool whole_node,
                           const assay_alert *alert)
{
    const assay_hardware *found = NULL;

    if (!assay_is_this_host(alert->host))
        return false;
    ASSAY_EACH_VALUE (hardware, j->timeline.hardware) {
        ASSAY_EACH (run, hardware->runs) {
            ASSAY_EACH_VALUE (entry, run->entries)
                found = assay_equal(entry->device->id, alert->device) ? hardware : found;
        }
    }
    if (!found)
        return true;
    ASSAY_EACH_VALUE (entry, live->device_runs) {
        if (assay_equal(entry->hardware, found->latest->hardware) ||
            assay_equal(entry->hardware, found->latest->device->parent))
            return true;
    }
    return whole_node && found->presence != ASSAY_HARDWARE_REPLACED;
}

static bool has_alert(const assay_judgement *j, const assay_alert *alert)
{
    ASSAY_EACH_VALUE (other, j->alerts) {
        if (assay_equal(other->code, alert->code) && assay_equal(other->device, alert->device) &&
            assay_equal(other->text, alert->text) && other->severity == alert->severity)
            return true;
    }
    return false;
}

/* The alerts have been merged already, so each gets a key of its own. */
static void keep(assay_judgement *j, const assay_alert *alert, assay_alert_basis basis)
{
    assay_alert *kept =
        ASSAY_MAP_ENSURE(&j->arena, j->alerts, assay_internf("%zu", j->alerts.count));

    *kept = *assay_as_alert(assay_record_copy(&j->arena, &alert->base, 0));
    kept->basis = basis;
}

/* That an earlier run was interrupted, or met a full disk, says nothing of this check. */
void assay_node_log_judge(assay_node_log *log, assay_judgement *j, assay_db *live, bool whole_node)
{
    assay_db *dbs[] = { &log->db, live };
    const char *host = assay_intern(assay_host_name());
    assay_judgement alone = { .policy = j->policy }, all = { .policy = j->policy };

    assay_node_log_read(log, live);
    ASSAY_EACH_VALUE (run, live->runs)
        run->sequence = SIZE_MAX / 2 + run->index; /* after any saved run of the same second */
    assay_db_unify_hosts(dbs, ASSAY_COUNT_OF(dbs), &(assay_texts){ &host, .count = 1 });
    assay_rejudge_speed(&log->db);
    all.policy.has_requirements = true;
    all.arena = j->arena; /* which is to own the timeline */
    assay_judge(&all, (const assay_db *const *)dbs, ASSAY_COUNT_OF(dbs));
    assay_judge(&alone, &(const assay_db *){ live }, 1);
    j->arena = all.arena;
    j->timeline = all.timeline;
    ASSAY_EACH_VALUE (alert, all.alerts) {
        if (assay_is_of_hardware(alert) && is_asked_about(&all, live, whole_node, alert))
            keep(j, alert, has_alert(&alone, alert) ? 0 : ASSAY_BASIS_SAVED);
    }
    ASSAY_EACH_VALUE (alert, alone.alerts) {
        if (!assay_is_of_hardware(alert) || !assay_is_this_host(alert->host))
            keep(j, alert, 0);
    }
    assay_arena_free(&alone.arena);
    if (log->trouble)
        assay_raise(j, (assay_subject){ ASSAY_RULE_UNREADABLE_FILE, .host = host }, "%s",
                    log->trouble);
    ASSAY_EACH_VALUE (text, log->skipped)
        assay_raise(j,
                    (assay_subject){ ASSAY_RULE_UNREADABLE_FILE, .host = host,
                                     .severity = ASSAY_SEVERITY_WARN, .variant = "saved" },
                    "%s", text);
    assay_judgement_sort(j);
}
