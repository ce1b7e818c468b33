#include "monitor/pci_bus.h"

#include <stdio.h>
#include <unistd.h>

#include "device/topology.h"
#include "health/pcie_link.h"
#include "monitor/host_files.h"

/* PCI vendor IDs, and classes with their subclasses. */
enum {
    AMD = 0x1002,
    NVIDIA = 0x10de,
    CLASS_INFINIBAND = 0x0207,
    CLASS_VGA = 0x0300,
    CLASS_3D = 0x0302,
    CLASS_OTHER_DISPLAY = 0x0380,
    CLASS_ACCELERATOR = 0x1200
};

/* Places in a function's configuration space, from the PCI Express specification. */
enum {
    CONFIG_BYTES = 4096,
    EXTENDED_CAPABILITIES = 0x100,
    ACS_CAPABILITY = 0x000d,
    ACS_CONTROL = 6,
    ACS_REDIRECTS = 0x0c /* of peers' requests, and of their completions */
};

static const char *directory_of(const assay_pci_bus *bus, const char *pci)
{
    return assay_internf("%s/%s", bus->directory, pci);
}

/* Only an administrator gets more than the first 64 bytes. Each word read is a bus cycle. */
static bool read_config(const char *directory, unsigned offset, uint32_t *word)
{
    FILE *file = fopen(assay_internf("%s/config", directory), "re");
    unsigned char bytes[4];
    bool whole = file && pread(fileno(file), bytes, sizeof bytes, offset) == sizeof bytes;

    if (file)
        fclose(file);
    *word = 0;
    for (size_t i = 0; whole && i < sizeof bytes; i++)
        *word |= (uint32_t)bytes[i] << 8 * i;
    return whole;
}

/* Nothing answers a read with all ones. A virtual function has that in its first word, by design.
 */
static bool is_silent(const char *directory)
{
    uint32_t command_and_status;

    return read_config(directory, 4, &command_and_status) && command_and_status == UINT32_MAX;
}

static bool has_bound_twin(const assay_pci_bus *bus, const char *directory, const char *driver)
{
    const char *model = assay_attribute_text(directory, "device");

    ASSAY_EACH_VALUE (pci, bus->addresses) {
        const char *other = directory_of(bus, pci);

        if (assay_equal(assay_attribute_link(other, "driver"), driver) &&
            assay_equal(assay_attribute_text(other, "device"), model))
            return true;
    }
    return false;
}

/*
 * A card with another driver is kept for a virtual machine or a console. One with none counts if it
 * has no display to drive, or if the driver has taken others of its model.
 */
static void add_card(assay_arena *arena, assay_pci_bus *bus, const char *pci, int64_t class)
{
    const char *directory = directory_of(bus, pci);
    int64_t vendor = assay_attribute_count(directory, "vendor", "");
    const char *own = vendor == AMD ? "amdgpu" : "nvidia";
    const char *driver = assay_attribute_link(directory, "driver");

    if ((vendor != AMD && vendor != NVIDIA) || *assay_attribute_link(directory, "physfn"))
        return;
    if (*driver ? assay_equal(driver, own)
                : class == CLASS_3D || class == CLASS_ACCELERATOR ||
                      has_bound_twin(bus, directory, own))
        ASSAY_APPEND(arena, bus->cards,
                     (assay_bus_card){ pci, vendor == AMD, *driver != '\0', is_silent(directory) });
}

static int by_address(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

assay_pci_bus assay_pci_bus_read(assay_arena *arena)
{
    assay_pci_bus bus = { .directory = assay_host_path(ASSAY_PCI_DIRECTORY) };

    bus.addresses = assay_directory_names(arena, bus.directory, "*:*");
    ASSAY_SORT(bus.addresses, by_address);
    ASSAY_EACH_VALUE (pci, bus.addresses) {
        const char *directory = directory_of(&bus, pci);
        int64_t class = assay_attribute_count(directory, "class", "") / 256;

        if (class == CLASS_VGA || class == CLASS_3D || class == CLASS_OTHER_DISPLAY ||
            class == CLASS_ACCELERATOR)
            add_card(arena, &bus, pci, class);
        else if (class == CLASS_INFINIBAND && !*assay_attribute_link(directory, "physfn") &&
                 !strstr(assay_attribute_link(directory, "driver"), "vfio"))
            ASSAY_APPEND(arena, bus.adapters, pci);
    }
    return bus;
}

typedef struct {
    assay_arena *arena;
    const assay_pci_bus *bus;
    const assay_kernel_log *log;
    assay_node *node;
    assay_tally counted, asked_for_acs;
    bool has_counters;
} path_reader;

/* The log tells of the same errors as the counters, and stands in where the kernel has none. */
static void count_errors(path_reader *r, const char *pci, const char *serves)
{
    const char *directory = directory_of(r->bus, pci);
    const assay_logged_device *logged = ASSAY_MAP_FIND(r->log->devices, pci);
    assay_aer_counts counts;

    if (!*pci || assay_tally_add(r->arena, &r->counted, pci) > 1)
        return;
    counts = (assay_aer_counts){
        pci, serves, assay_attribute_count(directory, "aer_dev_correctable", "TOTAL_ERR_COR"),
        assay_attribute_count(directory, "aer_dev_nonfatal", "TOTAL_ERR_NONFATAL"),
        assay_attribute_count(directory, "aer_dev_fatal", "TOTAL_ERR_FATAL")
    };
    r->has_counters |= counts.corrected >= 0;
    if (logged && counts.corrected < 0)
        counts =
            (assay_aer_counts){ pci, serves, logged->corrected, logged->nonfatal, logged->fatal };
    if (counts.corrected > 0 || counts.nonfatal > 0 || counts.fatal > 0)
        ASSAY_APPEND(r->arena, r->node->aer, counts);
}

static void read_acs(path_reader *r, const char *port)
{
    const char *directory = directory_of(r->bus, port);
    unsigned at = EXTENDED_CAPABILITIES;
    uint32_t word;

    if (assay_tally_add(r->arena, &r->asked_for_acs, port) > 1)
        return;
    for (int left = CONFIG_BYTES / 4; left && at >= EXTENDED_CAPABILITIES; left--) {
        if (!read_config(directory, at, &word)) {
            assay_node_add_unread(r->arena, r->node, ASSAY_SOURCE_ACS,
                                  "only root may read the settings of the PCIe switches");
            return;
        }
        if ((word & 0xffff) == ACS_CAPABILITY) {
            if (read_config(directory, at + ACS_CONTROL, &word) && word & ACS_REDIRECTS)
                ASSAY_APPEND(r->arena, r->node->gpudirect.acs_redirects, port);
            return;
        }
        at = word >> 20 & ~3u;
    }
}

/* The last link of a path ends at a root port, where ACS redirects nothing that a switch could
 * keep. */
static assay_pcie_path read_path(path_reader *r, const char *pci, bool for_gpudirect)
{
    assay_pcie_path path = assay_pcie_path_read(r->arena, r->bus->directory, pci);

    count_errors(r, pci, pci);
    for (size_t i = 0; i < path.links.count; i++) {
        count_errors(r, path.links.items[i].device, pci);
        count_errors(r, path.links.items[i].port, pci);
        if (for_gpudirect && !path.is_virtual && i + 1 < path.links.count)
            read_acs(r, path.links.items[i].port);
    }
    return path;
}

/* NVIDIA's open kernel module exports a GPU's memory as a dma-buf, which RDMA takes from
 * Linux 5.12. */
static void read_gpudirect_modules(assay_arena *arena, assay_node *node)
{
    const char *version = assay_attribute_text(assay_host_path("/proc/driver/nvidia"), "version");
    const char *release = assay_attribute_text(assay_host_path("/proc/sys/kernel"), "osrelease");
    const char *modules = assay_host_path("/sys/module");

    node->gpudirect.peermem = assay_directory_names(arena, modules, "nv*_peer*mem").count > 0;
    node->gpudirect.dma_buf = strstr(version, "Open Kernel") && strverscmp(release, "5.12") >= 0;
    if (!node->gpudirect.peermem &&
        (!*version || !*release || !assay_directory_names(arena, modules, "nvidia").count))
        assay_node_add_unread(arena, node, ASSAY_SOURCE_GPUDIRECT,
                              "/proc and /sys do not show which of NVIDIA's modules are loaded");
}

void assay_pci_paths_read(assay_arena *arena, const assay_pci_bus *bus, const assay_kernel_log *log,
                          assay_node *node)
{
    path_reader r = { arena, bus, log, .node = node };
    bool has_fabric = assay_node_active_ports(node) > 0, uses_gpudirect = false;

    ASSAY_EACH (gpu, node->gpus) {
        bool for_gpudirect = has_fabric && *gpu->uuid;
        assay_pcie_path path = read_path(&r, gpu->pci, for_gpudirect);

        if (gpu->presence == ASSAY_GPU_PRESENT && path.links.count)
            gpu->pcie_speeds = assay_pcie_speeds_read(arena, bus->directory, &path);
        uses_gpudirect |= for_gpudirect;
        node->gpudirect.iommu_translates |=
            for_gpudirect && path.links.count && !path.is_virtual &&
            assay_starts_with(assay_attribute_text(directory_of(bus, gpu->pci), "iommu_group/type"),
                              "DMA");
    }
    ASSAY_EACH (port, node->ports) {
        assay_pcie_path path = read_path(&r, port->pci, false);

        if (path.links.count && !path.is_virtual) {
            port->pcie = assay_pcie_speeds_read(arena, bus->directory, &path).items[0];
            port->pcie_max = assay_pcie_hop_speed(&path, path.links.items);
        }
    }
    if (uses_gpudirect)
        read_gpudirect_modules(arena, node);
    if (r.counted.count && !r.has_counters)
        assay_node_add_unread(arena, node, ASSAY_SOURCE_AER,
                              "the kernel keeps no counts of PCIe errors for these devices");
}
