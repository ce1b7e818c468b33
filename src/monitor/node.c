#include "monitor/node.h"

#include "monitor/card_records.h"

static assay_device describe_nvidia(const assay_gpu_state *gpu, const assay_surveyed_card *card)
{
    assay_device device = ASSAY_BLANK(assay_device);

    device.id = assay_internf("%s/cuda:%s", assay_host_name(), gpu->uuid);
    assay_device_complete(&device);
    device.index = gpu->index;
    device.kind = ASSAY_DEVICE_GPU;
    device.name = gpu->name;
    device.vendor = "NVIDIA";
    device.uuid = gpu->uuid;
    device.pci = gpu->pci;
    device.ecc = assay_enum_value(assay_ecc_words, card->details.ecc);
    assay_card_facts_describe(&card->facts, &device);
    return device;
}

assay_node_reading assay_node_read(assay_arena *arena, const assay_node_request *request)
{
    assay_node_reading reading = { .node = ASSAY_NEW(arena, assay_node) };
    assay_node *node = reading.node;
    assay_survey nvidia = { 0 };

    node->time = assay_time_now();
    node->host = assay_intern(assay_host_name());
    node->check = request->is_check;
    if (request->asks_driver)
        assay_survey_start(&nvidia, ASSAY_MONITOR_NVML, &(assay_texts){ 0 }, request->is_check);
    assay_survey_finish(&nvidia, arena, assay_now_s() + request->timeout_s);
    if (*nvidia.trouble.text)
        assay_node_add_unread(arena, node, ASSAY_SOURCE_NVML, nvidia.trouble.text);
    node->all_gpus = request->asks_driver && !*nvidia.trouble.text;
    ASSAY_EACH (card, nvidia.cards) {
        assay_gpu_state gpu = assay_card_gpu_state(card, request->is_check);
        assay_health health;

        ASSAY_APPEND(arena, node->gpus, gpu);
        if (!request->is_check || !*gpu.uuid)
            continue;
        ASSAY_APPEND(arena, reading.devices, describe_nvidia(&gpu, card));
        health = assay_card_health(arena, card, false);
        health.device = reading.devices.items[reading.devices.count - 1].id;
        ASSAY_APPEND(arena, reading.healths, health);
    }
    return reading;
}
