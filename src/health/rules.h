/* The table of rules: every alert that assay can raise. `assay list alerts` and the manual print
 * it. */
#pragma once

#include "results/field.h"

typedef enum {
    ASSAY_RULE_WRONG_ANSWER,
    ASSAY_RULE_COMMON_WRONG_ANSWER,
    ASSAY_RULE_WRONG_MESSAGE,
    ASSAY_RULE_RAIL_BROKEN,
    ASSAY_RULE_RAIL_SLOW,
    ASSAY_RULE_RAIL_SOCKETS,
    ASSAY_RULE_RAIL_UNPINNED,
    ASSAY_RULE_RAIL_UNDER_RATE,
    ASSAY_RULE_RAIL_UNTESTED,
    ASSAY_RULE_DEVICE_ERROR,
    ASSAY_RULE_TRANSIENT_ERROR,
    ASSAY_RULE_JOB_FAILED,
    ASSAY_RULE_DEVICE_BUSY,
    ASSAY_RULE_DEADLINE,
    ASSAY_RULE_ASSAY_ERROR,
    ASSAY_RULE_UNCORRECTED_ECC,
    ASSAY_RULE_XID_FATAL,
    ASSAY_RULE_XID_BENIGN,
    ASSAY_RULE_REMAP_FAILED,
    ASSAY_RULE_NEEDS_RESET,
    ASSAY_RULE_CORRECTED_ECC,
    ASSAY_RULE_PCIE_REPLAYS,
    ASSAY_RULE_PCIE_DEGRADED,
    ASSAY_RULE_PCIE_LIMITED,
    ASSAY_RULE_NVLINK_ERRORS,
    ASSAY_RULE_NO_PEER_ACCESS,
    ASSAY_RULE_COLLECTIVE_UNTESTED,
    ASSAY_RULE_NVLINK_DOWN,
    ASSAY_RULE_FABRIC_FAULT,
    ASSAY_RULE_SXID,
    ASSAY_RULE_SRAM_THRESHOLD,
    ASSAY_RULE_INFOROM_CORRUPT,
    ASSAY_RULE_PCIE_ERRORS,
    ASSAY_RULE_IB_PORT_DOWN,
    ASSAY_RULE_IB_PORT_SLOW,
    ASSAY_RULE_IB_ERRORS,
    ASSAY_RULE_IB_FLAPS,
    ASSAY_RULE_GPUDIRECT,
    ASSAY_RULE_HOST_MEMORY,
    ASSAY_RULE_MACHINE_CHECK,
    ASSAY_RULE_UNMONITORED,
    ASSAY_RULE_POWER_BRAKE,
    ASSAY_RULE_HARDWARE_SLOWDOWN,
    ASSAY_RULE_THERMAL_THROTTLE,
    ASSAY_RULE_SLOW,
    ASSAY_RULE_SLOW_UNCONFIRMED,
    ASSAY_RULE_SLOW_SHARED,
    ASSAY_RULE_BURN_COVERAGE,
    ASSAY_RULE_FEWER_SMS,
    ASSAY_RULE_LESS_MEMORY,
    ASSAY_RULE_ECC_OFF,
    ASSAY_RULE_NARROW_LINK,
    ASSAY_RULE_DRIVER_DIFFERS,
    ASSAY_RULE_VBIOS_DIFFERS,
    ASSAY_RULE_POWER_LIMIT_DIFFERS,
    ASSAY_RULE_CONFIG_DIFFERS,
    ASSAY_RULE_DEVICE_MISSING,
    ASSAY_RULE_DRIVER_ERROR,
    ASSAY_RULE_HOST_DIED,
    ASSAY_RULE_INTERRUPTED,
    ASSAY_RULE_STAGE_MISSING,
    ASSAY_RULE_NOTHING_MEASURED,
    ASSAY_RULE_UNREADABLE_FILE,
    ASSAY_RULE_EVIDENCE_LOST,
    ASSAY_RULE_ALTERED_RECORD,
    ASSAY_RULE_CLOCK_SKEW,
    ASSAY_RULE_OLD_FINDING,
    ASSAY_RULE_OUTLIER,
    ASSAY_RULE_SLOW_LINK,
    ASSAY_RULE_REQUIREMENT_UNMET,
    ASSAY_RULE_HOST_MISSING,
    ASSAY_RULE_STALE_RUN,
    ASSAY_RULE_NOT_JUDGED,
    ASSAY_RULE_REGRESSION,
    ASSAY_RULE_SLOWDOWN,
    ASSAY_RULE_COUNT
} assay_rule_id;

typedef struct {
    const char *code;        /* released: scripts and waivers name it */
    assay_severity severity; /* the usual one; `evidence` says when it is another */
    const char *action;      /* for the operator */
    const char *evidence;    /* what raises it, with the threshold and its source */
    const char *lasts;       /* completes "it lasts until" */
    const char *commands;    /* that alone can raise it, as it needs their input; else NULL */
    const char *label;       /* of a rule that can fail: a few words for a drain reason */
} assay_rule;

extern const assay_rule assay_rules[ASSAY_RULE_COUNT];

/* Returns ASSAY_RULE_COUNT for a code that is not in the table. */
assay_rule_id assay_rule_named(const char *code);

/* Returns the rule's label or, if it has none, its code. */
const char *assay_rule_label(assay_rule_id rule);

/* Returns the rule that an error outside any result is evidence for. */
assay_rule_id assay_rule_for_error(const assay_err *err);
