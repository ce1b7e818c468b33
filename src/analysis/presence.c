/* Follows each host from run to run, to find which GPUs are present, lost or replaced. */
#include "analysis/fleet.h"

#include "common/util.h"

/* What one run saw of one host's GPUs. Times are the `order` of runs, and 0 is never. */
typedef struct {
    size_t time;
    size_t newest_arrival; /* when the newest of the GPUs was first seen in this host */
    assay_tally gpus, backends;
    bool shared; /* several ranks had one GPU */
} inventory;

/* The latest inventories of one host through one back end. */
typedef struct {
    inventory unrestricted; /* of a run in which the user chose no devices */
    inventory complete;     /* of one that also left out no GPU */
} coverage;

typedef struct {
    const assay_device_run *latest; /* through any back end */
    const inventory *siblings;      /* of its host in that run */
    assay_presence presence;
} hardware;

typedef struct {
    assay_arena scratch;
    ASSAY_MAP(inventory) inventories; /* by run and host */
    ASSAY_MAP(hardware) hardware;
    ASSAY_MAP(size_t) slots;      /* by host and PCI address: when any GPU was last seen there */
    ASSAY_MAP(size_t) arrivals;   /* by host and hardware: when it was first seen there */
    ASSAY_MAP(coverage) coverage; /* by host and back end, which is "" where no GPU was found */
} tracker;

/* The MIG slices of a GPU have its address, and a back end may know a GPU by that alone. */
static const char *slot_of(const assay_device_run *entry)
{
    return assay_starts_with(entry->hardware, "GPU-") ? entry->device->pci : "";
}

static void note_device(tracker *t, const assay_device_run *entry, size_t time)
{
    const char *host = entry->device->host;
    inventory *seen = ASSAY_MAP_ENSURE(&t->scratch, t->inventories, entry->run->id, host);
    size_t *arrival;

    *ASSAY_MAP_ENSURE(&t->scratch, t->hardware, entry->hardware) =
        (hardware){ entry, seen, ASSAY_PRESENCE_PRESENT };
    if (assay_device_run_is_cpu(entry))
        return;
    if (*slot_of(entry))
        *ASSAY_MAP_ENSURE(&t->scratch, t->slots, host, slot_of(entry)) = time;
    arrival = ASSAY_MAP_ENSURE(&t->scratch, t->arrivals, host, entry->hardware);
    *arrival = *arrival ? *arrival : time;
    seen->newest_arrival = assay_max(seen->newest_arrival, *arrival);
    assay_tally_add(&t->scratch, &seen->gpus, entry->hardware);
    assay_tally_add(&t->scratch, &seen->backends, entry->device->backend);
    seen->shared |= entry->device->shared_by > 1;
}

/* Ranks take a GPU each, so they are known to have taken all only if some had to share. */
static void note_host(tracker *t, const assay_fleet_run *run, const char *host)
{
    const assay_run *head = run->records->head;
    inventory *seen = ASSAY_MAP_ENSURE(&t->scratch, t->inventories, run->records->id, host);
    bool launched = head->nodes >= 0 || head->ranks > 1;

    seen->time = run->order;
    if (!run->records->end || head->selection.devices != ASSAY_SCOPE_ALL)
        return;
    if (!seen->gpus.count && head->selection.backends == ASSAY_SCOPE_ALL)
        ASSAY_MAP_ENSURE(&t->scratch, t->coverage, host, "")->complete = *seen;
    ASSAY_EACH_VALUE (backend, seen->backends) {
        coverage *latest = ASSAY_MAP_ENSURE(&t->scratch, t->coverage, host, backend->name);

        latest->unrestricted = *seen;
        if (!launched || seen->shared)
            latest->complete = *seen;
    }
}

static assay_presence presence_through(tracker *t, const hardware *gpu, const char *backend)
{
    const char *host = gpu->latest->device->host;
    const size_t *slot_used = ASSAY_MAP_FIND(t->slots, host, slot_of(gpu->latest));
    const coverage *since = ASSAY_MAP_ENSURE(&t->scratch, t->coverage, host, backend);
    const coverage *without_gpus = ASSAY_MAP_FIND(t->coverage, host, "");
    size_t count = gpu->siblings->gpus.count, last_seen = gpu->siblings->time;

    if (slot_used ? *slot_used > last_seen
                  : !*gpu->latest->device->pci && since->unrestricted.gpus.count >= count &&
                        since->unrestricted.newest_arrival > last_seen)
        return ASSAY_PRESENCE_REPLACED;
    /* A batch system may show each job the same number of a host's GPUs, but other ones. */
    if ((since->complete.time > last_seen && since->complete.gpus.count != count) ||
        (without_gpus && without_gpus->complete.time > last_seen))
        return ASSAY_PRESENCE_LOST;
    return ASSAY_PRESENCE_PRESENT;
}

void assay_fleet_find_presence(assay_fleet *fleet)
{
    tracker t = { 0 };

    ASSAY_EACH_VALUE (run, fleet->runs) {
        ASSAY_EACH_VALUE (entry, run->records->devices)
            note_device(&t, entry, run->order);
        ASSAY_EACH_VALUE (host, run->hosts)
            note_host(&t, run, host->name);
    }
    /* A GPU has one presence, whichever of its back ends shows that it is gone. */
    ASSAY_EACH_VALUE (device, fleet->devices) {
        hardware *gpu = ASSAY_MAP_FIND(t.hardware, device->latest->hardware);

        if (!assay_device_run_is_cpu(gpu->latest))
            gpu->presence = (assay_presence)assay_max(
                gpu->presence, presence_through(&t, gpu, device->latest->device->backend));
    }
    ASSAY_EACH_VALUE (device, fleet->devices)
        device->presence = ASSAY_MAP_FIND(t.hardware, device->latest->hardware)->presence;
    assay_arena_free(&t.scratch);
}
