/* Finds which device of A is which of B, and which hosts and GPUs B has lost. */
#include "analysis/compare/private.h"

#include "common/util.h"
#include "results/describe.h"

/* One GPU or CPU of one fleet. */
typedef struct {
    ASSAY_LIST(const assay_fleet_device *) backends; /* a match takes its device out, as NULL */
    const assay_hardware *history;
} hardware;
typedef ASSAY_MAP(hardware) inventory;

typedef struct {
    assay_comparison *c;
    assay_arena *arena;
    inventory a, b;
    bool lone;                  /* each side has one device, and those match whatever they are */
    ASSAY_MAP(size_t) new_gpus; /* by host: that A lacks, and not yet taken for a replacement */
    ASSAY_MAP(size_t) absent;   /* by host that is not in B: how many devices A has there */
    assay_device_matches matches;
    size_t replaced; /* GPUs of A whose hosts have others in their place */
} matcher;

/* A GPU that was replaced is left out. */
static inventory take_inventory(assay_arena *arena, const assay_compared_side *side)
{
    inventory all = { 0 };

    ASSAY_EACH_VALUE (device, side->fleet->devices) {
        const assay_hardware *history = assay_compared_hardware(side, device->latest->hardware);
        hardware *item;

        if (history->presence == ASSAY_HARDWARE_REPLACED)
            continue;
        item = ASSAY_MAP_ENSURE(arena, all, device->latest->hardware);
        ASSAY_APPEND(arena, item->backends, device);
        item->history = history;
    }
    return all;
}

static hardware *counterpart(const matcher *m, const inventory *others, const hardware *item)
{
    return ASSAY_MAP_FIND(*others, (m->lone ? others->items[0] : item)->history->latest->hardware);
}

/* A CPU that was measured only for want of a GPU is not the match of the host's lost GPU. */
static bool is_fallback(const assay_device_run *before, const assay_device_run *after)
{
    const assay_run_selection *selection = &after->run->head->selection;

    return assay_is_gpu(before->device) && !assay_is_gpu(after->device) &&
           selection->devices == ASSAY_SCOPE_ALL && selection->backends == ASSAY_SCOPE_ALL &&
           assay_equal(before->device->host, after->device->host);
}

/* What the runs of a host in B show of a GPU that none of them has. */
typedef enum {
    NOT_CHOSEN, /* the user chose other devices or back ends */
    NOT_SHOWN,  /* each run was cut short, or had ranks for only some of the GPUs */
    VANISHED
} absence;

static absence absence_on(const assay_host *host, const assay_device *gpu)
{
    absence found = NOT_CHOSEN;

    ASSAY_EACH_VALUE (part, host->runs) {
        const assay_run_selection *selection = &part->run->head->selection;
        bool reaches = selection->backends == ASSAY_SCOPE_ALL;

        ASSAY_EACH_VALUE (entry, part->devices)
            reaches |=
                assay_is_gpu(entry->device) && assay_equal(entry->device->backend, gpu->backend);
        if (reaches && part->all_gpus)
            return VANISHED;
        if (reaches && selection->devices == ASSAY_SCOPE_ALL)
            found = NOT_SHOWN;
    }
    return found;
}

/* Raises an alert about something that B lacks, and repeats it as a notice. */
static void raise_absent(matcher *m, assay_subject subject, const char *text)
{
    const assay_alert *alert = assay_raise(m->c->b.judgement, subject, "%s", text);

    assay_findings_add_notice(m->c->findings, ASSAY_NOTICE_ABSENT, alert->host,
                              assay_alert_is_fault(alert), "%s", text);
}

static void judge_absent_gpu(matcher *m, const assay_device_run *entry, const assay_host *host)
{
    const assay_device *gpu = entry->device;
    size_t *new_gpus = ASSAY_MAP_ENSURE(m->arena, m->new_gpus, gpu->host);
    const char *name = *gpu->pci ? assay_internf("%s, at %s,", gpu->id, gpu->pci) : gpu->id;
    absence found = absence_on(host, gpu);
    assay_subject subject = { found == VANISHED ? ASSAY_RULE_DEVICE_MISSING : ASSAY_RULE_NOT_JUDGED,
                              entry, .time = host->runs.items[host->runs.count - 1]->run->started };

    if (*new_gpus || found == NOT_CHOSEN) {
        assay_findings_add_notice(m->c->findings, ASSAY_NOTICE_ABSENT, gpu->host, false, "%s %s",
                                  name,
                                  *new_gpus ? "is replaced by another card in B"
                                            : "is not among the devices that B chose");
        m->replaced += *new_gpus > 0;
        *new_gpus -= *new_gpus > 0;
        return;
    }
    m->c->vanished += found == VANISHED;
    raise_absent(
        m, subject,
        assay_internf("%s %s", name,
                      found == VANISHED
                          ? "has vanished: its host no longer shows it in B"
                          : "is not in B, whose run did not reach all of its host's GPUs"));
}

/* A host is missed only if some other is in both files: else they are of different machines. */
static void judge_absent_hosts(matcher *m)
{
    const assay_timeline *a = &m->c->a.judgement->timeline;
    bool related = false;

    ASSAY_EACH_VALUE (host, a->hosts)
        related |= assay_compared_host(&m->c->b, host->name) != NULL;
    ASSAY_EACH_VALUE (host, a->hosts) {
        const size_t *devices = ASSAY_MAP_FIND(m->absent, host->name);

        if (!related || !devices)
            continue;
        if (assay_has_unreadable_file(&m->c->b.fleet->db, host->name)) {
            raise_absent(
                m, (assay_subject){ ASSAY_RULE_NOT_JUDGED, .host = host->name },
                assay_internf("%s is not in B, where its file cannot be read", host->name));
            continue;
        }
        m->c->vanished += *devices;
        raise_absent(m,
                     (assay_subject){ ASSAY_RULE_HOST_MISSING, .host = host->name,
                                      .run = host->runs.items[host->runs.count - 1]->run },
                     assay_internf("%s has vanished with %zu device%s: B has no run of it",
                                   host->name, *devices, assay_plural(*devices)));
    }
}

/* A repair leaves most pairs as they were. A new set of virtual machines does not. */
static void judge_replacements(matcher *m)
{
    size_t gpus = 0;

    ASSAY_EACH_VALUE (before, m->a)
        gpus += assay_is_gpu(before->history->latest->device);
    if (m->replaced > 1 && 2 * m->replaced > gpus)
        raise_absent(m, (assay_subject){ .rule = ASSAY_RULE_NOT_JUDGED },
                     assay_internf("B has other cards in place of %zu of the %zu that A has, so "
                                   "most were not compared",
                                   m->replaced, gpus));
}

/* A GPU that is lost between two runs of B has its alert from the judge. */
static void judge_absences(matcher *m)
{
    ASSAY_EACH_VALUE (item, m->b) {
        const assay_device_run *entry = item->history->latest;
        const hardware *before = ASSAY_MAP_FIND(m->a, entry->hardware);

        if ((!before ||
             !assay_is_same_host(before->history->latest->device->host, entry->device->host)) &&
            assay_is_gpu(entry->device) && item->history->presence == ASSAY_HARDWARE_PRESENT)
            ++*ASSAY_MAP_ENSURE(m->arena, m->new_gpus, entry->device->host);
    }
    ASSAY_EACH_VALUE (before, m->a) {
        const assay_device_run *entry = before->history->latest;
        const assay_host *host = assay_compared_host(&m->c->b, entry->device->host);

        if (before->history->presence != ASSAY_HARDWARE_PRESENT || counterpart(m, &m->b, before))
            continue;
        if (!host)
            ++*ASSAY_MAP_ENSURE(m->arena, m->absent, entry->device->host);
        else if (assay_is_gpu(entry->device))
            judge_absent_gpu(m, entry, host);
    }
    judge_absent_hosts(m);
    judge_replacements(m);
}

/* Takes A's device of the same back end or, if each side has just one back end, that one. */
static const assay_fleet_device *take_backend(hardware *before, const hardware *after,
                                              const char *backend)
{
    bool lone = before->backends.count == 1 && after->backends.count == 1;

    ASSAY_EACH (slot, before->backends) {
        const assay_fleet_device *device = *slot;

        if (device && (lone || assay_equal(device->latest->device->backend, backend))) {
            *slot = NULL;
            return device;
        }
    }
    return NULL;
}

static void add_unmatched(matcher *m, hardware *before)
{
    ASSAY_EACH_VALUE (device, before->backends) {
        if (device)
            ASSAY_APPEND(m->arena, m->matches, (assay_device_match){ device, NULL });
    }
    before->backends.count = 0;
}

assay_device_matches assay_compare_match_devices(assay_comparison *c)
{
    matcher m = { c, &c->arena, .a = take_inventory(&c->arena, &c->a),
                  .b = take_inventory(&c->arena, &c->b) };

    m.lone = m.a.count == 1 && m.b.count == 1 &&
             !is_fallback(m.a.items[0]->history->latest, m.b.items[0]->history->latest);
    judge_absences(&m);
    ASSAY_EACH_VALUE (after, m.b) {
        hardware *before = counterpart(&m, &m.a, after);

        ASSAY_EACH_VALUE (device, after->backends) {
            const char *backend = device->latest->device->backend;

            ASSAY_APPEND(m.arena, m.matches,
                         (assay_device_match){ before ? take_backend(before, after, backend) : NULL,
                                               device });
        }
        if (before)
            add_unmatched(&m, before);
    }
    ASSAY_EACH_VALUE (before, m.a)
        add_unmatched(&m, before);
    return m.matches;
}
