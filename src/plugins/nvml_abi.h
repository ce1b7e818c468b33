/*
 * The part of NVML's binary interface that the monitor uses. NVIDIA keeps it fixed, and not every
 * toolkit has nvml.h. tests/build/nvml.sh holds all of this against that header.
 */
#pragma once

struct nvmlDevice_st;
struct nvmlEventSet_st;
struct nvmlEventData_st;      /* an nvml_event */
struct nvmlFieldValue_st;     /* an nvml_field */
struct nvmlMemory_v2_st;      /* an nvml_memory */
struct nvmlUtilization_st;    /* an nvml_utilization */
struct nvmlProcessInfo_v2_st; /* starts with the process's ID, an unsigned */
struct nvmlPciInfo_st;        /* an nvml_pci */

typedef struct nvmlDevice_st *nvml_device;
typedef struct nvmlEventSet_st *nvml_events;

typedef struct {
    nvml_device device;
    unsigned long long type, xid;
    unsigned instances[2];
} nvml_event;

typedef struct {
    unsigned id, scope;
    long long times[2];
    unsigned type, status;
    union {
        unsigned narrow;
        unsigned long long wide;
    } value;
} nvml_field;

typedef struct {
    unsigned version;
    unsigned long long total, reserved, free, used;
} nvml_memory;

typedef struct {
    unsigned gpu, memory; /* in percent */
} nvml_utilization;

typedef struct {
    char short_id[16];
    unsigned domain, bus, device, device_id, subsystem_id;
    char id[32];
} nvml_pci;

typedef struct {
    unsigned version;
    unsigned char cluster[16];
    unsigned status, clique;
    unsigned char state;
    unsigned health;
} nvml_fabric;

typedef struct {
    unsigned char cluster[16];
    unsigned status, clique;
    unsigned char state;
} nvml_old_fabric;

typedef struct {
    unsigned version, channel_pending, tpc_pending;
} nvml_repair;

typedef struct {
    unsigned version;
    unsigned long long counts[11];
    unsigned threshold_exceeded;
} nvml_sram;

/* NVML's constants, each without the NVML_ or nvml that it starts with in nvml.h. */
#define NVML_CONSTANTS(X, FLAG)                                                                    \
    X(SUCCESS, 0)                                                                                  \
    X(ERROR_INVALID_ARGUMENT, 2)                                                                   \
    X(ERROR_NOT_SUPPORTED, 3)                                                                      \
    X(ERROR_NO_PERMISSION, 4)                                                                      \
    X(ERROR_NOT_FOUND, 6)                                                                          \
    X(ERROR_INSUFFICIENT_SIZE, 7)                                                                  \
    X(ERROR_INSUFFICIENT_POWER, 8)                                                                 \
    X(ERROR_DRIVER_NOT_LOADED, 9)                                                                  \
    X(ERROR_TIMEOUT, 10)                                                                           \
    X(ERROR_IRQ_ISSUE, 11)                                                                         \
    X(ERROR_FUNCTION_NOT_FOUND, 13)                                                                \
    X(ERROR_CORRUPTED_INFOROM, 14)                                                                 \
    X(ERROR_GPU_IS_LOST, 15)                                                                       \
    X(ERROR_RESET_REQUIRED, 16)                                                                    \
    X(ERROR_OPERATING_SYSTEM, 17)                                                                  \
    X(ERROR_LIB_RM_VERSION_MISMATCH, 18)                                                           \
    X(ERROR_ARGUMENT_VERSION_MISMATCH, 25)                                                         \
    X(ERROR_UNKNOWN, 999)                                                                          \
    X(CLOCK_SM, 1)                                                                                 \
    X(CLOCK_MEM, 2)                                                                                \
    X(TEMPERATURE_GPU, 0)                                                                          \
    X(MEMORY_ERROR_TYPE_CORRECTED, 0)                                                              \
    X(MEMORY_ERROR_TYPE_UNCORRECTED, 1)                                                            \
    X(VOLATILE_ECC, 0)                                                                             \
    X(AGGREGATE_ECC, 1)                                                                            \
    X(VALUE_TYPE_UNSIGNED_INT, 1)                                                                  \
    X(FI_DEV_MEMORY_TEMP, 82)                                                                      \
    X(FI_DEV_NVLINK_LINK_COUNT, 91)                                                                \
    X(FI_DEV_NVLINK_ERROR_DL_REPLAY, 161)                                                          \
    X(FI_DEV_NVLINK_ERROR_DL_RECOVERY, 162)                                                        \
    X(FI_DEV_NVLINK_ERROR_DL_CRC, 163)                                                             \
    X(FI_DEV_POWER_INSTANT, 186)                                                                   \
    X(FI_DEV_POWER_CURRENT_LIMIT, 190)                                                             \
    X(POWER_SCOPE_MODULE, 1)                                                                       \
    X(FI_DEV_NVLINK_COUNT_RCV_ERRORS, 208)                                                         \
    X(FI_DEV_NVLINK_COUNT_LINK_RECOVERY_EVENTS, 215)                                               \
    X(FI_DEV_NVLINK_SPEED_MBPS_COMMON, 90)                                                         \
    X(FI_DEV_NVSWITCH_CONNECTED_LINK_COUNT, 147)                                                   \
    X(FI_DEV_NVLINK_GET_SPEED, 164)                                                                \
    X(FI_DEV_NVLINK_GET_STATE, 165)                                                                \
    X(FI_DEV_C2C_LINK_COUNT, 170)                                                                  \
    X(FI_DEV_C2C_LINK_GET_STATUS, 171)                                                             \
    X(FI_DEV_C2C_LINK_GET_MAX_BW, 172)                                                             \
    X(FI_DEV_GET_GPU_RECOVERY_ACTION, 230)                                                         \
    X(GPU_RECOVERY_ACTION_DRAIN_AND_RESET, 4)                                                      \
    X(GPU_VIRTUALIZATION_MODE_HOST_VGPU, 3)                                                        \
    X(GPU_FABRIC_STATE_NOT_STARTED, 1)                                                             \
    X(GPU_FABRIC_STATE_IN_PROGRESS, 2)                                                             \
    X(GPU_FABRIC_STATE_COMPLETED, 3)                                                               \
    X(GPU_FABRIC_HEALTH_MASK_SHIFT_DEGRADED_BW, 0)                                                 \
    X(GPU_FABRIC_HEALTH_MASK_SHIFT_ROUTE_RECOVERY, 2)                                              \
    X(GPU_FABRIC_HEALTH_MASK_SHIFT_ROUTE_UNHEALTHY, 4)                                             \
    X(GPU_FABRIC_HEALTH_MASK_WIDTH_DEGRADED_BW, 0x3)                                               \
    X(GPU_FABRIC_HEALTH_MASK_DEGRADED_BW_TRUE, 1)                                                  \
    X(GPU_FABRIC_HEALTH_MASK_SHIFT_INCORRECT_CONFIGURATION, 8)                                     \
    X(GPU_FABRIC_HEALTH_MASK_WIDTH_INCORRECT_CONFIGURATION, 0xf)                                   \
    X(GPU_FABRIC_HEALTH_MASK_INCORRECT_CONFIGURATION_NONE, 1)                                      \
    FLAG(GpuFabricInfo_v2, 0x2000024)                                                              \
    FLAG(RepairStatus_v1, 0x100000c)                                                               \
    FLAG(EccSramErrorStatus_v1, 0x1000068)                                                         \
    FLAG(Memory_v2, 0x2000028)                                                                     \
    FLAG(EventTypeXidCriticalError, 0x8)                                                           \
    FLAG(ClocksEventReasonApplicationsClocksSetting, 0x2)                                          \
    FLAG(ClocksEventReasonSwPowerCap, 0x4)                                                         \
    FLAG(ClocksThrottleReasonHwSlowdown, 0x8)                                                      \
    FLAG(ClocksEventReasonSyncBoost, 0x10)                                                         \
    FLAG(ClocksEventReasonSwThermalSlowdown, 0x20)                                                 \
    FLAG(ClocksThrottleReasonHwThermalSlowdown, 0x40)                                              \
    FLAG(ClocksThrottleReasonHwPowerBrakeSlowdown, 0x80)                                           \
    FLAG(ClocksEventReasonDisplayClockSetting, 0x100)

enum {
#define NVML_CONSTANT(name, value) NV_##name = (value),
    NVML_CONSTANTS(NVML_CONSTANT, NVML_CONSTANT)
};

/* NVML's functions, which all return a status. An enumeration is passed as an unsigned. */
#define NVML_FUNCTIONS(X)                                                                          \
    X(nvmlInit_v2, void)                                                                           \
    X(nvmlSystemGetDriverVersion, char *, unsigned)                                                \
    X(nvmlDeviceGetHandleByUUID, const char *, nvml_device *)                                      \
    X(nvmlDeviceGetDeviceHandleFromMigDeviceHandle, nvml_device, nvml_device *)                    \
    X(nvmlDeviceGetUUID, nvml_device, char *, unsigned)                                            \
    X(nvmlDeviceGetSerial, nvml_device, char *, unsigned)                                          \
    X(nvmlDeviceGetVbiosVersion, nvml_device, char *, unsigned)                                    \
    X(nvmlDeviceGetEnforcedPowerLimit, nvml_device, unsigned *)                                    \
    X(nvmlDeviceGetPowerManagementDefaultLimit, nvml_device, unsigned *)                           \
    X(nvmlDeviceGetMaxClockInfo, nvml_device, unsigned, unsigned *)                                \
    X(nvmlDeviceGetMaxPcieLinkGeneration, nvml_device, unsigned *)                                 \
    X(nvmlDeviceGetMaxPcieLinkWidth, nvml_device, unsigned *)                                      \
    X(nvmlDeviceGetClockInfo, nvml_device, unsigned, unsigned *)                                   \
    X(nvmlDeviceGetCurrentClocksEventReasons, nvml_device, unsigned long long *)                   \
    X(nvmlDeviceGetCurrentClocksThrottleReasons, nvml_device, unsigned long long *)                \
    X(nvmlDeviceGetTemperature, nvml_device, unsigned, unsigned *)                                 \
    X(nvmlDeviceGetPowerUsage, nvml_device, unsigned *)                                            \
    X(nvmlDeviceGetTotalEnergyConsumption, nvml_device, unsigned long long *)                      \
    X(nvmlDeviceGetCurrPcieLinkGeneration, nvml_device, unsigned *)                                \
    X(nvmlDeviceGetCurrPcieLinkWidth, nvml_device, unsigned *)                                     \
    X(nvmlDeviceGetComputeRunningProcesses_v3, nvml_device, unsigned *,                            \
      struct nvmlProcessInfo_v2_st *)                                                              \
    X(nvmlDeviceGetGraphicsRunningProcesses_v3, nvml_device, unsigned *,                           \
      struct nvmlProcessInfo_v2_st *)                                                              \
    X(nvmlDeviceGetMemoryInfo_v2, nvml_device, struct nvmlMemory_v2_st *)                          \
    X(nvmlDeviceGetUtilizationRates, nvml_device, struct nvmlUtilization_st *)                     \
    X(nvmlDeviceGetFieldValues, nvml_device, int, struct nvmlFieldValue_st *)                      \
    X(nvmlDeviceGetTotalEccErrors, nvml_device, unsigned, unsigned, unsigned long long *)          \
    X(nvmlDeviceGetRemappedRows, nvml_device, unsigned *, unsigned *, unsigned *, unsigned *)      \
    X(nvmlDeviceGetRetiredPagesPendingStatus, nvml_device, unsigned *)                             \
    X(nvmlDeviceGetPcieReplayCounter, nvml_device, unsigned *)                                     \
    X(nvmlDeviceGetCount_v2, unsigned *)                                                           \
    X(nvmlDeviceGetHandleByIndex_v2, unsigned, nvml_device *)                                      \
    X(nvmlDeviceGetName, nvml_device, char *, unsigned)                                            \
    X(nvmlDeviceGetPciInfo_v3, nvml_device, struct nvmlPciInfo_st *)                               \
    X(nvmlDeviceGetBoardPartNumber, nvml_device, char *, unsigned)                                 \
    X(nvmlDeviceGetModuleId, nvml_device, unsigned *)                                              \
    X(nvmlDeviceGetEccMode, nvml_device, unsigned *, unsigned *)                                   \
    X(nvmlDeviceGetMigMode, nvml_device, unsigned *, unsigned *)                                   \
    X(nvmlDeviceGetVirtualizationMode, nvml_device, unsigned *)                                    \
    X(nvmlDeviceGetNvLinkState, nvml_device, unsigned, unsigned *)                                 \
    X(nvmlDeviceGetNvLinkRemotePciInfo_v2, nvml_device, unsigned, struct nvmlPciInfo_st *)         \
    X(nvmlDeviceValidateInforom, nvml_device)                                                      \
    X(nvmlEventSetCreate, nvml_events *)                                                           \
    X(nvmlDeviceRegisterEvents, nvml_device, unsigned long long, nvml_events)                      \
    X(nvmlEventSetWait_v2, nvml_events, struct nvmlEventData_st *, unsigned)

/* The structures that these take have no tag in nvml.h, so only their layouts can be compared. */
#define NVML_UNTAGGED_FUNCTIONS(X)                                                                 \
    X(nvmlDeviceGetGpuFabricInfoV, nvml_device, nvml_fabric *)                                     \
    X(nvmlDeviceGetGpuFabricInfo, nvml_device, nvml_old_fabric *)                                  \
    X(nvmlDeviceGetRepairStatus, nvml_device, nvml_repair *)                                       \
    X(nvmlDeviceGetSramEccErrorStatus, nvml_device, nvml_sram *)

/* The largest size that an entry of a list of processes has had in any version. */
#define NVML_PROCESS_BYTES 32

#define NVML_PROTOTYPE(name, ...) unsigned name(__VA_ARGS__);
#define NVML_ERROR_PROTOTYPE const char *nvmlErrorString(unsigned);
