#include "run/turns.h"

#include "common/util.h"
#include "measure/footprint.h"

/* What the ranks tell each other of a device, as hashes. Both are 0 where it uses no link. */
typedef struct {
    uint64_t uplink, device;
} link_user;

/* Whether the host's own cores or memory do the device's work. */
static bool loads_host(const assay_info *device)
{
    return device->kind == ASSAY_CPU || device->shares_host_memory;
}

/* Partitions of one card share its power and its link. */
static bool disturb_each_other(const assay_info *own, const assay_info *other)
{
    return loads_host(own) || loads_host(other) || (*own->pci && assay_equal(own->pci, other->pci));
}

/* Returns the most host memory that a device's worker needs in any case. */
static uint64_t host_bytes_of(const assay_run_config *config, const assay_listed_device *device)
{
    uint64_t max = 0;

    for (size_t choice = 0; choice < config->cases.count; choice++) {
        assay_request request = assay_run_config_request(config, choice, 0);

        for (unsigned steps = 1; request.step < steps; request.step++) {
            assay_plan plan;
            assay_err err;

            if (assay_plan_make(&plan, &request, &device->info, &err) == 0)
                max = assay_max(max, assay_footprint_host_bytes(&plan));
            steps = plan.steps;
            assay_plan_free(&plan);
        }
    }
    return max;
}

bool assay_may_join(const assay_run_config *config, const assay_listed_device *const *others,
                    size_t count, const assay_listed_device *device)
{
    uint64_t host_bytes;

    for (size_t i = 0; i < count; i++) {
        /* Two ways to one device would each measure the other. */
        if (config->schedule == ASSAY_SCHEDULE_SERIAL || others[i]->physical == device->physical)
            return false;
        if (config->schedule == ASSAY_SCHEDULE_CONCURRENT &&
            disturb_each_other(&device->info, &others[i]->info))
            return false;
    }
    if (!count || config->schedule == ASSAY_SCHEDULE_PARALLEL)
        return true;
    host_bytes = host_bytes_of(config, device);
    for (size_t i = 0; i < count; i++)
        host_bytes += host_bytes_of(config, others[i]);
    return assay_footprint_workers_fit(count + 1, host_bytes);
}

assay_turn_kind assay_case_turn_kind(const assay_run_config *config, size_t choice)
{
    const assay_choice *chosen = &config->cases.items[choice];

    if (config->schedule == ASSAY_SCHEDULE_PARALLEL)
        return ASSAY_TURNS_NONE;
    if (config->schedule == ASSAY_SCHEDULE_SERIAL || chosen->bench->mpi_mode == ASSAY_WITH_PEER)
        return ASSAY_TURNS_HOST;
    return chosen->bcase->peak == ASSAY_PEAK_BUS ? ASSAY_TURNS_LINK : ASSAY_TURNS_NONE;
}

/*
 * Returns a name for the last link of a card's way to the host's memory. That is the one between
 * its NUMA node and the node's memory, which a few cards fill. Where the kernel names no node it
 * is the one at its root port. Where a path is hidden or is a C2C link, any two cards may share
 * one.
 */
static const char *last_link_of(const assay_info *device)
{
    const assay_pcie_path *path = assay_pcie_path_of(device, ASSAY_PCI_DIRECTORY);
    char node[16];

    if (!path->links.count || path->is_virtual)
        return "hidden";
    if (assay_read_field(assay_internf(ASSAY_PCI_DIRECTORY "/%s/numa_node", device->pci), "", node,
                         sizeof node))
        return assay_intern(node);
    return path->links.items[path->links.count - 1].port;
}

static link_user describe(const assay_listed_device *device, assay_turn_kind kind)
{
    if (kind == ASSAY_TURNS_LINK && loads_host(&device->info))
        return (link_user){ 0, 0 };
    return (link_user){ kind == ASSAY_TURNS_LINK
                            ? assay_hash_text(0, last_link_of(&device->info)) | 1
                            : 1,
                        assay_hash_text(0, device->id) };
}

/* Ranks that have the same device share it on purpose, and so have the same turn. */
static assay_turn find_turn(const link_user *users, size_t count, link_user own)
{
    assay_turn turn = { 0, 0 };

    for (size_t i = 0; own.uplink && i < count; i++) {
        size_t first = 0;

        while (users[first].uplink != users[i].uplink || users[first].device != users[i].device)
            first++;
        if (first < i || users[i].uplink != own.uplink)
            continue;
        if (users[i].device == own.device)
            turn.place = turn.sharers;
        turn.sharers++;
    }
    return turn;
}

static bool any_case_has(const assay_run_config *config, assay_turn_kind kind)
{
    for (size_t choice = 0; choice < config->cases.count; choice++) {
        if (assay_case_turn_kind(config, choice) == kind)
            return true;
    }
    return false;
}

/* Returns the devices of this host's ranks, `width` for each, to free(). */
static link_user *gather_host(assay_control *control, const link_user *own, size_t width)
{
    const assay_ranks *ranks = control->ranks;
    link_user *all = assay_new((size_t)ranks->count * width, sizeof *all);
    link_user *host = assay_new((size_t)ranks->neighbours * width, sizeof *host);

    if (assay_control_gather(control, own, all, width * sizeof *own)) {
        for (int rank = 0; rank < ranks->count; rank++) {
            if (ranks->locations[rank].node == ranks->locations[ranks->rank].node)
                memcpy(host + (size_t)ranks->locations[rank].place * width,
                       all + (size_t)rank * width, width * sizeof *all);
        }
    }
    free(all);
    return host;
}

unsigned assay_assign_turns(const assay_run_config *config, assay_turn_kind kind,
                            const assay_listed_device *const *devices, size_t count,
                            size_t max_count, assay_turn *turns)
{
    uint64_t needed = 1;
    link_user *own, *host;

    memset(turns, 0, count * sizeof *turns);
    if (kind == ASSAY_TURNS_NONE || !any_case_has(config, kind))
        return 1;
    own = assay_new(max_count, sizeof *own);
    for (size_t i = 0; i < count; i++)
        own[i] = describe(devices[i], kind);
    host = gather_host(config->control, own, max_count);
    for (size_t i = 0; i < count; i++) {
        turns[i] = find_turn(host, (size_t)config->control->ranks->neighbours * max_count, own[i]);
        needed = assay_max(needed, turns[i].sharers);
    }
    assay_control_reduce(config->control, &needed, 1, ASSAY_MAX_U64);
    free(host);
    free(own);
    return (unsigned)needed;
}

const char *assay_turn_note(assay_turn turn)
{
    return turn.sharers > 1
               ? assay_internf("%u devices that may share a link to the host took turns",
                               turn.sharers)
               : "";
}
