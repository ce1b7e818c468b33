#include "monitor/card_records.h"

#include "health/device_faults.h"
#include "monitor/telemetry.h"

void assay_card_facts_describe(const assay_card_facts *facts, assay_device *device)
{
    if (*facts->serial)
        device->serial = assay_intern(facts->serial);
    device->parent = assay_intern(facts->parent);
    if (*facts->firmware)
        device->firmware = assay_intern(facts->firmware);
    if (*facts->driver)
        device->driver = assay_intern(facts->driver);
    if (facts->power_limit_w > 0)
        device->power_limit_w = facts->power_limit_w;
    if (facts->default_power_limit_w > 0)
        device->default_power_limit_w = facts->default_power_limit_w;
    device->part_number = assay_intern(facts->part_number);
    if (facts->module_id)
        device->module_id = (int32_t)facts->module_id;
    if (facts->nvlinks.known)
        device->nvlinks = (int32_t)facts->nvlinks.up;
    if (facts->nvlinks.gb_per_s > 0)
        device->nvlink_gb_per_s = facts->nvlinks.gb_per_s;
}

static assay_gpu_links links_of(const assay_card_links *links)
{
    if (!links->known)
        return (assay_gpu_links){ -1, -1, -1, NAN };
    return (assay_gpu_links){ (int32_t)links->count, (int32_t)links->up,
                              links->to_switch ? (int32_t)links->to_switch : -1,
                              links->gb_per_s > 0 ? links->gb_per_s : NAN };
}

static assay_gpu_presence presence_of(const assay_surveyed_card *card)
{
    if (card->identity.is_lost || card->details.is_lost || card->state.lost)
        return ASSAY_GPU_LOST;
    if (card->identity.is_forbidden)
        return ASSAY_GPU_HIDDEN;
    if (card->trouble.kind == ASSAY_ERR_DEVICE)
        return ASSAY_GPU_UNUSABLE;
    return !card->answered || *card->trouble.text ? ASSAY_GPU_UNREAD : ASSAY_GPU_PRESENT;
}

static void add_sensors(const assay_surveyed_card *card, assay_gpu_state *gpu)
{
    const assay_reading *now = &card->reading;

    gpu->sensors = assay_telemetry_sensors(&(assay_telemetry){
        .readings = 1,
        .clock_mhz = now->clock_mhz,
        .memory_clock_mhz = now->memory_clock_mhz,
        .power_w = now->power_w,
        .temperature_c = now->temperature_c,
        .throttled = now->throttled,
        .generation = now->generation,
        .width = now->width,
        .other_procs = now->processes,
    });
    if (card->details.memory_temperature_c > 0)
        gpu->memory_temperature_c = (int32_t)card->details.memory_temperature_c;
    gpu->busy_percent = (int32_t)lround(100 * card->use.busy);
    gpu->used_bytes = (int64_t)card->use.bytes;
}

assay_gpu_state assay_card_gpu_state(const assay_surveyed_card *card, bool with_sensors)
{
    const assay_card_details *details = &card->details;
    assay_gpu_state gpu = ASSAY_BLANK(assay_gpu_state);

    gpu.index = (int32_t)card->place;
    gpu.pci = assay_intern(card->identity.pci);
    gpu.uuid = assay_intern(card->identity.uuid);
    gpu.name = assay_intern(card->identity.name);
    gpu.presence = presence_of(card);
    gpu.reason = assay_intern(card->trouble.text);
    if (gpu.presence != ASSAY_GPU_PRESENT)
        return gpu;
    gpu.mig = details->mig;
    gpu.virtualization = details->virtualization;
    gpu.nvlinks = links_of(&card->facts.nvlinks);
    gpu.c2c = links_of(&details->c2c);
    gpu.fabric = details->fabric;
    gpu.recovery = details->recovery;
    gpu.flags = details->flags;
    if (details->has_lifetime_ecc) {
        gpu.lifetime_corrected_ecc = details->lifetime_corrected_ecc;
        gpu.lifetime_uncorrected_ecc = details->lifetime_uncorrected_ecc;
    }
    if (with_sensors)
        add_sensors(card, &gpu);
    return gpu;
}

assay_health assay_card_health(assay_arena *arena, const assay_card_state *state, bool is_amd)
{
    assay_health health = ASSAY_BLANK(assay_health);
    assay_gpu_faults faults;

    health.time = assay_time_now();
    if (state) {
        memcpy(health.counts.of, state->counts, sizeof health.counts.of);
        health.events = assay_find_gpu_events(arena, state, state);
    } else {
        health.events.conditions = ASSAY_CONDITION_LOST;
    }
    faults = assay_find_gpu_faults(arena, &health.events, is_amd);
    ASSAY_EACH (fault, faults)
        ASSAY_APPEND(arena, health.faults, fault->text);
    return health;
}
