#!/bin/sh
# The monitor's own account of NVML's interface agrees with NVIDIA's header.
# shellcheck source=tests/build/common.sh
. "${top_srcdir:?}/tests/build/common.sh"

directory=${NVML_INCLUDE:-${CUDA_HOME:-/usr/local/cuda}/include}
grep -q nvmlDeviceGetRepairStatus "$directory/nvml.h" 2>/dev/null || {
    [ -z "${NVML_INCLUDE-}" ] || fail "NVML_INCLUDE is $directory, which has no recent nvml.h"
    skip 'there is no recent nvml.h; name its directory in NVML_INCLUDE'
}

test_constants_prototypes_and_layouts_agree() {
    # A prototype that differs from the header's does not compile.
    cat >check.c <<'END'
#include <nvml.h>
#include <stddef.h>

#include "plugins/nvml_abi.h"

#define CONSTANT(name, value) _Static_assert(NVML_##name == (value), #name);
#define FLAG(name, value) _Static_assert(nvml##name == (value), #name);
NVML_CONSTANTS(CONSTANT, FLAG)

#define FUNCTION(name, ...) extern __typeof__(name) name; NVML_PROTOTYPE(name, __VA_ARGS__)
NVML_FUNCTIONS(FUNCTION)
NVML_ERROR_PROTOTYPE

#define SAME(ours, member, theirs, their_member) _Static_assert(sizeof(ours) == sizeof(theirs) && \
    offsetof(ours, member) == offsetof(theirs, their_member), #member);
SAME(nvml_event, type, nvmlEventData_t, eventType)
SAME(nvml_event, xid, nvmlEventData_t, eventData)
SAME(nvml_field, scope, nvmlFieldValue_t, scopeId)
SAME(nvml_field, type, nvmlFieldValue_t, valueType)
SAME(nvml_field, status, nvmlFieldValue_t, nvmlReturn)
SAME(nvml_field, value, nvmlFieldValue_t, value)
SAME(nvml_memory, used, nvmlMemory_v2_t, used)
SAME(nvml_utilization, gpu, nvmlUtilization_t, gpu)
SAME(nvml_pci, domain, nvmlPciInfo_t, domain)
SAME(nvml_pci, device, nvmlPciInfo_t, device)
SAME(nvml_fabric, status, nvmlGpuFabricInfo_v2_t, status)
SAME(nvml_fabric, state, nvmlGpuFabricInfo_v2_t, state)
SAME(nvml_fabric, health, nvmlGpuFabricInfo_v2_t, healthMask)
SAME(nvml_old_fabric, status, nvmlGpuFabricInfo_t, status)
SAME(nvml_old_fabric, state, nvmlGpuFabricInfo_t, state)
SAME(nvml_repair, tpc_pending, nvmlRepairStatus_v1_t, bTpcRepairPending)
SAME(nvml_sram, threshold_exceeded, nvmlEccSramErrorStatus_v1_t, bThresholdExceeded)
#define EXISTS(name, ...) extern __typeof__(name) name;
NVML_UNTAGGED_FUNCTIONS(EXISTS)
_Static_assert(sizeof(nvmlProcessInfo_t) <= NVML_PROCESS_BYTES, "a process");
END
    # shellcheck disable=SC2086 # CC may have several words
    succeeds ${CC:-cc} -I"$top_srcdir/src" -isystem "$directory" -c check.c
}

run_cases "$@"
