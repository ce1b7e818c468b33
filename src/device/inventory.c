#include "device/inventory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "common/module.h"
#include "common/subprocess.h"
#include "common/text.h"
#include "common/util.h"
#include "health/peaks.h"
#include "results/json.h"

/* Slices of one card share its PCI address, so UUIDs decide where both have one. */
static bool same_hardware(const assay_info *a, const assay_info *b)
{
    if (a->kind == ASSAY_CPU || b->kind == ASSAY_CPU)
        return a->kind == b->kind;
    if (*a->uuid && *b->uuid)
        return strcmp(a->uuid + strcspn(a->uuid, "-"), b->uuid + strcspn(b->uuid, "-")) == 0;
    return *a->pci && strcmp(a->pci, b->pci) == 0;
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
        assay_err_set(&state->trouble, ASSAY_ERR_FAILED,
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

void assay_inventory_take(assay_inventory *inventory, double timeout_s)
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
        assay_backend_state *state = &inventory->backends[i];

        state->name = assay_backend_names[i];
        if (!assay_process_start(&processes[i], state->name, &state->trouble))
            assay_channel_send(&processes[i].channel, ASSAY_MSG_LIST, NULL, 0);
    }
    for (size_t i = 0; i < count; i++) {
        if (processes[i].pid)
            hear_from(inventory, &inventory->backends[i], &processes[i], until_s, timeout_s);
    }
    free(processes);
}

void assay_inventory_free(assay_inventory *inventory)
{
    free(inventory->backends);
    free(inventory->devices);
}

const char *assay_host_name(void)
{
    static struct utsname names;

    uname(&names);
    return names.nodename;
}

char *assay_device_name(const assay_listed_device *device)
{
    return assay_format("%s/%s:%s", assay_host_name(), device->backend, device->id);
}

static void set_count(json_t *record, const char *key, uint64_t value)
{
    if (value)
        json_object_set_new(record, key, json_integer((json_int_t)value));
}

static void add_limits(json_t *record, const assay_info *info)
{
    static const char *const keys[ASSAY_PEAK_KINDS] = {
        [ASSAY_PEAK_MEMORY] = "memory",
        [ASSAY_PEAK_LOCAL] = "local",
        [ASSAY_PEAK_BUS] = "bus",
        [ASSAY_PEAK_FP32] = "fp32",
        [ASSAY_PEAK_FP64] = "fp64",
        [ASSAY_PEAK_FP16] = "fp16",
        [ASSAY_PEAK_INT32] = "int32",
        [ASSAY_PEAK_TENSOR_FP64] = "tensor_fp64",
        [ASSAY_PEAK_TENSOR_TF32] = "tensor_tf32",
        [ASSAY_PEAK_TENSOR_FP16] = "tensor_fp16",
        [ASSAY_PEAK_TENSOR_BF16] = "tensor_bf16",
        [ASSAY_PEAK_TENSOR_FP8] = "tensor_fp8",
        [ASSAY_PEAK_TENSOR_INT8] = "tensor_int8",
    };
    assay_peaks limits = assay_peaks_of(info, ASSAY_PCI_FOLDER);
    json_t *object = json_object();

    for (int i = 0; i < ASSAY_PEAK_KINDS; i++) {
        if (limits.per_s[i] > 0)
            assay_record_set_number(object, keys[i], limits.per_s[i] / 1e9);
    }
    assay_record_set_text(record, "link", limits.link);
    json_object_set_new(record, "limits", object);
}

json_t *assay_device_record(const assay_listed_device *device)
{
    const assay_info *info = &device->info;
    char *name = assay_device_name(device);
    json_t *record = json_pack("{ss}", "record", "device");
    char capability[16] = "";

    if (info->compute_capability)
        assay_print_to(capability, sizeof capability, "%u.%u", info->compute_capability / 10,
                       info->compute_capability % 10);
    assay_record_set_text(record, "device", name);
    assay_record_set_text(record, "host", assay_host_name());
    assay_record_set_text(record, "backend", device->backend);
    json_object_set_new(record, "index", json_integer((json_int_t)device->index));
    if (info->platform)
        json_object_set_new(record, "platform", json_integer(info->platform - 1));
    assay_record_set_text(record, "kind", info->kind == ASSAY_CPU ? "cpu" : "gpu");
    assay_record_set_text(record, "name", info->name);
    assay_record_set_text(record, "vendor", info->vendor);
    assay_record_set_text(record, "uuid", info->uuid);
    assay_record_set_text(record, "pci", info->pci);
    assay_record_set_text(record, "driver", info->driver);
    assay_record_set_text(record, "runtime", info->runtime);
    assay_record_set_text(record, "toolkit", info->toolkit);
    assay_record_set_text(record, "firmware", info->firmware);
    assay_record_set_text(record, "ecc", info->ecc);
    assay_record_set_text(record, "compute_capability", capability);
    set_count(record, "units", device->own_units);
    set_count(record, "threads", info->threads);
    assay_record_set_text(record, "cores", info->cores);
    assay_record_set_text(record, "isa", info->isa);
    assay_record_set_text(record, "warning", info->warning);
    set_count(record, "clock_mhz", (uint64_t)(info->clock_hz / 1e6));
    set_count(record, "memory_bytes", info->memory_bytes);
    set_count(record, "cache_bytes", info->cache_bytes);
    add_limits(record, info);
    free(name);
    return record;
}
