#include "analysis/compare/match_devices.h"

#include "common/util.h"

/* One GPU or CPU of one fleet. */
typedef struct {
    ASSAY_LIST(const assay_fleet_device *) backends; /* a match takes its device out, as NULL */
    const assay_device_run *latest;                  /* through any of them */
    assay_presence presence;
} hardware;
typedef ASSAY_MAP(hardware) inventory;

/* What B shows of a host. */
typedef struct {
    bool unrestricted; /* a run there would have measured any GPU */
    size_t new_gpus;   /* that A lacks, and that are not yet taken for a replacement */
} host;

typedef struct {
    assay_arena *arena;
    inventory a, b;
    bool lone; /* each side has one device, and those match whatever they are */
    ASSAY_MAP(host) hosts;
    assay_device_matches matches;
} matcher;

/* A GPU that was replaced is left out. */
static inventory take_inventory(assay_arena *arena, const assay_fleet *fleet)
{
    inventory all = { 0 };

    ASSAY_EACH_VALUE (device, fleet->devices) {
        hardware *item;

        if (device->presence == ASSAY_PRESENCE_REPLACED)
            continue;
        item = ASSAY_MAP_ENSURE(arena, all, device->latest->hardware);
        ASSAY_APPEND(arena, item->backends, device);
        item->presence = device->presence;
        if (!item->latest || assay_fleet_run_of(fleet, device->latest)->order >
                                 assay_fleet_run_of(fleet, item->latest)->order)
            item->latest = device->latest;
    }
    return all;
}

static hardware *counterpart(const matcher *m, const inventory *others, const hardware *item)
{
    return ASSAY_MAP_FIND(*others, (m->lone ? others->items[0] : item)->latest->hardware);
}

/* A CPU that was measured only for want of a GPU is not the match of the host's lost GPU. */
static bool is_fallback(const assay_device_run *before, const assay_device_run *after)
{
    const assay_run_selection *selection = &after->run->head->selection;

    return !assay_device_run_is_cpu(before) && assay_device_run_is_cpu(after) &&
           selection->devices == ASSAY_SCOPE_ALL && selection->backends == ASSAY_SCOPE_ALL &&
           assay_equal(before->device->host, after->device->host);
}

static void survey_hosts(matcher *m, const assay_fleet *b)
{
    ASSAY_EACH_VALUE (run, b->runs) {
        const assay_run_selection *selection = &run->records->head->selection;
        bool any_device = selection->devices == ASSAY_SCOPE_ALL;

        ASSAY_EACH_VALUE (member, run->hosts)
            ASSAY_MAP_ENSURE(m->arena, m->hosts, member->name)->unrestricted |=
                any_device && selection->backends == ASSAY_SCOPE_ALL;
        ASSAY_EACH_VALUE (entry, run->records->devices)
            ASSAY_MAP_FIND(m->hosts, entry->device->host)->unrestricted |=
                any_device && !assay_device_run_is_cpu(entry);
    }
    ASSAY_EACH_VALUE (item, m->b) {
        if (!ASSAY_MAP_FIND(m->a, item->latest->hardware) &&
            !assay_device_run_is_cpu(item->latest) && item->presence == ASSAY_PRESENCE_PRESENT)
            ASSAY_MAP_FIND(m->hosts, item->latest->device->host)->new_gpus++;
    }
}

/* `related` says that some host is in both files, so they are not just of different machines. */
static void notice_lost(matcher *m, const assay_device_run *entry, bool related,
                        assay_findings *findings)
{
    host *in_b = ASSAY_MAP_FIND(m->hosts, entry->device->host);
    const char *what = "has vanished: B has no run of its host";
    bool fault = true;

    if (in_b ? assay_device_run_is_cpu(entry) : !related)
        return;
    if (in_b && in_b->new_gpus) {
        in_b->new_gpus--;
        fault = false;
        what = "is replaced by another card in B";
    } else if (in_b) {
        fault = in_b->unrestricted;
        what = fault ? "has vanished: its host no longer shows it in B"
                     : "is not among the devices that B chose";
    }
    if (fault)
        assay_raise(&findings->judgement,
                    (assay_subject){ in_b ? ASSAY_RULE_DEVICE_MISSING : ASSAY_RULE_HOST_MISSING,
                                     .device = entry },
                    "%s %s", entry->device->id, what);
    assay_findings_add_notice(findings, ASSAY_NOTICE_ABSENT, entry->device->host, fault, "%s %s",
                              entry->device->id, what);
}

static void notice_all_lost(matcher *m, const assay_fleet *a, assay_findings *findings)
{
    bool related = false;

    ASSAY_EACH_VALUE (entry, a->db.device_runs)
        related |= ASSAY_MAP_FIND(m->hosts, entry->device->host) != NULL;
    ASSAY_EACH_VALUE (before, m->a) {
        const hardware *after = counterpart(m, &m->b, before);

        if (before->presence == ASSAY_PRESENCE_PRESENT &&
            (!after || after->presence == ASSAY_PRESENCE_LOST))
            notice_lost(m, after ? after->latest : before->latest, related, findings);
    }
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
            ASSAY_PUSH(m->arena, m->matches)->a = device;
    }
    before->backends.count = 0;
}

assay_device_matches assay_match_devices(assay_arena *arena, const assay_fleet *a,
                                         const assay_fleet *b, assay_findings *findings)
{
    matcher m = { arena, .a = take_inventory(arena, a), .b = take_inventory(arena, b) };

    m.lone = m.a.count == 1 && m.b.count == 1 &&
             !is_fallback(m.a.items[0]->latest, m.b.items[0]->latest);
    survey_hosts(&m, b);
    notice_all_lost(&m, a, findings);
    ASSAY_EACH_VALUE (after, m.b) {
        hardware *before = counterpart(&m, &m.a, after);

        ASSAY_EACH_VALUE (device, after->backends) {
            const char *backend = device->latest->device->backend;

            *ASSAY_PUSH(arena, m.matches) =
                (assay_device_match){ before ? take_backend(before, after, backend) : NULL,
                                      device };
        }
        if (before)
            add_unmatched(&m, before);
    }
    ASSAY_EACH_VALUE (before, m.a)
        add_unmatched(&m, before);
    return m.matches;
}
