/* The part of NVIDIA's monitor that lists the cards, and reads their links and lasting faults. */
#include "plugins/nvml_private.h"

#define MAX_LINK_MB_PER_S 1e7

/* Asks for all the fields in one call. Each is marked as failed if the call does. */
static void ask_fields(assay_card *card, nvml_field *fields, unsigned count)
{
    if (ASK(card, nvmlDeviceGetFieldValues, (int)count, (struct nvmlFieldValue_st *)fields))
        return;
    for (unsigned i = 0; i < count; i++)
        fields[i].status = NV_ERROR_NOT_SUPPORTED;
}

static double gb_per_s_of(const nvml_field *field)
{
    return plausible((double)field_value(field), MAX_LINK_MB_PER_S) / 1e3;
}

/* A link that sleeps to save power has a state of its own, and counts as up. */
static assay_card_links read_links(assay_card *card, unsigned asked, unsigned state_id,
                                   unsigned speed_id)
{
    nvml_field states[MAX_LINKS], speeds[MAX_LINKS];
    assay_card_links links = { 0 };

    for (unsigned i = 0; i < asked; i++)
        states[i] = (nvml_field){ state_id, .scope = i };
    ask_fields(card, states, asked);
    for (unsigned i = 0; i < asked; i++) {
        links.count += field_value(&states[i]) >= 0;
        if (field_value(&states[i]) > 0)
            speeds[links.up++] = (nvml_field){ speed_id, .scope = i };
    }
    if (links.up)
        ask_fields(card, speeds, links.up);
    for (unsigned i = 0; i < links.up; i++) {
        double gb_per_s = gb_per_s_of(&speeds[i]);

        if (gb_per_s > 0 && (links.gb_per_s <= 0 || gb_per_s < links.gb_per_s))
            links.gb_per_s = gb_per_s;
    }
    links.known = links.count > 0;
    return links;
}

/*
 * Drivers that lack the field for a link's state are asked link by link. A card whose links are all
 * turned off answers as one that has none: that NVLink is not supported.
 */
static assay_card_links read_each_nvlink(assay_card *card, unsigned asked)
{
    assay_card_links links = { 0 };

    for (unsigned i = 0, active; i < asked; i++) {
        unsigned status = CALL(nvmlDeviceGetNvLinkState, card->board, i, &active);

        links.known |= status == NV_SUCCESS || status == NV_ERROR_NOT_SUPPORTED;
        if (answered(card, status)) {
            links.count++;
            links.up += active != 0;
        }
    }
    return links;
}

assay_card_links assay_nvml_read_nvlinks(assay_card *card)
{
    nvml_field fields[] = { { .id = NV_FI_DEV_NVLINK_LINK_COUNT },
                            { .id = NV_FI_DEV_NVSWITCH_CONNECTED_LINK_COUNT },
                            { .id = NV_FI_DEV_NVLINK_SPEED_MBPS_COMMON } };
    assay_card_links links;
    unsigned present, asked;

    ask_fields(card, fields, ASSAY_COUNT_OF(fields));
    if (field_value(&fields[0]) == 0)
        return (assay_card_links){ .known = true };
    present = (unsigned)plausible((double)field_value(&fields[0]), MAX_LINKS);
    asked = (unsigned)assay_max(present, MIN_LINKS);
    links = read_links(card, asked, NV_FI_DEV_NVLINK_GET_STATE, NV_FI_DEV_NVLINK_GET_SPEED);
    if (!links.known)
        links = read_each_nvlink(card, asked);
    links.to_switch = (unsigned)plausible((double)field_value(&fields[1]), MAX_LINKS);
    if (links.up && links.gb_per_s <= 0)
        links.gb_per_s = gb_per_s_of(&fields[2]);
    return links;
}

void assay_nvml_read_nvlink_peers(assay_card *card, assay_card_facts *facts)
{
    if (!facts->nvlinks.up || facts->nvlinks.to_switch)
        return;
    for (unsigned i = 0, active; i < ASSAY_COUNT_OF(facts->nvlink_peers); i++) {
        nvml_pci pci;

        if (ASK(card, nvmlDeviceGetNvLinkState, i, &active) && active &&
            ASK(card, nvmlDeviceGetNvLinkRemotePciInfo_v2, i, (struct nvmlPciInfo_st *)&pci))
            assay_print_to(facts->nvlink_peers[i], sizeof facts->nvlink_peers[i],
                           "%04x:%02x:%02x.0", pci.domain, pci.bus, pci.device);
    }
}

int assay_nvml_count(unsigned *cards, assay_err *err)
{
    unsigned status = CALL(nvmlDeviceGetCount_v2, cards);

    return status == NV_SUCCESS ? 0 : assay_nvml_fail(err, "count the cards", status);
}

int assay_nvml_identify(unsigned index, assay_card_identity *identity, assay_err *err)
{
    assay_card card = { 0 };
    unsigned status = CALL(nvmlDeviceGetHandleByIndex_v2, index, &card.board);
    nvml_pci pci;

    *identity = (assay_card_identity){ 0 };
    if (status == NV_SUCCESS) {
        if (ASK(&card, nvmlDeviceGetPciInfo_v3, (struct nvmlPciInfo_st *)&pci))
            assay_print_to(identity->pci, sizeof identity->pci, "%04x:%02x:%02x.0", pci.domain,
                           pci.bus, pci.device);
        ASK_TEXT(&card, nvmlDeviceGetName, identity->name);
        status = CALL(nvmlDeviceGetUUID, card.board, identity->uuid, sizeof identity->uuid);
    }
    if (status == NV_SUCCESS)
        return 0;
    *identity->uuid = '\0';
    identity->is_lost = status == NV_ERROR_GPU_IS_LOST;
    identity->is_forbidden =
        status == NV_ERROR_NO_PERMISSION || status == NV_ERROR_OPERATING_SYSTEM;
    assay_nvml_fail(err, "reach the card", status);
    /* Of a card that has fallen off the bus, many drivers only say that the error is unknown. */
    if (status == NV_ERROR_INSUFFICIENT_POWER || status == NV_ERROR_IRQ_ISSUE ||
        status == NV_ERROR_RESET_REQUIRED || status == NV_ERROR_UNKNOWN)
        err->kind = ASSAY_ERR_DEVICE;
    return -1;
}

/* Each of these conditions has two bits in the mask, with the same values. */
static unsigned flag_if(unsigned health, unsigned shift, unsigned flag)
{
    return (health >> shift & NV_GPU_FABRIC_HEALTH_MASK_WIDTH_DEGRADED_BW) ==
                   NV_GPU_FABRIC_HEALTH_MASK_DEGRADED_BW_TRUE
               ? flag
               : 0;
}

static unsigned fabric_flags(unsigned health)
{
    unsigned configuration = health >> NV_GPU_FABRIC_HEALTH_MASK_SHIFT_INCORRECT_CONFIGURATION &
                             NV_GPU_FABRIC_HEALTH_MASK_WIDTH_INCORRECT_CONFIGURATION;

    return flag_if(health, NV_GPU_FABRIC_HEALTH_MASK_SHIFT_DEGRADED_BW,
                   ASSAY_FLAG_FABRIC_DEGRADED) |
           flag_if(health, NV_GPU_FABRIC_HEALTH_MASK_SHIFT_ROUTE_RECOVERY,
                   ASSAY_FLAG_FABRIC_RECOVERING) |
           flag_if(health, NV_GPU_FABRIC_HEALTH_MASK_SHIFT_ROUTE_UNHEALTHY,
                   ASSAY_FLAG_FABRIC_UNHEALTHY) |
           (configuration > NV_GPU_FABRIC_HEALTH_MASK_INCORRECT_CONFIGURATION_NONE
                ? ASSAY_FLAG_FABRIC_MISCONFIGURED
                : 0);
}

static void read_fabric(assay_card *card, assay_card_details *details)
{
    nvml_fabric fabric = { .version = NV_GpuFabricInfo_v2 };
    nvml_old_fabric old = { 0 };

    if (!ASK(card, nvmlDeviceGetGpuFabricInfoV, &fabric)) {
        if (!ASK(card, nvmlDeviceGetGpuFabricInfo, &old))
            return;
        fabric = (nvml_fabric){ .status = old.status, .state = old.state };
    }
    if (fabric.state == NV_GPU_FABRIC_STATE_NOT_STARTED) {
        details->fabric = ASSAY_FABRIC_NOT_STARTED;
    } else if (fabric.state == NV_GPU_FABRIC_STATE_IN_PROGRESS) {
        details->fabric = ASSAY_FABRIC_IN_PROGRESS;
    } else if (fabric.state == NV_GPU_FABRIC_STATE_COMPLETED &&
               fabric.status != NV_ERROR_NOT_SUPPORTED) {
        details->fabric = fabric.status ? ASSAY_FABRIC_FAILED : ASSAY_FABRIC_COMPLETED;
        details->flags |= fabric_flags(fabric.health);
    }
}

static void read_memory_faults(assay_card *card, assay_card_details *details)
{
    nvml_repair repair = { .version = NV_RepairStatus_v1 };
    nvml_sram sram = { .version = NV_EccSramErrorStatus_v1 };
    unsigned long long corrected, uncorrected;
    unsigned status = CALL(nvmlDeviceGetSramEccErrorStatus, card->board, &sram);

    details->sram_forbidden = status == NV_ERROR_NO_PERMISSION;
    if (answered(card, status) && sram.threshold_exceeded)
        details->flags |= ASSAY_FLAG_SRAM_THRESHOLD;
    if (ASK(card, nvmlDeviceGetRepairStatus, &repair) &&
        (repair.channel_pending || repair.tpc_pending))
        details->flags |= ASSAY_FLAG_REPAIR_PENDING;
    details->has_lifetime_ecc =
        ASK(card, nvmlDeviceGetTotalEccErrors, NV_MEMORY_ERROR_TYPE_CORRECTED, NV_AGGREGATE_ECC,
            &corrected) &&
        ASK(card, nvmlDeviceGetTotalEccErrors, NV_MEMORY_ERROR_TYPE_UNCORRECTED, NV_AGGREGATE_ECC,
            &uncorrected);
    if (details->has_lifetime_ecc) {
        details->lifetime_corrected_ecc = known_count(corrected);
        details->lifetime_uncorrected_ecc = known_count(uncorrected);
    }
}

/* The recovery actions and the modes of virtualisation are in NVML's order, from 1. */
void assay_nvml_inspect(assay_card *card, assay_card_details *details)
{
    nvml_field fields[] = { { .id = NV_FI_DEV_GET_GPU_RECOVERY_ACTION },
                            { .id = NV_FI_DEV_C2C_LINK_COUNT },
                            { .id = NV_FI_DEV_MEMORY_TEMP } };
    unsigned current, pending, c2c;
    int64_t action;

    *details = (assay_card_details){ 0 };
    ask_fields(card, fields, ASSAY_COUNT_OF(fields));
    action = field_value(&fields[0]);
    details->recovery = action > NV_GPU_RECOVERY_ACTION_DRAIN_AND_RESET
                            ? ASSAY_RECOVERY_OTHER
                            : (assay_recovery_action)(action + 1);
    c2c = (unsigned)plausible((double)field_value(&fields[1]), MAX_LINKS);
    if (c2c)
        details->c2c =
            read_links(card, c2c, NV_FI_DEV_C2C_LINK_GET_STATUS, NV_FI_DEV_C2C_LINK_GET_MAX_BW);
    details->memory_temperature_c = plausible((double)field_value(&fields[2]), MAX_TEMPERATURE_C);
    if (ASK(card, nvmlDeviceGetEccMode, &current, &pending))
        assay_print_to(details->ecc, sizeof details->ecc, "%s", current ? "on" : "off");
    details->mig = ASK(card, nvmlDeviceGetMigMode, &current, &pending) && current;
    if (ASK(card, nvmlDeviceGetVirtualizationMode, &current))
        details->virtualization =
            (assay_virtualization)(assay_min(current, NV_GPU_VIRTUALIZATION_MODE_HOST_VGPU) + 1);
    read_fabric(card, details);
    read_memory_faults(card, details);
    details->is_lost = card->lost;
}

bool assay_nvml_has_corrupt_inforom(assay_card *card)
{
    return CALL(nvmlDeviceValidateInforom, card->board) == NV_ERROR_CORRUPTED_INFOROM;
}
