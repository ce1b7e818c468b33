/*
 * The rules on what a reading shows of the host: cards that its driver cannot reach, the
 * NVSwitches, PCIe errors, and the errors of its processors and memory.
 */
#include "health/node_readings.h"
#include "health/xid.h"

#define MAX_CORRECTED_A_MINUTE 8 /* each costs a replay, of which DCGM allows so many */

static const assay_host_reading *latest_of(const assay_host *host)
{
    return &host->readings.items[host->readings.count - 1];
}

/* A job that has some of the host's GPUs, or none, is not to fail for the others. */
static bool is_of_all_gpus(const assay_host_reading *reading)
{
    return reading->node->check || (reading->on->gpus.count &&
                                    reading->on->run->head->selection.devices == ASSAY_SCOPE_ALL);
}

static bool has_device_at(const assay_host_reading *reading, const char *pci)
{
    ASSAY_EACH_VALUE (entry, reading->on->devices) {
        if (*pci && assay_equal(entry->device->pci, pci))
            return true;
    }
    return false;
}

static const char *name_of(const assay_gpu_state *gpu)
{
    return gpu->index >= 0 ? assay_internf("GPU%d", gpu->index) : assay_internf("GPU %s", gpu->pci);
}

/* The driver is asked by any later reading that shows a GPU. */
static void judge_unread_drivers(assay_judgement *j, const assay_host *host)
{
    for (const assay_host_reading *r = latest_of(host) + 1; r-- > host->readings.items;) {
        ASSAY_EACH (unread, r->node->unread) {
            assay_subject subject = assay_subject_of_reading(
                unread->driver_fault ? ASSAY_RULE_DRIVER_ERROR : ASSAY_RULE_UNMONITORED, r);

            subject.severity = unread->driver_fault ? 0 : ASSAY_SEVERITY_INCOMPLETE;
            subject.variant = assay_enum_word(assay_source_words, unread->source);
            if (r->node->check &&
                (unread->source == ASSAY_SOURCE_NVML || unread->source == ASSAY_SOURCE_AMDGPU))
                assay_raise(j, subject, "the GPUs' state goes unread: %s", unread->reason);
        }
        if (r->node->check || (r->node->all_gpus && r->node->gpus.count))
            return;
    }
}

/* The latest Xid that asks for more than a restart of the program; NULL if there is none. */
static const assay_log_event *fatal_xid_at(const assay_node *node, const char *pci)
{
    const assay_log_event *found = NULL;

    ASSAY_EACH (event, node->events) {
        if (event->kind == ASSAY_EVENT_XID && assay_equal(event->pci, pci) &&
            assay_logged_xid(event).rule != ASSAY_RULE_XID_BENIGN &&
            (!found || found->code == ASSAY_XID_RECOVERY_ACTION ||
             (event->code != ASSAY_XID_RECOVERY_ACTION && event->sequence > found->sequence)))
            found = event;
    }
    return found;
}

static void judge_absent_card(assay_judgement *j, const assay_host_reading *r,
                              const assay_gpu_state *gpu)
{
    const assay_log_event *xid = fatal_xid_at(r->node, gpu->pci);
    assay_subject subject = assay_subject_of_reading(ASSAY_RULE_DEVICE_MISSING, r);
    const char *what = gpu->presence == ASSAY_GPU_LOST ? "has fallen off the bus"
                       : gpu->presence == ASSAY_GPU_UNUSABLE
                           ? assay_internf("is on the bus, but %s", gpu->reason)
                           : "was not read";
    assay_alert *alert;

    if (gpu->presence == ASSAY_GPU_UNREAD && !xid)
        return;
    if (gpu->presence == ASSAY_GPU_UNREAD)
        subject.rule = assay_logged_xid(xid).rule;
    subject.action = "reboot";
    subject.variant = name_of(gpu);
    subject.label =
        xid ? assay_internf("%s Xid %" PRId64, name_of(gpu), xid->code)
            : assay_internf("%s %s", name_of(gpu),
                            gpu->presence == ASSAY_GPU_LOST ? "off the bus" : "unusable");
    alert = assay_raise(j, subject, "%s%s%s %s%s", name_of(gpu),
                        gpu->index >= 0 && *gpu->pci ? " at " : "", gpu->index >= 0 ? gpu->pci : "",
                        what,
                        xid ? assay_internf("; the kernel's log has Xid %" PRId64 " (%s)",
                                            xid->code, assay_logged_xid(xid).meaning)
                            : "");
    assay_alert_add_evidence(j, alert, "xid", xid ? (double)xid->code : -1);
}

/* A card that is a device of the run has alerts of its own. A reading that lacks one clears
 * nothing. */
static void judge_absent_cards(assay_judgement *j, const assay_host *host)
{
    assay_arena arena = { 0 };
    assay_tally settled = { 0 };

    for (const assay_host_reading *r = latest_of(host) + 1; r-- > host->readings.items;) {
        ASSAY_EACH (gpu, r->node->gpus) {
            const char *key = *gpu->pci ? gpu->pci : name_of(gpu);

            if (gpu->presence == ASSAY_GPU_HIDDEN || assay_tally_count(&settled, key) ||
                (gpu->presence != ASSAY_GPU_PRESENT && !is_of_all_gpus(r)))
                continue;
            if (gpu->presence != ASSAY_GPU_UNREAD)
                assay_tally_add(&arena, &settled, key);
            if (gpu->presence != ASSAY_GPU_PRESENT && !has_device_at(r, gpu->pci))
                judge_absent_card(j, r, gpu);
        }
        if (r->node->all_gpus && is_of_all_gpus(r))
            break;
    }
    assay_arena_free(&arena);
}

static void raise_sxid(assay_judgement *j, const assay_host_reading *r,
                       const assay_log_event *event)
{
    assay_subject subject = assay_subject_of_reading(ASSAY_RULE_SXID, r);
    bool cleared = assay_host_is_retested(&j->timeline, r);

    if (cleared && event->nonfatal)
        return;
    subject.time = event->time;
    subject.variant = event->pci;
    subject.label = assay_internf("SXid %" PRId64, event->code);
    subject.severity = cleared || event->nonfatal ? ASSAY_SEVERITY_WARN : 0;
    subject.action = subject.severity ? "retest" : NULL;
    assay_alert_add_evidence(
        j,
        assay_raise(j, subject, "the NVSwitch at %s reported the %s SXid %" PRId64 " on %.10s%s",
                    event->pci, event->nonfatal ? "non-fatal" : "fatal", event->code, event->time,
                    cleared ? "; a later run was clean" : ""),
        "sxid", (double)event->code);
}

/* An event counts from the first reading that has it. One that only warns must still be in the log.
 */
static void judge_events(assay_judgement *j, const assay_host *host)
{
    const assay_host_reading *latest = assay_latest_reading_of(host, ASSAY_SOURCE_KERNEL_LOG);
    assay_arena arena = { 0 };
    assay_tally seen = { 0 };

    ASSAY_EACH (r, host->readings) {
        ASSAY_EACH (event, r->node->events) {
            assay_subject subject = assay_subject_of_reading(ASSAY_RULE_MACHINE_CHECK, r);

            subject.time = event->time;
            if (event->kind == ASSAY_EVENT_SXID && (r->node->check || r->on->gpus.count) &&
                (event->nonfatal
                     ? r == latest && r->node->check
                     : assay_tally_add(&arena, &seen, assay_event_id(r->node, event)) == 1))
                raise_sxid(j, r, event);
            if (event->kind == ASSAY_EVENT_MACHINE_CHECK && r == latest)
                assay_raise(j, subject,
                            "the kernel has logged %" PRId64 " machine check%s, the last on %.10s",
                            event->count, event->count > 1 ? "s" : "", event->time);
        }
    }
    assay_arena_free(&arena);
}

/* A reading leaves out counts of 0, and a check of some cards leaves out those of the others. */
static assay_aer_counts aer_before(const assay_host_reading *now, const char *pci)
{
    for (const assay_host_reading *r = now;
         r-- > now->on->host->readings.items && assay_equal(r->node->boot, now->node->boot);) {
        ASSAY_EACH (counts, r->node->aer) {
            if (assay_equal(counts->pci, pci))
                return *counts;
        }
    }
    return (assay_aer_counts){ .pci = pci };
}

static void raise_aer(assay_judgement *j, assay_subject subject, const assay_aer_counts *counts,
                      const char *kind, int64_t count, const char *when)
{
    subject.variant = assay_internf("%s %s", counts->pci, kind);
    subject.label = assay_internf("PCIe errors at %s", counts->pci);
    assay_alert_add_evidence(
        j,
        assay_raise(j, subject, "%" PRId64 " %s PCIe error%s at %s%s%s %s", count, kind,
                    count > 1 ? "s" : "", counts->pci,
                    assay_equal(counts->pci, counts->serves) ? "" : ", on the way to ",
                    assay_equal(counts->pci, counts->serves) ? ""
                                                             : assay_internf("%s,", counts->serves),
                    when),
        "errors", (double)count);
}

/* A request that a device does not support is a non-fatal error too, and drivers make some. */
static void judge_aer(assay_judgement *j, const assay_interval *interval,
                      const assay_aer_counts *counts)
{
    assay_aer_counts old = aer_before(interval->now, counts->pci);
    assay_subject subject = assay_subject_of_reading(ASSAY_RULE_PCIE_ERRORS, interval->now);
    int64_t corrected = counts->corrected - old.corrected;
    bool stands = assay_growth_stands(&j->timeline, interval, false);
    const char *when = assay_interval_text(interval);

    if (stands && corrected > 0 &&
        (interval->before || (double)corrected > MAX_CORRECTED_A_MINUTE * interval->seconds / 60))
        raise_aer(j, subject, counts, "corrected", corrected, when);
    if (stands && counts->nonfatal > old.nonfatal)
        raise_aer(j, subject, counts, "non-fatal", counts->nonfatal - old.nonfatal, when);
    if (counts->fatal <= old.fatal)
        return;
    if (assay_host_is_retested(&j->timeline, interval->now))
        when = assay_internf("by %.10s; a later run was clean", interval->now->node->time);
    else
        subject.severity = ASSAY_SEVERITY_FAIL;
    raise_aer(j, subject, counts, "fatal", counts->fatal - old.fatal, when);
}

static void judge_counters(assay_judgement *j, const assay_host_reading *r)
{
    assay_interval interval = assay_interval_to(r, ASSAY_SOURCE_EDAC);
    int64_t corrected =
        r->node->memory_corrected - (interval.before ? interval.before->memory_corrected : 0);
    assay_subject subject = assay_subject_of_reading(ASSAY_RULE_HOST_MEMORY, r);

    subject.severity = ASSAY_SEVERITY_WARN;
    subject.action = "retest";
    subject.variant = "corrected";
    if (r->node->memory_corrected > 0 && corrected > 0 &&
        assay_growth_stands(&j->timeline, &interval, false))
        assay_alert_add_evidence(
            j,
            assay_raise(j, subject, "the host's memory had %" PRId64 " corrected error%s %s",
                        corrected, corrected > 1 ? "s" : "", assay_interval_text(&interval)),
            "corrected", (double)corrected);
    interval = assay_interval_to(r, ASSAY_SOURCE_PCI);
    ASSAY_EACH (counts, r->node->aer) {
        if (is_of_all_gpus(r) || has_device_at(r, counts->serves))
            judge_aer(j, &interval, counts);
    }
}

static bool has_uncorrected_error(const assay_node *node)
{
    ASSAY_EACH (event, node->events) {
        if (event->kind == ASSAY_EVENT_HOST_MEMORY)
            return true;
    }
    return node->memory_uncorrected > 0;
}

/* One fault is counted and logged many times over, so each start of the host is one occasion. */
static void judge_host_memory(assay_judgement *j, const assay_host *host)
{
    const assay_host_reading *occasion = NULL, *before = NULL;
    assay_subject subject;

    ASSAY_EACH (r, host->readings) {
        if (has_uncorrected_error(r->node) &&
            (!occasion || !assay_equal(occasion->node->boot, r->node->boot))) {
            before = occasion;
            occasion = r;
        }
    }
    if (!occasion)
        return;
    subject = assay_subject_of_reading(ASSAY_RULE_HOST_MEMORY, occasion);
    if (before) {
        subject.action = "replace";
        assay_raise(j, subject,
                    "the host's memory had an uncorrected error by %.10s, after another by %.10s",
                    occasion->node->time, before->node->time);
        return;
    }
    ASSAY_EACH (r, host->readings) {
        if (r > occasion && !assay_equal(r->node->boot, occasion->node->boot) &&
            assay_host_is_retested(&j->timeline, r))
            subject.severity = ASSAY_SEVERITY_WARN;
    }
    subject.action = subject.severity ? "retest" : NULL;
    assay_alert_add_evidence(
        j,
        assay_raise(j, subject, "the host's memory had an uncorrected error by %.10s%s",
                    occasion->node->time, subject.severity ? "; a later run was clean" : ""),
        "uncorrected", (double)occasion->node->memory_uncorrected);
}

void assay_judge_host_state(assay_judgement *j)
{
    ASSAY_EACH_VALUE (host, j->timeline.hosts) {
        if (!host->readings.count)
            continue;
        judge_unread_drivers(j, host);
        judge_absent_cards(j, host);
        judge_events(j, host);
        judge_host_memory(j, host);
        ASSAY_EACH (r, host->readings)
            judge_counters(j, r);
    }
}
