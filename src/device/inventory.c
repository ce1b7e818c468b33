#include "device/inventory.h"

#include "common/module.h"
#include "common/signals.h"
#include "common/subprocess.h"
#include "common/text.h"
#include "common/util.h"
#include "device/visibility.h"
#include "health/pcie_link.h"
#include "results/field.h"

#define HUNG_LISTING_S 5.0 /* a driver that is given less has not been shown to hang */

/* Slices of one card share its PCI address, so UUIDs decide where both have one. */
static bool same_hardware(const assay_info *a, const assay_info *b)
{
    if (a->kind == ASSAY_CPU || b->kind == ASSAY_CPU)
        return a->kind == b->kind;
    if (*a->uuid && *b->uuid)
        return strcmp(a->uuid + strcspn(a->uuid, "-"), b->uuid + strcspn(b->uuid, "-")) == 0;
    return *a->pci && strcmp(a->pci, b->pci) == 0 && a->partition == b->partition;
}

/*
 * OpenCL tells neither the memory's clock nor, on NVIDIA cards, the size of the last cache. OpenACC
 * and OpenMP tell less still. The units, which set some auto sizes, are always the best back
 * end's, so that all ways to a device do the same work. The cache is never taken to be smaller than
 * either says: a back end may use more of a CPU than the best one was allowed.
 */
static void borrow(assay_info *info, const assay_info *best)
{
    info->cache_bytes = assay_max(info->cache_bytes, best->cache_bytes);
    if (best->units)
        info->units = best->units;
    if (info->memory_bytes_per_s <= 0)
        info->memory_bytes_per_s = best->memory_bytes_per_s;
    if (info->clock_hz <= 0)
        info->clock_hz = best->clock_hz;
    if (!info->compute_capability)
        info->compute_capability = best->compute_capability;
    info->coherent_link |= best->coherent_link;
}

static void give_id(const assay_inventory *inventory, assay_listed_device *device)
{
    const assay_info *info = &device->info;
    const char *base = info->kind == ASSAY_CPU ? "cpu" : "gpu";
    int copy = 1;

    if (info->kind == ASSAY_GPU && (*info->uuid || *info->pci))
        base = *info->uuid ? info->uuid : info->pci;
    if (info->partition && base == info->pci)
        base = assay_internf("%s-p%u", info->pci, info->partition - 1);
    assay_print_to(device->id, sizeof device->id, "%s", base);
    /* Two OpenCL platforms may offer the same device. */
    for (const assay_listed_device *other = inventory->devices; other < device; other++) {
        if (other->backend == device->backend && strcmp(other->id, device->id) == 0)
            assay_print_to(device->id, sizeof device->id, "%s-%d", base, ++copy);
    }
}

void assay_inventory_add(assay_inventory *inventory, const char *backend, const assay_info *infos,
                         size_t count)
{
    inventory->devices =
        assay_resize(inventory->devices, inventory->count + count, sizeof *inventory->devices);
    for (size_t i = 0; i < count; i++, inventory->count++) {
        assay_listed_device *device = &inventory->devices[inventory->count];

        *device = (assay_listed_device){ .backend = backend, .index = i, .info = infos[i] };
        while (device->physical < inventory->count &&
               !same_hardware(&inventory->devices[device->physical].info, &infos[i]))
            device->physical++;
        borrow(&device->info, &inventory->devices[device->physical].info);
        assay_correct_by_model(&device->info);
        device->own_units = infos[i].units ? infos[i].units : device->info.units;
        give_id(inventory, device);
    }
}

static void hear_from(assay_inventory *inventory, assay_backend_state *state,
                      assay_process *process, double until_s, double timeout_s)
{
    assay_message message;
    int got = assay_process_recv(process, until_s, &message);

    if (got < 0) {
        assay_process_explain(process, &state->trouble);
    } else if (!got) {
        assay_err_set(&state->trouble,
                      timeout_s < HUNG_LISTING_S ? ASSAY_ERR_DEADLINE : ASSAY_ERR_DRIVER,
                      "the driver did not list its devices within %s; unless --timeout or "
                      "--deadline cut it short, see the kernel's log (dmesg)",
                      assay_text_seconds(timeout_s).text);
    } else {
        const assay_listing *listing = message.body;

        state->count = listing->count;
        state->trouble = listing->trouble;
        assay_inventory_add(inventory, state->name, listing->devices, listing->count);
        free(message.body);
    }
    assay_process_kill(process);
}

static void ask_for_list(assay_backend_state *state, assay_process *process)
{
    /* It takes no worker to find that a module is missing. */
    if (!assay_module_exists(state->name))
        assay_module_load(ASSAY_MODULE_BACKEND, state->name, &state->trouble);
    else if (!assay_process_start(process, state->name, &state->trouble))
        assay_channel_send(&process->channel, ASSAY_MSG_LIST, NULL, 0);
}

/* `only` is NULL for all back ends. */
static void take(assay_inventory *inventory, const char *only, double timeout_s)
{
    double until_s = assay_now_s() + timeout_s;
    assay_process *processes;
    size_t count = 0;

    while (assay_backend_names[count])
        count++;
    *inventory = (assay_inventory){ .backends = assay_new(count, sizeof *inventory->backends),
                                    .backend_count = count };
    processes = assay_new(count, sizeof *processes);
    for (size_t i = 0; i < count; i++) {
        inventory->backends[i].name = assay_backend_names[i];
        if (!only || assay_equal(only, assay_backend_names[i]))
            ask_for_list(&inventory->backends[i], &processes[i]);
    }
    for (size_t i = 0; i < count; i++) {
        assay_backend_state *state = &inventory->backends[i];

        if (processes[i].pid)
            hear_from(inventory, state, &processes[i], until_s, timeout_s);
        if (!state->count && *state->trouble.text && state->trouble.kind == ASSAY_ERR_FAILED &&
            !assay_stop_signal())
            ask_for_list(state, &processes[i]); /* once more, as nobody's fault is known */
        if (processes[i].pid)
            hear_from(inventory, state, &processes[i], until_s, timeout_s);
    }
    for (size_t i = 0; i < count; i++) {
        assay_backend_state *state = &inventory->backends[i];

        if (assay_equal(state->name, "cuda") &&
            assay_explain_unreached_cards(inventory, &state->trouble))
            assay_err_add_remedy(&state->trouble, "see 'assay doctor'");
        if (assay_equal(state->name, "opencl"))
            assay_explain_unreached_accelerators(inventory, &state->trouble);
    }
    free(processes);
}

void assay_inventory_take(assay_inventory *inventory, double timeout_s)
{
    take(inventory, NULL, timeout_s);
}

void assay_inventory_take_one(assay_inventory *inventory, const char *backend, double timeout_s)
{
    take(inventory, backend, timeout_s);
}

void assay_inventory_free(assay_inventory *inventory)
{
    free(inventory->backends);
    free(inventory->devices);
}

const char *assay_device_name(const assay_listed_device *device)
{
    return assay_internf("%s/%s:%s", assay_host_name(), device->backend, device->id);
}

const assay_pcie_path *assay_pcie_path_of(const assay_info *info, const char *pci_directory)
{
    static assay_arena arena;
    static ASSAY_MAP(assay_pcie_path) paths;
    const char *address = assay_copies_cross_pcie(info) ? info->pci : "";
    assay_pcie_path *path = ASSAY_MAP_FIND(paths, pci_directory, address, info->name);

    if (!path) {
        path = ASSAY_MAP_ENSURE(&arena, paths, pci_directory, address, info->name);
        *path = assay_pcie_path_read(&arena, pci_directory, address);
        assay_pcie_correct_card_speed(path, info);
    }
    return path;
}

assay_peaks assay_read_peaks(const assay_info *info, const char *pci_directory)
{
    assay_peaks peaks = assay_peaks_of(info);

    assay_add_link_peak(&peaks, info, assay_pcie_path_of(info, pci_directory));
    return peaks;
}

/* A back end gives 0 for a count that it does not know. */
static int64_t known_count(uint64_t count)
{
    return count ? (int64_t)count : -1;
}

/*
 * An AMD card's identity must not depend on the monitor, which a run may do without. It is read
 * once, as the driver withholds it while it resets the card.
 */
static const char *unique_id_of(const assay_info *info)
{
    static assay_arena arena;
    static ASSAY_MAP(const char *) ids;
    const char **id = ASSAY_MAP_ENSURE(&arena, ids, info->pci);
    char text[32] = "";

    if (!*id && *info->pci)
        assay_read_field(assay_internf(ASSAY_PCI_DIRECTORY "/%s/unique_id", info->pci), "", text,
                         sizeof text);
    if (!*id)
        *id = assay_intern(text);
    return *id;
}

assay_device assay_device_record(const assay_listed_device *device)
{
    const assay_info *info = &device->info;
    assay_peaks peaks = assay_read_peaks(info, ASSAY_PCI_DIRECTORY);
    const assay_model *model = assay_model_of(info);
    assay_device record = ASSAY_BLANK(assay_device);

    record.id = assay_device_name(device);
    record.host = assay_intern(assay_host_name());
    record.backend = device->backend;
    record.index = (int32_t)device->index;
    record.platform = (int32_t)info->platform - 1;
    record.kind = info->kind == ASSAY_CPU ? ASSAY_DEVICE_CPU : ASSAY_DEVICE_GPU;
    record.name = assay_intern(info->name);
    record.model = model->is_family ? "" : model->name;
    record.vendor = assay_intern(info->vendor);
    record.uuid = assay_intern(info->uuid);
    record.pci = assay_intern(info->pci);
    record.serial = unique_id_of(info);
    record.driver = assay_intern(info->driver);
    record.runtime = assay_intern(info->runtime);
    record.toolkit = assay_intern(info->toolkit);
    record.firmware = assay_intern(info->firmware);
    record.ecc = assay_enum_value(assay_ecc_words, info->ecc);
    if (info->compute_capability)
        record.compute_capability =
            assay_internf("%u.%u", info->compute_capability / 10, info->compute_capability % 10);
    record.architecture = assay_intern(info->architecture);
    if (info->pci_device_id)
        record.pci_device_id = assay_internf("0x%04x", info->pci_device_id);
    record.partition = (int32_t)info->partition - 1;
    record.units = (int32_t)known_count(device->own_units);
    record.threads = (int32_t)known_count(info->threads);
    record.cores = assay_intern(info->cores);
    record.isa = assay_intern(info->isa);
    record.warning = assay_intern(info->warning);
    record.clock_mhz = known_count((uint64_t)(info->clock_hz / 1e6));
    record.memory_bytes = known_count(info->memory_bytes);
    record.cache_bytes = known_count(info->cache_bytes);
    record.link = assay_intern(peaks.link);
    record.pcie = *assay_pcie_path_of(info, ASSAY_PCI_DIRECTORY);
    record.peaks = assay_peaks_to_record(&peaks);
    return record;
}

/* If a card has dropped out since the list was made, its number now belongs to another. */
static bool is_same_device(const assay_info *listed, const assay_info *wanted)
{
    if (strcmp(listed->uuid, wanted->uuid) != 0 || strcmp(listed->pci, wanted->pci) != 0 ||
        strcmp(listed->name, wanted->name) != 0 || strcmp(listed->runtime, wanted->runtime) != 0 ||
        listed->partition != wanted->partition)
        return false;
    return *wanted->uuid || *wanted->pci || listed->ordinal == wanted->ordinal;
}

int assay_device_open(const char *backend_name, const assay_info *wanted,
                      const struct assay_backend **backend, assay_dev **dev, assay_err *err)
{
    assay_info *devices = NULL;
    size_t count, i = 0;
    int status;

    if (!(*backend = assay_module_load(ASSAY_MODULE_BACKEND, backend_name, err)) ||
        (*backend)->list(&devices, &count, err))
        return -1;
    while (i < count && !is_same_device(&devices[i], wanted))
        i++;
    status = i < count ? (*backend)->open(devices[i].ordinal, dev, err)
                       : assay_fail_as(err, ASSAY_ERR_DEVICE,
                                       "the device has disappeared since the run began; see the "
                                       "kernel's log (dmesg)");
    free(devices);
    return status;
}
