/*
 * A stand-in for NVIDIA's libnvidia-ml.so.1, for tests. It knows the fake CUDA driver's cards by
 * their UUIDs. Each is a healthy H100 unless its own variable (FAKE_NVML3 for card 3) or FAKE_NVML
 * says otherwise, in words such as clock=1110. Most of those name a number below; the others are:
 *
 *   start=S, sensors=S     starting, or every question about a card, fails with that status
 *   hang=1, crash=1        reading a clock never returns, or kills the process
 *   unknown=1              the card is not found
 *   mig=1                  the UUID is that of a slice
 *   vgpu=1                 a guest's driver, which has no sensors, counters or events
 *   module_mw=N, module_limit_mw=N   the draw and the limit of a module that has a CPU too
 *   old=1                  a driver that lacks the newer calls
 *   other_lost=1           another card has fallen off the bus
 *   long=1                 the firmware's version is as long as NVML allows
 *   NAME=N, NAME+=N        a counter starts at N, or grows by N after it is first read
 *   every=N                only each Nth reading has the `reasons`
 *   delay_ms=N             each reading takes that long
 *   stall_ms=N             the second question about remapped rows takes that long
 *   used_mib=N, busy=N     memory in use, and percent of utilisation
 *   busy_reads=N           that utilisation is gone after N questions
 *   pid=N                  the ID of the first of the `processes`
 *   cards=N                how many there are; FAKE_CUDA_DEVICES, or 1, unless this is given
 *   handle=S               asking for the card by its index fails with that status
 *   links=N, down=N        it has N NVLinks, of which the last `down` are inactive
 *   bridged=1              its links lead to no switch: cards 0 and 1 are a pair, then 2 and 3
 *   bridged=N              from 3 on, each N cards in a row are a mesh, and share out their links
 *   c2c=N, c2c_down=N      the same for C2C links
 *   fabric=N, fabric_status=S, fabric_health=N, recovery=N   in NVML's own numbers
 *   repair=1, sram=1, inforom=1   a repair is pending, the threshold passed, the InfoROM corrupt
 *   link_mbps=N, module_id=N, ecc=0   as NVML gives those
 *   together=N             no card's InfoROM is read until that of N cards is being read
 *   user=1                 the caller is no administrator
 *   stuck=1                no question about the card returns
 *   fade=N                 the clock falls by N MHz with each reading, down to half
 */
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "plugins/nvml_abi.h"

NVML_FUNCTIONS(NVML_PROTOTYPE)
NVML_UNTAGGED_FUNCTIONS(NVML_PROTOTYPE)
NVML_ERROR_PROTOTYPE

enum {
    CARDS = 256,
    COUNTERS = 4
};

struct nvmlDevice_st {
    unsigned readings, busy_reads, remap_reads;
    bool counted[COUNTERS];
    struct timespec read_at; /* when the latest reading of the clock began */
};

struct nvmlEventSet_st {
    nvml_device card;
    int waits;
};

static struct nvmlDevice_st cards[2 * CARDS]; /* and then a slice of each */
static struct nvmlEventSet_st sets[CARDS];

static unsigned look_up(const char *variable, const char *name, unsigned preset)
{
    const char *words = getenv(variable), *at = words;

    while (at && (at = strstr(at, name)) && at > words && at[-1] != ' ')
        at++;
    return at ? (unsigned)strtoul(at + strlen(name), NULL, 0) : preset;
}

static unsigned ask(nvml_device card, const char *name, unsigned healthy)
{
    char own[32];

    snprintf(own, sizeof own, "FAKE_NVML%d", card ? (int)(card - cards) % CARDS : -1);
    return look_up(own, name, look_up("FAKE_NVML", name, healthy));
}

static unsigned status_of(nvml_device card)
{
    while (ask(card, "stuck=", 0))
        pause();
    return card >= cards + CARDS || ask(card, "vgpu=", 0) ? NV_ERROR_NOT_SUPPORTED
                                                          : ask(card, "sensors=", NV_SUCCESS);
}

static unsigned give(nvml_device card, unsigned *to, const char *name, unsigned healthy)
{
    *to = ask(card, name, healthy);
    return status_of(card);
}

/* Errors of the past do no harm, unless they went uncorrected. */
static unsigned count(nvml_device card, int counter, const char *name)
{
    bool again = card->counted[counter];
    char start[32], growth[32];

    snprintf(start, sizeof start, "%s=", name);
    snprintf(growth, sizeof growth, "%s+=", name);
    card->counted[counter] = true;
    return ask(card, start, strcmp(name, "uncorrected") == 0 ? 0 : 5) +
           (again ? ask(card, growth, 0) : 0);
}

const char *nvmlErrorString(unsigned status)
{
    return status == NV_ERROR_NOT_FOUND ? "Not Found" : "Made-up Error";
}

unsigned nvmlInit_v2(void)
{
    return ask(NULL, "start=", NV_SUCCESS);
}

unsigned nvmlSystemGetDriverVersion(char *text, unsigned size)
{
    snprintf(text, size, "999.88.77");
    return NV_SUCCESS;
}

unsigned nvmlDeviceGetHandleByUUID(const char *uuid, nvml_device *card)
{
    bool slice = strncmp(uuid, "MIG-fa4e00", 10) == 0;

    if (strncmp(uuid, "GPU-board", 9) == 0) {
        *card = &cards[strtoul(uuid + 9, NULL, 10) % CARDS];
        return NV_SUCCESS;
    }
    if (!slice && strncmp(uuid, "GPU-fa4e00", 10) != 0)
        return NV_ERROR_NOT_FOUND;
    *card = &cards[strtoul(uuid + 10, NULL, 16) % CARDS + (slice ? CARDS : 0)];
    return ask(*card, "unknown=", 0) || ask(*card, "mig=", 0) != slice ? NV_ERROR_NOT_FOUND
                                                                       : NV_SUCCESS;
}

unsigned nvmlDeviceGetDeviceHandleFromMigDeviceHandle(nvml_device slice, nvml_device *card)
{
    *card = slice - CARDS;
    return NV_SUCCESS;
}

static unsigned give_text(nvml_device card, char *text, unsigned size, const char *start)
{
    if (snprintf(text, size, "%s%d", start, (int)(card - cards)) >= (int)size)
        return NV_ERROR_INSUFFICIENT_SIZE;
    return ask(card, "sensors=", NV_SUCCESS);
}

unsigned nvmlDeviceGetUUID(nvml_device card, char *text, unsigned size)
{
    if (ask(card, "mig=", 0))
        return give_text(card, text, size, "GPU-board");
    snprintf(text, size, "GPU-fa4e00%02x-1122-3344-5566-778899aabb%02x", (unsigned)(card - cards),
             (unsigned)(card - cards));
    return NV_SUCCESS;
}

unsigned nvmlDeviceGetCount_v2(unsigned *to)
{
    const char *of_cuda = getenv("FAKE_CUDA_DEVICES");

    *to = ask(NULL, "cards=", of_cuda ? (unsigned)strtoul(of_cuda, NULL, 10) : 1);
    return NV_SUCCESS;
}

unsigned nvmlDeviceGetHandleByIndex_v2(unsigned index, nvml_device *card)
{
    unsigned all;

    nvmlDeviceGetCount_v2(&all);
    if (index >= all)
        return NV_ERROR_INVALID_ARGUMENT;
    *card = &cards[index % CARDS];
    return ask(*card, "handle=", NV_SUCCESS);
}

unsigned nvmlDeviceGetName(nvml_device card, char *text, unsigned size)
{
    const char *name = getenv("FAKE_CUDA_NAME");

    if (!name)
        name = ask(card, "bridged=", 0) ? "NVIDIA H100 PCIe" : "NVIDIA H100 80GB HBM3";
    snprintf(text, size, "%s", name);
    return NV_SUCCESS;
}

unsigned nvmlDeviceGetPciInfo_v3(nvml_device card, struct nvmlPciInfo_st *to)
{
    nvml_pci *pci = (nvml_pci *)to;

    *pci = (nvml_pci){ .bus = (0x3b + (unsigned)(card - cards)) % 256, .device_id = 0x233010de };
    snprintf(pci->id, sizeof pci->id, "00000000:%02X:00.0", pci->bus);
    return NV_SUCCESS;
}

unsigned nvmlDeviceGetBoardPartNumber(nvml_device card, char *text, unsigned size)
{
    snprintf(text, size, "692-2G520-0200-000");
    return status_of(card);
}

unsigned nvmlDeviceGetModuleId(nvml_device card, unsigned *to)
{
    return give(card, to, "module_id=", 1 + (unsigned)(card - cards) % 8);
}

unsigned nvmlDeviceGetEccMode(nvml_device card, unsigned *current, unsigned *pending)
{
    *pending = ask(card, "ecc=", 1);
    return give(card, current, "ecc=", 1);
}

unsigned nvmlDeviceGetMigMode(nvml_device card, unsigned *current, unsigned *pending)
{
    *pending = ask(card, "mig=", 0);
    return give(card, current, "mig=", 0);
}

unsigned nvmlDeviceGetVirtualizationMode(nvml_device card, unsigned *to)
{
    *to = ask(card, "vgpu=", 0) ? 2 : 0;
    return ask(card, "sensors=", NV_SUCCESS);
}

static unsigned links_up(nvml_device card)
{
    return ask(card, "links=", 18) - ask(card, "down=", 0);
}

unsigned nvmlDeviceGetNvLinkState(nvml_device card, unsigned link, unsigned *to)
{
    *to = link < links_up(card);
    return link < ask(card, "links=", 18) ? status_of(card) : NV_ERROR_NOT_SUPPORTED;
}

/* A switch has no address that a card's driver knows, and shows as all ones. */
unsigned nvmlDeviceGetNvLinkRemotePciInfo_v2(nvml_device card, unsigned link,
                                             struct nvmlPciInfo_st *to)
{
    unsigned bridged = ask(card, "bridged=", 0), mesh = bridged > 2 ? bridged : 2;
    unsigned own = (unsigned)(card - cards), first = own - own % mesh;

    if (link >= links_up(card))
        return NV_ERROR_NOT_SUPPORTED;
    if (bridged)
        return nvmlDeviceGetPciInfo_v3(cards + first + (own + 1 + link % (mesh - 1)) % mesh, to);
    *(nvml_pci *)to = (nvml_pci){ .domain = ~0u, .bus = 0xff, .device = 0xff };
    return NV_SUCCESS;
}

unsigned nvmlDeviceValidateInforom(nvml_device card)
{
    static _Atomic unsigned readers;

    for (readers++; readers < ask(card, "together=", 0);)
        usleep(1000);
    return ask(card, "inforom=", 0) ? NV_ERROR_CORRUPTED_INFOROM : status_of(card);
}

unsigned nvmlDeviceGetGpuFabricInfo(nvml_device card, nvml_old_fabric *to)
{
    unsigned healthy = ask(card, "bridged=", 0) ? 0 : NV_GPU_FABRIC_STATE_COMPLETED;

    *to = (nvml_old_fabric){ .status = ask(card, "fabric_status=", NV_SUCCESS),
                             .state = (unsigned char)ask(card, "fabric=", healthy) };
    return status_of(card);
}

/* Returns the status of a call that newer drivers have, and whose structure has a version. */
static unsigned versioned_status(nvml_device card, unsigned given, unsigned known)
{
    if (ask(card, "old=", 0))
        return NV_ERROR_FUNCTION_NOT_FOUND;
    return given == known ? status_of(card) : NV_ERROR_ARGUMENT_VERSION_MISMATCH;
}

unsigned nvmlDeviceGetGpuFabricInfoV(nvml_device card, nvml_fabric *to)
{
    nvml_old_fabric old;

    nvmlDeviceGetGpuFabricInfo(card, &old);
    to->status = old.status;
    to->state = old.state;
    to->health = ask(card, "fabric_health=", 0);
    return versioned_status(card, to->version, NV_GpuFabricInfo_v2);
}

unsigned nvmlDeviceGetRepairStatus(nvml_device card, nvml_repair *to)
{
    to->channel_pending = 0;
    to->tpc_pending = ask(card, "repair=", 0);
    return versioned_status(card, to->version, NV_RepairStatus_v1);
}

unsigned nvmlDeviceGetSramEccErrorStatus(nvml_device card, nvml_sram *to)
{
    to->threshold_exceeded = ask(card, "sram=", 0);
    return ask(card, "user=", 0) ? NV_ERROR_NO_PERMISSION
                                 : versioned_status(card, to->version, NV_EccSramErrorStatus_v1);
}

unsigned nvmlDeviceGetSerial(nvml_device card, char *text, unsigned size)
{
    return give_text(card, text, size, "165000");
}

unsigned nvmlDeviceGetVbiosVersion(nvml_device card, char *text, unsigned size)
{
    const char *version = ask(card, "long=", 0) ? "96.00.00.00.00.00.00.00.00.00.0" : "96.00.0";

    return snprintf(text, size, "%s", version) >= (int)size ? NV_ERROR_INSUFFICIENT_SIZE
                                                            : ask(card, "sensors=", NV_SUCCESS);
}

#define GIVE(function, name, healthy)                                                              \
    unsigned function(nvml_device card, unsigned *to)                                              \
    {                                                                                              \
        return give(card, to, name, healthy);                                                      \
    }

GIVE(nvmlDeviceGetPowerManagementDefaultLimit, "default_mw=", 700000)
GIVE(nvmlDeviceGetMaxPcieLinkGeneration, "best_generation=", 5)
GIVE(nvmlDeviceGetMaxPcieLinkWidth, "best_width=", 16)
GIVE(nvmlDeviceGetCurrPcieLinkGeneration, "generation=", 5)
GIVE(nvmlDeviceGetCurrPcieLinkWidth, "width=", 16)
GIVE(nvmlDeviceGetPowerUsage, "power_mw=", 690000)
GIVE(nvmlDeviceGetRetiredPagesPendingStatus, "retiring=", 0)

unsigned nvmlDeviceGetEnforcedPowerLimit(nvml_device card, unsigned *to)
{
    return give(card, to,
                "limit_mw=", card->readings ? ask(card, "later_limit_mw=", 700000) : 700000);
}

unsigned nvmlDeviceGetMaxClockInfo(nvml_device card, unsigned clock, unsigned *to)
{
    *to = clock == NV_CLOCK_MEM ? 2619 : 1980;
    return status_of(card);
}

unsigned nvmlDeviceGetClockInfo(nvml_device card, unsigned clock, unsigned *to)
{
    unsigned fall = ask(card, "fade=", 0) * card->readings;

    if (ask(card, "crash=", 0))
        raise(SIGKILL);
    while (ask(card, "hang=", 0))
        pause();
    if (clock == NV_CLOCK_MEM)
        return give(card, to, "memory=", 2619);
    clock_gettime(CLOCK_MONOTONIC, &card->read_at);
    usleep(1000 * ask(card, "delay_ms=", 0));
    card->readings++;
    return give(card, to, "clock=", 1980 - (fall < 990 ? fall : 990));
}

unsigned nvmlDeviceGetCurrentClocksThrottleReasons(nvml_device card, unsigned long long *to)
{
    *to = card->readings % ask(card, "every=", 1) ? 0 : ask(card, "reasons=", 0);
    return status_of(card);
}

unsigned nvmlDeviceGetCurrentClocksEventReasons(nvml_device card, unsigned long long *to)
{
    return ask(card, "old=", 0) ? NV_ERROR_FUNCTION_NOT_FOUND
                                : nvmlDeviceGetCurrentClocksThrottleReasons(card, to);
}

unsigned nvmlDeviceGetTemperature(nvml_device card, unsigned sensor, unsigned *to)
{
    return sensor == NV_TEMPERATURE_GPU ? give(card, to, "temperature=", 55)
                                        : NV_ERROR_NOT_SUPPORTED;
}

unsigned nvmlDeviceGetTotalEnergyConsumption(nvml_device card, unsigned long long *to)
{
    double seconds = (double)card->read_at.tv_sec + 1e-9 * (double)card->read_at.tv_nsec;

    *to = (unsigned long long)(seconds * ask(card, "power_mw=", 690000));
    return status_of(card);
}

unsigned nvmlDeviceGetComputeRunningProcesses_v3(nvml_device card, unsigned *to,
                                                 struct nvmlProcessInfo_v2_st *list)
{
    *(unsigned *)list = ask(card, "pid=", 0);
    *to = ask(card, "processes=", 1);
    return ask(card, "sensors=", NV_SUCCESS);
}

unsigned nvmlDeviceGetGraphicsRunningProcesses_v3(nvml_device card, unsigned *to,
                                                  struct nvmlProcessInfo_v2_st *list)
{
    (void)list;
    *to = ask(card, "drawing=", 0);
    return ask(card, "sensors=", NV_SUCCESS);
}

unsigned nvmlDeviceGetMemoryInfo_v2(nvml_device card, struct nvmlMemory_v2_st *to)
{
    nvml_memory *memory = (nvml_memory *)to;

    memory->total = 81559ull << 20;
    memory->reserved = 480ull << 20;
    memory->used = (unsigned long long)ask(card, "used_mib=", 1) << 20;
    memory->free = memory->total - memory->reserved - memory->used;
    return memory->version == NV_Memory_v2 ? ask(card, "sensors=", NV_SUCCESS)
                                           : NV_ERROR_NOT_SUPPORTED;
}

unsigned nvmlDeviceGetUtilizationRates(nvml_device card, struct nvmlUtilization_st *to)
{
    bool over = card->busy_reads++ >= ask(card, "busy_reads=", ~0u);

    *(nvml_utilization *)to = (nvml_utilization){ .gpu = over ? 0 : ask(card, "busy=", 0) };
    return status_of(card);
}

static void give_module_field(nvml_device card, nvml_field *field, const char *name)
{
    field->value.narrow = ask(card, name, 0);
    field->status = field->value.narrow ? NV_SUCCESS : NV_ERROR_NOT_SUPPORTED;
}

/* Returns whether the card has this field, if it is one of those on links and recovery. */
static bool give_state_field(nvml_device card, nvml_field *field)
{
    bool is_new = !ask(card, "old=", 0);
    unsigned *to = &field->value.narrow, c2c = ask(card, "c2c=", 0);

    switch (field->id) {
    case NV_FI_DEV_NVLINK_GET_STATE:
        *to = field->scope < links_up(card);
        return is_new && field->scope < ask(card, "links=", 18);
    case NV_FI_DEV_NVLINK_GET_SPEED:
    case NV_FI_DEV_NVLINK_SPEED_MBPS_COMMON:
        *to = ask(card, "link_mbps=", 26562);
        return (is_new || field->id != NV_FI_DEV_NVLINK_GET_SPEED) && field->scope < links_up(card);
    case NV_FI_DEV_NVSWITCH_CONNECTED_LINK_COUNT:
        *to = ask(card, "bridged=", 0) ? 0 : links_up(card);
        return true;
    case NV_FI_DEV_C2C_LINK_COUNT:
        *to = c2c;
        return c2c > 0;
    case NV_FI_DEV_C2C_LINK_GET_STATUS:
        *to = field->scope < c2c - ask(card, "c2c_down=", 0);
        return field->scope < c2c;
    case NV_FI_DEV_C2C_LINK_GET_MAX_BW:
        *to = 44712;
        return field->scope < c2c - ask(card, "c2c_down=", 0);
    case NV_FI_DEV_GET_GPU_RECOVERY_ACTION:
        *to = ask(card, "recovery=", 0);
        return is_new;
    default:
        return false;
    }
}

unsigned nvmlDeviceGetFieldValues(nvml_device card, int length, struct nvmlFieldValue_st *values)
{
    for (nvml_field *field = (nvml_field *)values; length--; field++) {
        field->status = NV_SUCCESS;
        field->type = NV_VALUE_TYPE_UNSIGNED_INT;
        field->value.wide = ~0ull; /* what is not written stays as it was */
        if (field->id == NV_FI_DEV_POWER_INSTANT && field->scope == NV_POWER_SCOPE_MODULE)
            give_module_field(card, field, "module_mw=");
        else if (field->id == NV_FI_DEV_POWER_CURRENT_LIMIT &&
                 field->scope == NV_POWER_SCOPE_MODULE)
            give_module_field(card, field, "module_limit_mw=");
        else if (field->id == NV_FI_DEV_POWER_INSTANT && !ask(card, "old=", 0))
            field->value.narrow = ask(card, "power_mw=", 690000);
        else if (field->id == NV_FI_DEV_MEMORY_TEMP)
            field->value.narrow = ask(card, "memory_temperature=", 50);
        else if (field->id == NV_FI_DEV_NVLINK_LINK_COUNT && !ask(card, "old=", 0) &&
                 ask(card, "links=", 18))
            field->value.narrow = ask(card, "links=", 18);
        else if (field->id == NV_FI_DEV_NVLINK_ERROR_DL_CRC &&
                 field->scope == ask(card, "links=", 18) - 1)
            field->value.narrow = count(card, 0, "nvlink");
        else if (!give_state_field(card, field))
            field->status = NV_ERROR_NOT_SUPPORTED;
    }
    return status_of(card);
}

unsigned nvmlDeviceGetTotalEccErrors(nvml_device card, unsigned type, unsigned span,
                                     unsigned long long *to)
{
    if (span == NV_AGGREGATE_ECC) {
        *to = type == NV_MEMORY_ERROR_TYPE_CORRECTED ? 40 : ask(card, "uncorrected=", 0);
        return status_of(card);
    }
    *to = type == NV_MEMORY_ERROR_TYPE_CORRECTED ? count(card, 1, "corrected")
                                                 : count(card, 2, "uncorrected");
    return span == NV_VOLATILE_ECC ? status_of(card) : NV_ERROR_NOT_SUPPORTED;
}

unsigned nvmlDeviceGetRemappedRows(nvml_device card, unsigned *corrected, unsigned *uncorrected,
                                   unsigned *pending, unsigned *failed)
{
    if (++card->remap_reads == 2)
        usleep(1000 * ask(card, "stall_ms=", 0));
    *corrected = *uncorrected = 1;
    *failed = ask(card, "remap_failed=", 0);
    return ask(card, "old=", 0) ? NV_ERROR_NOT_SUPPORTED : give(card, pending, "remap_pending=", 0);
}

unsigned nvmlDeviceGetPcieReplayCounter(nvml_device card, unsigned *to)
{
    *to = count(card, 3, "replays");
    return status_of(card);
}

unsigned nvmlEventSetCreate(nvml_events *set)
{
    static _Atomic int made;

    *set = &sets[made++];
    return NV_SUCCESS;
}

unsigned nvmlDeviceRegisterEvents(nvml_device card, unsigned long long types, nvml_events set)
{
    set->card = card;
    return types == NV_EventTypeXidCriticalError ? status_of(card) : NV_ERROR_NOT_SUPPORTED;
}

/* The one event comes after the card was first looked at. */
unsigned nvmlEventSetWait_v2(nvml_events set, struct nvmlEventData_st *event, unsigned wait_ms)
{
    unsigned xid = ask(set->card, "xid=", 0);

    (void)wait_ms;
    if (ask(set->card, "other_lost=", 0))
        return NV_ERROR_GPU_IS_LOST;
    *(nvml_event *)event = (nvml_event){ set->card, NV_EventTypeXidCriticalError, .xid = xid };
    return xid && set->waits++ == 1 ? NV_SUCCESS : NV_ERROR_TIMEOUT;
}
