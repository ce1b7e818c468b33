/* The monitor of NVIDIA's cards. A call that is missing or fails leaves its value unknown. */
#include <dlfcn.h>
#include <stdatomic.h>

#include "common/backend/dlsym.h"
#include "plugins/nvml_private.h"

#define LIBRARY "libnvidia-ml.so.1"

enum {
    MAX_PROCESSES = 256,
    MAX_EVENTS = 1024 /* taken at a time, should a card report without end */
};

/* No card comes near these. A failed sensor gives more, most often with every bit set. */
#define MAX_CLOCK_MHZ 30000
#define MAX_POWER_MW 1e7
#define MAX_GENERATION 16
#define MAX_WIDTH 32

#define ENERGY_PERIOD_S 0.4 /* that counter takes 3 ms to read, far more than all the sensors */
#define AT_POWER_LIMIT 0.85 /* a draw of this share of a power limit explains that it throttles */

static _Atomic(assay_card *) cards;

struct nvml_functions nvml;

#define SYMBOL(name, ...) ASSAY_SYMBOL(nvml, name),

static const assay_symbol symbols[] = { SYMBOL(nvmlErrorString, 0) NVML_FUNCTIONS(SYMBOL)
                                            NVML_UNTAGGED_FUNCTIONS(SYMBOL){ 0 } };

int assay_nvml_fail(assay_err *err, const char *doing, unsigned status)
{
    return assay_fail(err, "NVML cannot %s (%s, %u); see whether nvidia-smi works", doing,
                      nvml.nvmlErrorString ? nvml.nvmlErrorString(status) : "error", status);
}

static int start(assay_err *err)
{
    static void *library; /* never closed, like any driver */
    unsigned status;

    library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return assay_fail_as(err, ASSAY_ERR_ABSENT,
                             "%s; it comes with NVIDIA's driver, and a container needs "
                             "NVIDIA_DRIVER_CAPABILITIES=compute,utility",
                             dlerror());
    assay_symbols_find(library, symbols);
    status = nvml.nvmlInit_v2 ? nvml.nvmlInit_v2() : NV_ERROR_FUNCTION_NOT_FOUND;
    if (status == NV_SUCCESS)
        return 0;
    assay_nvml_fail(err, "start", status);
    if (status == NV_ERROR_DRIVER_NOT_LOADED || status == NV_ERROR_LIB_RM_VERSION_MISMATCH)
        err->kind = ASSAY_ERR_DRIVER;
    return -1;
}

static double read_power_limit_w(assay_card *card)
{
    unsigned value;

    card->power_limit_w = READ(card, MAX_POWER_MW, nvmlDeviceGetEnforcedPowerLimit, &value) / 1e3;
    return card->power_limit_w;
}

static void describe(assay_card *card, assay_card_facts *facts)
{
    unsigned value;

    *facts = (assay_card_facts){ 0 };
    ASK_TEXT(card, nvmlDeviceGetSerial, facts->serial);
    ASK_TEXT(card, nvmlDeviceGetVbiosVersion, facts->firmware);
    if (card->own != card->board)
        ASK_TEXT(card, nvmlDeviceGetUUID, facts->parent);
    if (CALL(nvmlSystemGetDriverVersion, facts->driver, sizeof facts->driver))
        *facts->driver = '\0';
    facts->power_limit_w = read_power_limit_w(card);
    facts->default_power_limit_w =
        READ(card, MAX_POWER_MW, nvmlDeviceGetPowerManagementDefaultLimit, &value) / 1e3;
    facts->memory_clock_mhz =
        READ(card, MAX_CLOCK_MHZ, nvmlDeviceGetMaxClockInfo, NV_CLOCK_MEM, &value);
    facts->generation =
        (unsigned)READ(card, MAX_GENERATION, nvmlDeviceGetMaxPcieLinkGeneration, &value);
    facts->width = (unsigned)READ(card, MAX_WIDTH, nvmlDeviceGetMaxPcieLinkWidth, &value);
    ASK_TEXT(card, nvmlDeviceGetBoardPartNumber, facts->part_number);
    facts->module_id = (unsigned)READ(card, INT16_MAX, nvmlDeviceGetModuleId, &value);
    facts->nvlinks = assay_nvml_read_nvlinks(card);
    assay_nvml_read_nvlink_peers(card, facts);
}

/* A back end may give a slice's UUID as it does a card's; NVML knows it only with MIG- in front. */
static unsigned find_slice(const char *uuid, assay_card *card)
{
    char *name = assay_format("MIG%s", uuid + strcspn(uuid, "-"));
    unsigned status = CALL(nvmlDeviceGetHandleByUUID, name, &card->own);

    free(name);
    return status ? status
                  : CALL(nvmlDeviceGetDeviceHandleFromMigDeviceHandle, card->own, &card->board);
}

static int open_card(const char *uuid, assay_card **opened, assay_card_facts *facts, assay_err *err)
{
    assay_card card = { 0 };
    unsigned status = assay_starts_with(uuid, "MIG-")
                          ? NV_ERROR_NOT_FOUND
                          : CALL(nvmlDeviceGetHandleByUUID, uuid, &card.own);

    card.board = card.own;
    if (status && find_slice(uuid, &card))
        return assay_nvml_fail(err, "find the card", status);
    if (CALL(nvmlEventSetCreate, &card.events) ||
        !ASK(&card, nvmlDeviceRegisterEvents, NV_EventTypeXidCriticalError, card.events))
        card.events = NULL;
    describe(&card, facts);
    *opened = ASSAY_CLONE(card);
    (*opened)->next = atomic_exchange(&cards, *opened);
    return 0;
}

/* The sum of the fields that the card has; -1 if it has none of them. */
static int64_t sum_fields(assay_card *card, nvml_field *fields, int count)
{
    int64_t sum = -1;

    if (!ASK(card, nvmlDeviceGetFieldValues, count, (struct nvmlFieldValue_st *)fields))
        return -1;
    for (const nvml_field *field = fields; field < fields + count; field++) {
        int64_t value = field_value(field);

        if (value >= 0)
            sum = (sum < 0 ? 0 : sum) + (value & INT64_MAX >> 8);
    }
    return sum;
}

/* Returns NVML's reasons for a lower clock. A card that has none to give is not failing. */
static unsigned long long read_reasons(assay_card *card)
{
    unsigned long long reasons;
    unsigned status = CALL(nvmlDeviceGetCurrentClocksEventReasons, card->board, &reasons);

    if (status) /* drivers before 535 have only this name */
        status = CALL(nvmlDeviceGetCurrentClocksThrottleReasons, card->board, &reasons);
    if (answered(card, status)) {
        card->has_sensed = true;
        return known_count(reasons) < 0 ? 0 : reasons;
    }
    if (status != NV_ERROR_NOT_SUPPORTED && status != NV_ERROR_FUNCTION_NOT_FOUND)
        card->sensor_error = status;
    return 0;
}

static unsigned read_throttles(assay_card *card)
{
    static const struct {
        unsigned long long reasons;
        unsigned throttle;
    } throttles[] = {
        { NV_ClocksEventReasonSwThermalSlowdown | NV_ClocksThrottleReasonHwThermalSlowdown,
          ASSAY_THROTTLE_HEAT },
        { NV_ClocksThrottleReasonHwPowerBrakeSlowdown, ASSAY_THROTTLE_BRAKE },
        { NV_ClocksThrottleReasonHwSlowdown, ASSAY_THROTTLE_HARDWARE },
        { NV_ClocksEventReasonSwPowerCap, ASSAY_THROTTLE_POWER_CAP },
        { NV_ClocksEventReasonApplicationsClocksSetting | NV_ClocksEventReasonDisplayClockSetting,
          ASSAY_THROTTLE_SETTING },
        { NV_ClocksEventReasonSyncBoost, ASSAY_THROTTLE_SYNC },
    };
    unsigned long long reasons = read_reasons(card);
    unsigned throttled = 0;

    for (size_t i = 0; i < ASSAY_COUNT_OF(throttles); i++)
        throttled |= reasons & throttles[i].reasons ? throttles[i].throttle : 0;
    return throttled;
}

/* An entry's size differs between drivers, but it starts with the ID. `first_pid` may be NULL. */
static unsigned count_processes(const assay_card *card,
                                unsigned (*list)(nvml_device, unsigned *,
                                                 struct nvmlProcessInfo_v2_st *),
                                unsigned *first_pid)
{
    uint64_t room[MAX_PROCESSES * NVML_PROCESS_BYTES / sizeof(uint64_t)];
    unsigned count = MAX_PROCESSES;
    unsigned status;

    room[0] = 0;
    status = list ? list(card->own, &count, (struct nvmlProcessInfo_v2_st *)room)
                  : NV_ERROR_FUNCTION_NOT_FOUND;
    if (first_pid && status == NV_SUCCESS && count)
        memcpy(first_pid, room, sizeof *first_pid);

    return status == NV_SUCCESS || status == NV_ERROR_INSUFFICIENT_SIZE ? count : 0;
}

static double read_field(assay_card *card, unsigned id, double max)
{
    return plausible((double)sum_fields(card, &(nvml_field){ .id = id }, 1), max);
}

/*
 * On a GH200 or GB200 the CPU and the GPU share one power limit, and the GPU is capped far below
 * its own. Other cards have no module to report on.
 */
static bool is_module_at_its_cap(assay_card *card)
{
    int64_t limit_mw = sum_fields(
        card, &(nvml_field){ NV_FI_DEV_POWER_CURRENT_LIMIT, .scope = NV_POWER_SCOPE_MODULE }, 1);

    return limit_mw > 0 &&
           (double)sum_fields(
               card, &(nvml_field){ NV_FI_DEV_POWER_INSTANT, .scope = NV_POWER_SCOPE_MODULE }, 1) >=
               AT_POWER_LIMIT * (double)limit_mw;
}

static void read_card(assay_card *card, assay_reading *now)
{
    double milliwatts = read_field(card, NV_FI_DEV_POWER_INSTANT, MAX_POWER_MW);
    unsigned long long millijoules;
    unsigned value;

    *now = (assay_reading){ .at_s = assay_now_s(), .power_lags = milliwatts <= 0 };
    if (now->power_lags)
        milliwatts = READ(card, MAX_POWER_MW, nvmlDeviceGetPowerUsage, &value);
    now->power_w = milliwatts / 1e3;
    now->clock_mhz = READ(card, MAX_CLOCK_MHZ, nvmlDeviceGetClockInfo, NV_CLOCK_SM, &value);
    now->throttled = read_throttles(card);
    if (now->throttled & ASSAY_THROTTLE_POWER_CAP &&
        now->power_w < AT_POWER_LIMIT * card->power_limit_w && is_module_at_its_cap(card))
        now->throttled ^= ASSAY_THROTTLE_POWER_CAP | ASSAY_THROTTLE_MODULE_CAP;
    now->memory_clock_mhz = READ(card, MAX_CLOCK_MHZ, nvmlDeviceGetClockInfo, NV_CLOCK_MEM, &value);
    now->generation =
        (unsigned)READ(card, MAX_GENERATION, nvmlDeviceGetCurrPcieLinkGeneration, &value);
    now->width = (unsigned)READ(card, MAX_WIDTH, nvmlDeviceGetCurrPcieLinkWidth, &value);
    now->temperature_c =
        READ(card, MAX_TEMPERATURE_C, nvmlDeviceGetTemperature, NV_TEMPERATURE_GPU, &value);
    if (now->throttled & ASSAY_THROTTLE_HEAT)
        now->memory_temperature_c = read_field(card, NV_FI_DEV_MEMORY_TEMP, MAX_TEMPERATURE_C);
    if (now->power_w > 0 && now->at_s >= card->energy_due_s) {
        card->energy_due_s = now->at_s + ENERGY_PERIOD_S;
        if (ASK(card, nvmlDeviceGetTotalEnergyConsumption, &millijoules))
            now->energy_j = (double)millijoules / 1e3;
    }
    now->processes = count_processes(card, nvml.nvmlDeviceGetComputeRunningProcesses_v3, NULL);
}

/* A failure says nothing of this card: the wait fails when any GPU is lost. */
static bool next_event(const assay_card *card, nvml_event *event)
{
    return card->events && CALL(nvmlEventSetWait_v2, card->events, (struct nvmlEventData_st *)event,
                                0) == NV_SUCCESS;
}

static void take_events(assay_card *card)
{
    nvml_event event;

    for (int taken = 0; taken < MAX_EVENTS && next_event(card, &event); taken++) {
        unsigned *place = card->xids;

        while (place < card->xids + ASSAY_MAX_XIDS - 1 && *place && *place != event.xid)
            place++;
        *place = (unsigned)event.xid;
    }
}

/* A card has the first three of these, or from Blackwell on the last two. */
static int64_t count_link_errors(assay_card *card)
{
    static const unsigned ids[] = { NV_FI_DEV_NVLINK_ERROR_DL_REPLAY,
                                    NV_FI_DEV_NVLINK_ERROR_DL_RECOVERY,
                                    NV_FI_DEV_NVLINK_ERROR_DL_CRC,
                                    NV_FI_DEV_NVLINK_COUNT_RCV_ERRORS,
                                    NV_FI_DEV_NVLINK_COUNT_LINK_RECOVERY_EVENTS };
    double present = read_field(card, NV_FI_DEV_NVLINK_LINK_COUNT, MAX_LINKS);
    unsigned links = present > MIN_LINKS ? (unsigned)present : MIN_LINKS;
    unsigned count = ASSAY_COUNT_OF(ids) * links;
    nvml_field *fields = assay_new(count, sizeof *fields);
    int64_t sum;

    for (unsigned i = 0; i < count; i++)
        fields[i] = (nvml_field){ ids[i / links], .scope = i % links };
    sum = sum_fields(card, fields, (int)count);
    free(fields);
    return sum;
}

static int64_t count_ecc(assay_card *card, unsigned type)
{
    unsigned long long count;

    return ASK(card, nvmlDeviceGetTotalEccErrors, type, NV_VOLATILE_ECC, &count)
               ? known_count(count)
               : -1;
}

static void examine(assay_card *card, bool with_links, assay_card_state *state)
{
    unsigned corrected, uncorrected, pending, failed, replays;

    *state = (assay_card_state){ .counts[ASSAY_REMAPPED_ROWS] = -1 };
    state->counts[ASSAY_CORRECTED_ECC] = count_ecc(card, NV_MEMORY_ERROR_TYPE_CORRECTED);
    state->counts[ASSAY_UNCORRECTED_ECC] = count_ecc(card, NV_MEMORY_ERROR_TYPE_UNCORRECTED);
    state->counts[ASSAY_PCIE_REPLAYS] =
        ASK(card, nvmlDeviceGetPcieReplayCounter, &replays) ? known_count(replays) : -1;
    state->counts[ASSAY_NVLINK_ERRORS] = with_links ? count_link_errors(card) : -1;
    if (ASK(card, nvmlDeviceGetRemappedRows, &corrected, &uncorrected, &pending, &failed)) {
        state->counts[ASSAY_REMAPPED_ROWS] = (int64_t)corrected + uncorrected;
        state->remap_pending = pending;
        state->remap_failed = failed;
    } else if (ASK(card, nvmlDeviceGetRetiredPagesPendingStatus, &pending)) {
        state->remap_pending = pending; /* what cards before Ampere do instead */
    }
    state->graphics_procs =
        count_processes(card, nvml.nvmlDeviceGetGraphicsRunningProcesses_v3, NULL);
    state->power_limit_w = read_power_limit_w(card);
    take_events(card);
    memcpy(state->xids, card->xids, sizeof card->xids);
    state->lost = card->lost;
    state->needs_reset = card->needs_reset;
    state->no_xid_events = !card->events;
    state->sensor_error =
        card->has_sensed || card->lost || card->needs_reset ? 0 : card->sensor_error;
}

/* The call for the memory is the one that leaves out the driver's own, from release 510 on. */
static assay_card_use read_use(assay_card *card)
{
    nvml_memory memory = { .version = NV_Memory_v2 };
    nvml_utilization utilization;
    assay_card_use use = { 0 };

    if (!CALL(nvmlDeviceGetMemoryInfo_v2, card->own, (struct nvmlMemory_v2_st *)&memory))
        use.bytes = plausible((double)memory.used, (double)memory.total);
    if (!CALL(nvmlDeviceGetUtilizationRates, card->own, (struct nvmlUtilization_st *)&utilization))
        use.busy = plausible(utilization.gpu, 100) / 100;
    count_processes(card, nvml.nvmlDeviceGetComputeRunningProcesses_v3, &use.pid);
    return use;
}

const struct assay_monitor assay_monitor = { ASSAY_MONITOR_ABI,
                                             start,
                                             open_card,
                                             read_card,
                                             examine,
                                             read_use,
                                             assay_nvml_count,
                                             assay_nvml_identify,
                                             assay_nvml_inspect,
                                             assay_nvml_has_corrupt_inforom };
