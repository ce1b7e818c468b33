#include "monitor/node.h"

#include "monitor/host_files.h"
#include "monitor/infiniband.h"
#include "monitor/node_gpus.h"

static void read_boot(assay_node *node)
{
    double uptime_s = strtod(assay_attribute_text(assay_host_path("/proc"), "uptime"), NULL);

    node->boot = assay_attribute_text(assay_host_path("/proc/sys/kernel/random"), "boot_id");
    if (uptime_s > 0 && uptime_s < 1e10)
        node->uptime_seconds = uptime_s;
}

static void read_log(assay_node_sources *s, assay_node *node)
{
    s->log = assay_kernel_log_read(s->arena, node->uptime_seconds);
    ASSAY_EACH (event, s->log.events)
        ASSAY_APPEND(s->arena, node->events, *event);
    if (s->log.trouble)
        assay_node_add_unread(s->arena, node, ASSAY_SOURCE_KERNEL_LOG, s->log.trouble);
    else if (s->log.wrapped_at)
        assay_node_add_unread(
            s->arena, node, ASSAY_SOURCE_EARLIER_LOG,
            assay_internf("the kernel's log has wrapped, and starts at %s", s->log.wrapped_at));
}

static void read_memory_errors(assay_arena *arena, assay_node *node)
{
    const char *directory = assay_host_path("/sys/devices/system/edac/mc");
    assay_texts controllers = assay_directory_names(arena, directory, "mc[0-9]*");

    ASSAY_EACH_VALUE (name, controllers) {
        const char *controller = assay_internf("%s/%s", directory, name);

        assay_add_count(&node->memory_corrected, assay_attribute_count(controller, "ce_count", ""));
        assay_add_count(&node->memory_uncorrected,
                        assay_attribute_count(controller, "ue_count", ""));
    }
    if (node->memory_uncorrected < 0)
        assay_node_add_unread(arena, node, ASSAY_SOURCE_EDAC,
                              "no EDAC driver counts the errors of the host's memory");
}

/* A container may be shown only some adapters, or none. On the host, their driver may be missing.
 */
static void note_unlisted_adapters(const assay_node_sources *s, assay_node *node)
{
    ASSAY_EACH_VALUE (pci, s->bus.adapters) {
        bool is_listed = false;

        ASSAY_EACH (port, node->ports)
            is_listed |= assay_equal(port->pci, pci);
        if (!is_listed &&
            *assay_attribute_link(assay_internf("%s/%s", s->bus.directory, pci), "driver"))
            assay_node_add_unread(
                s->arena, node, ASSAY_SOURCE_INFINIBAND,
                assay_internf("/sys/class/infiniband does not show the adapter at %s", pci));
    }
    if (!s->bus.addresses.count && !node->ports.count)
        assay_node_add_unread(s->arena, node, ASSAY_SOURCE_INFINIBAND,
                              "/sys shows neither adapters nor the PCI bus");
}

/* Where the bus shows no card of NVIDIA's, its driver has nothing to add. */
static bool has_all_gpus(const assay_node_sources *s, const assay_node *node)
{
    ASSAY_EACH (gpu, node->gpus) {
        if (gpu->presence == ASSAY_GPU_HIDDEN || gpu->presence == ASSAY_GPU_UNREAD)
            return false;
    }
    return !assay_node_unread(node, ASSAY_SOURCE_AMDGPU) &&
           (s->bus.addresses.count || (s->request->asks_driver && !*s->nvidia.trouble.text));
}

/* A host whose GPUs are all AMD's has no need of NVML. */
static bool needs_nvml(const assay_pci_bus *bus)
{
    ASSAY_EACH (card, bus->cards) {
        if (!card->is_amd)
            return true;
    }
    return !bus->cards.count;
}

/* The workers wait for their drivers while this process reads the log. */
assay_node_reading assay_node_read(assay_arena *arena, const assay_node_request *request)
{
    assay_node_sources s = { arena, request, assay_pci_bus_read(arena),
                             .until_s = assay_now_s() + request->timeout_s };
    assay_node_reading reading = { .node = ASSAY_NEW(arena, assay_node) };
    assay_node *node = reading.node;
    assay_process ports = { 0 };

    if (request->asks_driver && needs_nvml(&s.bus))
        assay_survey_start(&s.nvidia, ASSAY_MONITOR_NVML, &(assay_texts){ 0 },
                           (request->is_check ? ASSAY_SURVEY_SENSORS : 0) |
                               (request->skips_inforom ? 0 : ASSAY_SURVEY_INFOROM));
    assay_ports_start(&ports, arena, node);
    node->host = assay_intern(assay_host_name());
    node->check = request->is_check;
    read_boot(node);
    read_log(&s, node);
    read_memory_errors(arena, node);
    assay_survey_finish(&s.nvidia, arena, s.until_s);
    assay_ports_finish(&ports, arena, node, s.until_s);
    assay_add_nvidia_gpus(&s, &reading);
    assay_add_amd_gpus(&s, &reading);
    if (!s.bus.addresses.count)
        assay_node_add_unread(arena, node, ASSAY_SOURCE_PCI,
                              assay_internf("%s shows no devices", s.bus.directory));
    note_unlisted_adapters(&s, node);
    assay_pci_paths_read(arena, &s.bus, &s.log, node);
    node->all_gpus = has_all_gpus(&s, node);
    node->time = assay_time_now();
    return reading;
}
