#include "health/device_faults.h"

#include <inttypes.h>

#include "common/util.h"
#include "health/xid.h"

#define RESET "reset the card, or restart the host"

assay_gpu_events assay_find_gpu_events(assay_arena *arena, const assay_card_state *first,
                                       const assay_card_state *latest)
{
    bool ecc_grew = latest->counts[ASSAY_UNCORRECTED_ECC] > first->counts[ASSAY_UNCORRECTED_ECC];
    assay_gpu_events events = {
        .conditions = (ecc_grew ? ASSAY_CONDITION_UNCORRECTED_ECC : 0) |
                      (latest->remap_failed ? ASSAY_CONDITION_REMAP_FAILED : 0) |
                      (latest->remap_pending ? ASSAY_CONDITION_REMAP_PENDING : 0) |
                      (latest->needs_reset ? ASSAY_CONDITION_NEEDS_RESET : 0) |
                      (latest->lost ? ASSAY_CONDITION_LOST : 0),
    };

    for (size_t i = 0; i < ASSAY_MAX_XIDS && latest->xids[i]; i++)
        ASSAY_APPEND(arena, events.xids, latest->xids[i]);
    return events;
}

assay_gpu_faults assay_find_gpu_faults(assay_arena *arena, const assay_gpu_events *events)
{
    static const assay_gpu_fault conditions[] = {
        { "its memory had an uncorrected ECC error during the run; take it out of service, and "
          "see nvidia-smi -q -d ECC,ROW_REMAPPER",
          { .conditions = ASSAY_CONDITION_UNCORRECTED_ECC } },
        { "a faulty row of its memory could not be remapped; return the card",
          { .conditions = ASSAY_CONDITION_REMAP_FAILED } },
        { "a faulty row of its memory waits to be remapped; " RESET,
          { .conditions = ASSAY_CONDITION_REMAP_PENDING } },
        { "the driver will not use the card as it is; " RESET,
          { .conditions = ASSAY_CONDITION_NEEDS_RESET } },
        { "the driver has lost the card; check its seat and its power cables, and " RESET,
          { .conditions = ASSAY_CONDITION_LOST } },
    };
    assay_gpu_faults faults = { 0 };

    ASSAY_EACH_VALUE (number, events->xids) {
        assay_xid xid = assay_xid_of(number);
        assay_gpu_fault fault = { 0 };

        if (xid.rule == ASSAY_RULE_XID_BENIGN)
            continue;
        fault.text = assay_internf("the driver reported Xid %" PRId64
                                   " during the run (%s); look for it in the kernel's log (dmesg)",
                                   number, xid.meaning);
        ASSAY_APPEND(arena, fault.events.xids, number);
        ASSAY_APPEND(arena, faults, fault);
    }
    for (size_t i = 0; i < ASSAY_COUNT_OF(conditions); i++) {
        if (events->conditions & conditions[i].events.conditions)
            ASSAY_APPEND(arena, faults, conditions[i]);
    }
    return faults;
}
