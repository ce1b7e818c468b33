#include "run/link_peak.h"

#include "health/routes.h"
#include "run/blame.h"

static assay_wiring wiring_of(const assay_listed_device *device,
                              const assay_monitor_client *monitor)
{
    const assay_monitored_gpu *card = assay_monitor_client_find(monitor, device);
    cpu_set_t near = assay_cores_near(ASSAY_PCI_DIRECTORY, device->info.pci);
    assay_wiring wiring = { device->info.pci, card && card->found ? &card->facts : NULL,
                            .pcie = assay_pcie_path_of(&device->info, ASSAY_PCI_DIRECTORY) };

    for (size_t core = 0; core < CPU_SETSIZE && !wiring.numa_node; core++)
        wiring.numa_node = CPU_ISSET(core, &near) ? core + 1 : 0;
    return wiring;
}

static assay_route_peak route_to_peer(const assay_listed_device *device, const char *peer,
                                      const assay_monitor_client *monitor)
{
    const assay_listed_device *first = device - device->index;

    for (const assay_listed_device *other = first; other <= first + device->info.peers; other++) {
        if (assay_equal(assay_device_name(other), peer)) {
            assay_wiring from = wiring_of(device, monitor), to = wiring_of(other, monitor);

            return assay_route_between(&from, &to);
        }
    }
    return (assay_route_peak){ 0 };
}

static assay_route_peak route_of_all(const assay_plan *plan, const assay_listed_device *device,
                                     const assay_run_config *config,
                                     const assay_monitor_client *monitor)
{
    assay_wiring *cards = assay_new(config->device_count, sizeof *cards);
    size_t count = 0, own = 0;
    assay_route_peak found = { 0 };

    for (size_t i = 0; i < config->device_count; i++) {
        if (config->devices[i] == device)
            own = count;
        if (assay_equal(config->devices[i]->backend, device->backend))
            cards[count++] = wiring_of(config->devices[i], monitor);
    }
    if (plan->team->count > 1)
        found = assay_route_among(cards, count);
    else
        found.bytes_per_s = assay_share_of_host_link(cards, count, own);
    free(cards);
    return found;
}

void assay_add_route(assay_result *result, const assay_plan *plan,
                     const assay_listed_device *device, const assay_run_config *config,
                     const assay_monitor_client *monitor)
{
    bool has_peer = plan->bench->mpi_mode == ASSAY_WITH_PEER && *result->peer;
    assay_route_peak found;
    double peak;

    if (!has_peer && plan->cards == 1)
        return;
    found = has_peer ? route_to_peer(device, result->peer, monitor)
                     : route_of_all(plan, device, config, monitor);
    result->route = found.route;
    peak = found.bytes_per_s * (double)assay_max(plan->directions, 1) / plan->bcase->unit->size;
    /* Under --parallel the ranks of a host copy at the same time, and share each other's links. */
    if (result->status != ASSAY_STATUS_PASSED || plan->bcase->unit->latency || !(peak > 0) ||
        (config->control->ranks->neighbours > 1 && config->schedule == ASSAY_SCHEDULE_PARALLEL))
        return;
    /* A copy that beats PCIe took NVLinks that a hypervisor hides. */
    if (has_peer && !assay_route_is_nvlink(found.route) && result->median > peak) {
        result->route = 0;
        return;
    }
    result->above_peak = result->median > peak;
    if (!result->above_peak)
        result->peak = peak;
    else if (found.route == ASSAY_ROUTE_NVSWITCH && plan->team->count > 1)
        result->note = assay_internf("above the links' %.4g %s, as bus bandwidth can be where the "
                                     "switches do the sums (NVLS)",
                                     peak, plan->bcase->unit->name);
}

void assay_note_link_users(assay_result *result, const assay_plan *plan,
                           const assay_monitor_client *monitor)
{
    bool is_unexplained =
        !result->blame && !*result->culprit &&
        (result->status == ASSAY_STATUS_ERROR || result->status == ASSAY_STATUS_TIMEOUT);

    for (size_t i = 0; i < monitor->count; i++) {
        const char *name = assay_device_name(monitor->cards[i].device);

        if (!assay_gpu_has_other_users(&monitor->cards[i]) ||
            (plan->cards == 1 && !assay_equal(name, result->peer)))
            continue;
        if (is_unexplained) {
            result->blame = ASSAY_BLAME_OTHER_USER;
            result->reason = assay_internf("others use %s: %s", name, result->reason);
        } else if (assay_result_is_slow(result) && result->cause_kind != ASSAY_CAUSE_SHARED) {
            result->cause_kind = ASSAY_CAUSE_SHARED;
            result->cause = assay_internf("others use %s, which takes part", name);
        }
        return;
    }
}
