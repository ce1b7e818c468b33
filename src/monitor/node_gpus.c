#include "monitor/node_gpus.h"

#include <fcntl.h>
#include <time.h>
#include <unistd.h>

#include "common/text.h"
#include "device/inventory.h"
#include "health/pcie_link.h"
#include "monitor/card_records.h"
#include "monitor/host_files.h"

#define HUNG_S 10.0        /* a driver that is given less has not been shown to hang */
#define COUNTER_LAG_S 60.0 /* the count of an ECC error may follow its Xid */

enum {
    XID_DOUBLE_BIT = 48,
    XID_OFF_THE_BUS = 79
};

static assay_gpu_state *gpu_at(const assay_node *node, const char *pci)
{
    ASSAY_EACH (gpu, node->gpus) {
        if (assay_equal(gpu->pci, pci))
            return gpu;
    }
    return NULL;
}

static const assay_log_event *find_xid(const assay_node *node, const char *pci, int64_t code)
{
    ASSAY_EACH (event, node->events) {
        if (event->kind == ASSAY_EVENT_XID && event->code == code && assay_equal(event->pci, pci))
            return event;
    }
    return NULL;
}

/*
 * A reset leaves no line in the log, but it clears the action that the driver asked for, and its
 * count of errors. An Xid after it would have come with the GPU's name, which ends the earlier
 * ones.
 */
static void drop_events_before_reset(assay_node *node, const assay_gpu_state *gpu,
                                     const assay_surveyed_card *card)
{
    const assay_log_event *double_bit = find_xid(node, gpu->pci, XID_DOUBLE_BIT);
    bool was_reset = (gpu->recovery == ASSAY_RECOVERY_NONE &&
                      find_xid(node, gpu->pci, ASSAY_XID_RECOVERY_ACTION)) ||
                     (double_bit && card->state.counts[ASSAY_UNCORRECTED_ECC] == 0 &&
                      gpu->recovery <= ASSAY_RECOVERY_NONE &&
                      assay_time_seconds(double_bit->time) < (double)time(NULL) - COUNTER_LAG_S);

    ASSAY_DROP(event, node->events,
               assay_equal(event->pci, gpu->pci) &&
                   (was_reset || (gpu->recovery && event->code == ASSAY_XID_RECOVERY_ACTION)));
}

/* Whether this process may open more of the driver's cards than the driver has shown it. */
static bool has_unexplained_files(const assay_node_sources *s)
{
    assay_texts files = assay_directory_names(s->arena, assay_host_path("/dev"), "nvidia[0-9]*");
    size_t usable = 0;
    char excluded[16];

    ASSAY_EACH_VALUE (file, files)
        usable += !faccessat(AT_FDCWD, assay_host_path("/dev/%s", file), R_OK | W_OK, AT_EACCESS);
    if (assay_read_field(assay_host_path("/proc/driver/nvidia/params"), "ExcludedGpus", excluded,
                         sizeof excluded) &&
        strstr(excluded, "GPU-"))
        return false;
    return usable > s->nvidia.cards.count;
}

/* Says what has become of a card on the bus that the driver has not described. */
static void explain_absence(const assay_node_sources *s, const assay_node *node,
                            const assay_bus_card *card, assay_gpu_state *gpu)
{
    const assay_logged_device *logged = ASSAY_MAP_FIND(s->log.devices, card->pci);
    bool has_list = s->request->asks_driver && !*s->nvidia.trouble.text;

    gpu->pci = card->pci;
    if (card->is_silent || (has_list && gpu->presence != ASSAY_GPU_HIDDEN &&
                            find_xid(node, card->pci, XID_OFF_THE_BUS))) {
        gpu->presence = ASSAY_GPU_LOST;
    } else if (gpu->presence) {
        return;
    } else if (!has_list) {
        gpu->presence = ASSAY_GPU_UNREAD;
    } else if (!card->is_bound) {
        gpu->presence = ASSAY_GPU_UNUSABLE;
        gpu->reason = "no driver has taken it";
    } else if (logged && logged->start_failed) {
        gpu->presence = ASSAY_GPU_UNUSABLE;
        gpu->reason = "the driver could not start it (RmInitAdapter failed)";
    } else if (has_unexplained_files(s)) {
        gpu->presence = ASSAY_GPU_UNUSABLE;
        gpu->reason = "the driver does not show it";
    } else {
        gpu->presence = ASSAY_GPU_HIDDEN;
    }
}

/* NVML lists cards in the order of their addresses, and has none for a card that it cannot reach.
 */
static void add_cards_of_bus(const assay_node_sources *s, assay_node *node)
{
    size_t on_bus = 0, place = 0, listed = node->gpus.count;

    ASSAY_EACH (card, s->bus.cards)
        on_bus += !card->is_amd;
    ASSAY_EACH (card, s->bus.cards) {
        assay_gpu_state *gpu = gpu_at(node, card->pci);

        if (card->is_amd)
            continue;
        if (!gpu && on_bus == listed && !*node->gpus.items[place].pci) {
            gpu = &node->gpus.items[place];
        } else if (!gpu) {
            gpu = assay_fields_blank(&assay_gpu_state_fields, ASSAY_PUSH(s->arena, node->gpus));
            gpu->index = (int32_t)place;
        }
        if (gpu->presence != ASSAY_GPU_PRESENT)
            explain_absence(s, node, card, gpu);
        place++;
    }
}

/* A port with hot plugging takes a card that has fallen off out of the bus's list too. */
static void add_removed_cards(const assay_node_sources *s, assay_node *node)
{
    ASSAY_EACH (event, node->events) {
        bool is_on_bus = false;
        assay_gpu_state *gpu;

        ASSAY_EACH_VALUE (pci, s->bus.addresses)
            is_on_bus |= assay_equal(pci, event->pci);
        if (event->kind != ASSAY_EVENT_XID || event->code != XID_OFF_THE_BUS || is_on_bus ||
            gpu_at(node, event->pci))
            continue;
        gpu = gpu_at(node, "");
        if (!gpu && !s->bus.addresses.count)
            continue;
        if (!gpu)
            gpu = assay_fields_blank(&assay_gpu_state_fields, ASSAY_PUSH(s->arena, node->gpus));
        gpu->pci = event->pci;
        gpu->presence = ASSAY_GPU_LOST;
    }
}

/* NVML's own errors count against the driver only on a host that has its cards. */
static void note_unread(const assay_node_sources *s, assay_node *node)
{
    const assay_survey *survey = &s->nvidia;
    bool has_hung = survey->timed_out && s->request->timeout_s >= HUNG_S;
    bool is_needless = survey->trouble.kind == ASSAY_ERR_ABSENT && !node->gpus.count;

    if (*survey->trouble.text && !is_needless) {
        assay_node_add_unread(s->arena, node, ASSAY_SOURCE_NVML,
                              survey->timed_out
                                  ? assay_internf("%s (it had %s)", survey->trouble.text,
                                                  assay_text_seconds(s->request->timeout_s).text)
                                  : survey->trouble.text);
        node->unread.items[node->unread.count - 1].driver_fault =
            has_hung || (survey->trouble.kind == ASSAY_ERR_DRIVER && node->gpus.count);
    }
    if (!s->request->asks_driver && node->gpus.count)
        assay_node_add_unread(s->arena, node, ASSAY_SOURCE_NVML,
                              "the run monitors none of its cards");
    if (s->request->skips_inforom && survey->cards.count)
        assay_node_add_unread(s->arena, node, ASSAY_SOURCE_INFOROM,
                              "a run reads it only at its end");
    ASSAY_EACH (card, survey->cards) {
        const assay_gpu_state *gpu = &node->gpus.items[card->place];

        if (gpu->presence == ASSAY_GPU_UNREAD)
            assay_node_add_unread(s->arena, node, ASSAY_SOURCE_NVML,
                                  assay_internf("GPU%d: %s", gpu->index, gpu->reason));
        if (gpu->presence == ASSAY_GPU_PRESENT && card->state.sensor_error)
            assay_node_add_unread(
                s->arena, node, ASSAY_SOURCE_NVML,
                assay_internf("GPU%d: NVML cannot read the card (error %u); see whether nvidia-smi "
                              "can",
                              gpu->index, card->state.sensor_error));
        if (card->details.sram_forbidden)
            assay_node_add_unread(s->arena, node, ASSAY_SOURCE_SRAM,
                                  "only root may ask whether a GPU's SRAM has had too many errors");
    }
}

/* The device has the ID that a run would give it, so that the two tell of the same hardware. */
static assay_device describe_card(const assay_node_sources *s, const assay_gpu_state *gpu,
                                  const char *backend, const char *vendor)
{
    assay_device device = ASSAY_BLANK(assay_device);

    device.id =
        assay_internf("%s/%s:%s", assay_host_name(), backend, *gpu->uuid ? gpu->uuid : gpu->pci);
    assay_device_complete(&device);
    device.index = gpu->index;
    device.kind = ASSAY_DEVICE_GPU;
    device.name = gpu->name;
    device.vendor = vendor;
    device.uuid = gpu->uuid;
    device.pci = gpu->pci;
    if (gpu->c2c.count <= 0 && assay_model_of_record(&device)->c2c_gb_per_s <= 0)
        device.pcie = assay_pcie_path_read(s->arena, s->bus.directory, gpu->pci);
    device.link = assay_pcie_describe(assay_pcie_card_speed(&device.pcie));
    return device;
}

/* `card` is NULL for a GPU that the driver does not list. */
static void add_device(const assay_node_sources *s, assay_node_reading *reading,
                       assay_device device, const assay_gpu_state *gpu,
                       const assay_surveyed_card *card)
{
    assay_health health =
        assay_card_health(s->arena, gpu->presence == ASSAY_GPU_PRESENT ? &card->state : NULL,
                          !assay_is_nvidia(&device));

    if (card)
        assay_card_facts_describe(&card->facts, &device);
    health.device = device.id;
    ASSAY_APPEND(s->arena, reading->devices, device);
    ASSAY_APPEND(s->arena, reading->healths, health);
}

void assay_add_nvidia_gpus(const assay_node_sources *s, assay_node_reading *reading)
{
    assay_node *node = reading->node;

    ASSAY_EACH (card, s->nvidia.cards) {
        assay_gpu_state gpu = assay_card_gpu_state(card, s->request->is_check);

        ASSAY_APPEND(s->arena, node->gpus, gpu);
        if (gpu.presence == ASSAY_GPU_PRESENT)
            drop_events_before_reset(node, &gpu, card);
    }
    add_cards_of_bus(s, node);
    add_removed_cards(s, node);
    note_unread(s, node);
    for (size_t i = 0; i < node->gpus.count; i++) {
        assay_gpu_state *gpu = &node->gpus.items[i];
        const assay_surveyed_card *card =
            i < s->nvidia.cards.count ? &s->nvidia.cards.items[i] : NULL;
        const assay_logged_device *logged = ASSAY_MAP_FIND(s->log.devices, gpu->pci);
        assay_device device;

        if (!*gpu->uuid && gpu->presence == ASSAY_GPU_LOST && logged && logged->uuid)
            gpu->uuid = logged->uuid;
        if (!s->request->is_check || !*gpu->uuid || gpu->presence > ASSAY_GPU_LOST)
            continue;
        device = describe_card(s, gpu, "cuda", "NVIDIA");
        device.ecc = assay_enum_value(assay_ecc_words, card ? card->details.ecc : "");
        add_device(s, reading, device, gpu, card);
    }
}

/* An AMD card's identity rests on the name that OpenCL gives it. A card in partitions has several.
 */
static void add_amd_devices(const assay_node_sources *s, assay_node_reading *reading,
                            const assay_inventory *inventory, assay_gpu_state *gpu,
                            const assay_surveyed_card *card)
{
    const char *directory = assay_internf("%s/%s", s->bus.directory, gpu->pci);
    assay_device device;

    for (size_t i = 0; i < inventory->count; i++) {
        const assay_listed_device *listed = &inventory->devices[i];

        if (listed->physical == i && assay_equal(listed->info.pci, gpu->pci)) {
            gpu->name = assay_intern(listed->info.name);
            add_device(s, reading, assay_device_record(listed), gpu, card);
        }
    }
    /* Without OpenCL, only a card that counts its errors is taken to be meant for computing. */
    if (*gpu->name || card->state.counts[ASSAY_UNCORRECTED_ECC] < 0)
        return;
    gpu->name = assay_attribute_text(directory, "product_name");
    device = describe_card(s, gpu, "opencl", "AMD");
    device.serial = assay_attribute_text(directory, "unique_id");
    add_device(s, reading, device, gpu, card);
}

static void survey_amd_gpus(const assay_node_sources *s, assay_node_reading *reading,
                            const assay_texts *addresses)
{
    bool computes = addresses->count == reading->node->gpus.count;
    assay_inventory inventory = { 0 };
    assay_survey survey;

    assay_survey_start(&survey, ASSAY_MONITOR_AMDGPU, addresses, ASSAY_SURVEY_SENSORS);
    assay_survey_finish(&survey, s->arena, fmax(s->until_s, assay_now_s() + 1));
    /* The graphics in the processor of a host with other cards are not worth starting OpenCL. */
    ASSAY_EACH (card, survey.cards)
        computes |= card->answered && card->state.counts[ASSAY_UNCORRECTED_ECC] >= 0;
    if (computes)
        assay_inventory_take(&inventory, s->request->timeout_s);
    if (*survey.trouble.text)
        assay_node_add_unread(s->arena, reading->node, ASSAY_SOURCE_AMDGPU, survey.trouble.text);
    ASSAY_EACH (card, survey.cards) {
        assay_gpu_state *gpu = gpu_at(reading->node, addresses->items[card->place]);
        assay_gpu_state read = assay_card_gpu_state(card, true);

        read.index = gpu->index;
        read.pci = gpu->pci;
        *gpu = read;
        if (gpu->presence == ASSAY_GPU_PRESENT)
            add_amd_devices(s, reading, &inventory, gpu, card);
        else if (gpu->presence == ASSAY_GPU_UNREAD)
            assay_node_add_unread(s->arena, reading->node, ASSAY_SOURCE_AMDGPU, gpu->reason);
    }
    assay_inventory_free(&inventory);
}

/* A run's own monitor reads all that amdgpu tells, so only a check surveys the cards. */
void assay_add_amd_gpus(const assay_node_sources *s, assay_node_reading *reading)
{
    assay_texts working = { 0 };
    int32_t index = 0;

    ASSAY_EACH (card, s->bus.cards) {
        assay_gpu_state gpu = ASSAY_BLANK(assay_gpu_state);

        if (!card->is_amd)
            continue;
        gpu.index = index++;
        gpu.pci = card->pci;
        gpu.presence = card->is_silent  ? ASSAY_GPU_LOST
                       : card->is_bound ? ASSAY_GPU_PRESENT
                                        : ASSAY_GPU_UNUSABLE;
        gpu.reason = gpu.presence == ASSAY_GPU_UNUSABLE ? "no driver has taken it" : "";
        ASSAY_APPEND(s->arena, reading->node->gpus, gpu);
        if (gpu.presence == ASSAY_GPU_PRESENT)
            ASSAY_APPEND(s->arena, working, card->pci);
    }
    if (working.count && s->request->is_check)
        survey_amd_gpus(s, reading, &working);
}
