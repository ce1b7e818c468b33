#include "health/rules.h"

#include "common/util.h"

#define FAIL ASSAY_SEVERITY_FAIL
#define ERROR ASSAY_SEVERITY_ERROR
#define INCOMPLETE ASSAY_SEVERITY_INCOMPLETE
#define WARN ASSAY_SEVERITY_WARN

#define SAME_WORK "the same work passes"
#define CASE_RUNS "the case runs again, with any parameters"
#define CLEAN_RUN "a later run of no less work is clean"
#define CLEAN_LINK CLEAN_RUN ", and loads that link if this one did"
#define CLEAN_LOAD "a later load of no less length is clean"
#define HOST_RUNS "the host completes a run with no fewer GPUs"
#define HAS_THEM "the device has what the others have"
#define STARTING "What is not yet up in the host's first 5 minutes is incomplete."
#define CLEAN_HOST "a later run loads all the host's GPUs for a second, and is clean"
#define RAIL_PASSES "the card in that slot passes the rail test, with no shorter messages"
#define RAIL_RUNS "the card in that slot has the rail test again, through an adapter"
#define INPUT "the input changes"
#define ANY_COMMAND .commands = NULL

/* clang-format off */
const assay_rule assay_rules[ASSAY_RULE_COUNT] = {
    [ASSAY_RULE_WRONG_ANSWER] = { "wrong-answer", FAIL, "replace",
        "A device computed a wrong value or, in screen, its burn's digest differs from that of most "
        "devices like it, and two at least. The alert follows its UUID or serial number to another "
        "host.",
        "the device is replaced, or the alert is waived", ANY_COMMAND, .label = "wrong answer" },
    [ASSAY_RULE_COMMON_WRONG_ANSWER] = { "common-wrong-answer", ERROR, "report",
        "Most devices of a model that did the work, and three at least, gave the same wrong bits. "
        "That is software, and no device is to blame.",
        SAME_WORK, ANY_COMMAND },
    [ASSAY_RULE_WRONG_MESSAGE] = { "wrong-message", FAIL, "reseat",
        "Data went wrong between two devices. It goes to the end that fails with more partners, or "
        "else to both. In the rail test it goes only to an adapter on which it is pinned.",
        "that link passes", ANY_COMMAND, .label = "wrong data over a link" },
    [ASSAY_RULE_RAIL_BROKEN] = { "rail-broken", FAIL, "reseat",
        "NCCL failed or stalled on one adapter with two partners that pass with others, and passed "
        "with none.",
        RAIL_PASSES, ANY_COMMAND, .label = "network link broken" },
    [ASSAY_RULE_RAIL_SLOW] = { "rail-slow", FAIL, "reseat",
        "An adapter has under 75% of the usual rate with two partners that are faster with others, "
        "or with one whose port is that much faster. Over sockets, or on a card that others use, "
        "it warns, and is incomplete under --strict.",
        RAIL_PASSES, ANY_COMMAND, .label = "network link slow" },
    [ASSAY_RULE_RAIL_SOCKETS] = { "rail-sockets", FAIL, "fix-config",
        "NCCL used sockets on a host that has an active InfiniBand port. It is incomplete if "
        "NCCL_IB_DISABLE or NCCL_NET asked for that.",
        RAIL_RUNS, ANY_COMMAND, .label = "NCCL on sockets" },
    [ASSAY_RULE_RAIL_UNPINNED] = { "rail-unpinned", INCOMPLETE, "retest",
        "A link of the rail test is wrong, broken or slow, and other partners do not show which "
        "end is at fault: there are only two nodes, or the fault is between them. It warns where "
        "rail-slow would, or if a link with right data was bad once and both ends have passed too.",
        "both ends pass, or the fault is pinned", ANY_COMMAND },
    [ASSAY_RULE_RAIL_UNDER_RATE] = { "rail-under-rate", WARN, "fix-config",
        "An adapter is no slower than the others, but has under half of what its port, its "
        "partner's and PCIe allow. No measurement supports that share. It is incomplete under "
        "--strict.",
        RAIL_PASSES, ANY_COMMAND },
    [ASSAY_RULE_RAIL_UNTESTED] = { "rail-untested", INCOMPLETE, "fix-config",
        "A card of the rail test sent no data through an adapter. It warns, and is incomplete under "
        "--strict, if NCCL chose one of its ports for no card, did not log its choice, or "
        "used sockets on a host whose ports went unread. screen raises it too where several hosts "
        "were accepted and no rail test has had a card; that warns if nothing shows a fabric.",
        RAIL_RUNS, ANY_COMMAND },
    [ASSAY_RULE_DEVICE_ERROR] = { "device-error", FAIL, "reset",
        "The device or its driver failed, crashed or hung during a result.",
        SAME_WORK, ANY_COMMAND, .label = "device error" },
    [ASSAY_RULE_TRANSIENT_ERROR] = { "transient-error", WARN, "retest",
        "An error that did not show whose fault it was, such as a crash, did not happen again in a "
        "new worker.",
        HOST_RUNS, ANY_COMMAND },
    [ASSAY_RULE_JOB_FAILED] = { "job-failed", INCOMPLETE, "retest",
        "A result of ranks on several hosts failed, and does not say by whose fault.",
        SAME_WORK, ANY_COMMAND },
    [ASSAY_RULE_DEVICE_BUSY] = { "device-busy", INCOMPLETE, "retest",
        "A result could not be measured, because another process has the device or its memory.",
        CASE_RUNS, ANY_COMMAND },
    [ASSAY_RULE_DEADLINE] = { "deadline", INCOMPLETE, "retest",
        "The --deadline, or a --timeout, came before a result could be measured, and the device "
        "had not hung.",
        CASE_RUNS, ANY_COMMAND },
    [ASSAY_RULE_ASSAY_ERROR] = { "assay-error", ERROR, "fix-config",
        "assay or its surroundings failed: a resource limit, a full disk, a missing module, a "
        "kernel of ours that does not build.",
        "the case, or the host, runs again", ANY_COMMAND },
    [ASSAY_RULE_UNCORRECTED_ECC] = { "uncorrected-ecc", FAIL, "reset",
        "The count of uncorrected ECC errors since the last reset is above 0, or the driver "
        "reported Xid 48, 94, 95, 140, 171 or 172. A second occasion fails for good, with the "
        "action replace.",
        CLEAN_RUN "; then it warns, with its date", ANY_COMMAND,
        .label = "uncorrected ECC error" },
    [ASSAY_RULE_XID_FATAL] = { "xid-fatal", FAIL, "reset",
        "An Xid for which NVIDIA's catalogue asks a reset or more, such as 74, 79 or 119, or one "
        "that the catalogue does not have. The driver reports it during a run, or the kernel's log "
        "has it since the GPU's last reset.",
        CLEAN_RUN "; then it warns, with its date", ANY_COMMAND, .label = "fatal Xid" },
    [ASSAY_RULE_XID_BENIGN] = { "xid-benign", WARN, "retest",
        "An Xid that NVIDIA's catalogue says to ignore, or that an application can raise.",
        CLEAN_RUN, ANY_COMMAND },
    [ASSAY_RULE_REMAP_FAILED] = { "remap-failed", FAIL, "replace",
        "A faulty row of the GPU's memory could not be remapped, or a page retired.",
        "the driver no longer reports it", ANY_COMMAND, .label = "row remapping failed" },
    [ASSAY_RULE_NEEDS_RESET] = { "needs-reset", FAIL, "reset",
        "A row of memory waits to be remapped or a page to be retired, or the driver has lost the "
        "GPU, will not use it, has a repair pending, or asks for a recovery action.",
        "the driver no longer reports it", ANY_COMMAND, .label = "needs a reset" },
    [ASSAY_RULE_CORRECTED_ECC] = { "corrected-ecc", WARN, "retest",
        "Corrected ECC errors, remapped rows or retired pages grew during a run, or before a check. "
        "NVIDIA sets no threshold.",
        CLEAN_RUN, ANY_COMMAND },
    [ASSAY_RULE_PCIE_REPLAYS] = { "pcie-replays", WARN, "reseat",
        "PCIe replays grew during a run, or before a check. "
        "Over 8 a minute fail an NVIDIA card, as in DCGM; a shorter "
        "run, and each phase of a burn, counts as a minute.",
        CLEAN_LINK, ANY_COMMAND, .label = "PCIe replays" },
    [ASSAY_RULE_PCIE_DEGRADED] = { "pcie-degraded", FAIL, "reseat",
        "A PCIe link between a GPU and its root port stayed narrower or slower than both its ends "
        "support, after 0.2 s of copies at a rate that bears this out. A check raises it for the "
        "lost lanes of a server's card, and any reading for an InfiniBand adapter's link, which only "
        "warns if it still carries the port's rate. A virtual machine's links never raise it.",
        "a later copy finds the link at its best, or the GPU is in another slot", ANY_COMMAND,
        .label = "PCIe link degraded" },
    [ASSAY_RULE_PCIE_LIMITED] = { "pcie-limited", WARN, "fix-config",
        "A GPU supports a faster PCIe link than its slot or a switch's uplink does, or than it has "
        "under load in a virtual machine. Its copies are judged by the narrower link.",
        "the path carries all that the GPU can", ANY_COMMAND },
    [ASSAY_RULE_NVLINK_ERRORS] = { "nvlink-errors", WARN, "reseat",
        "NVLink errors, or AMD's xGMI errors, grew during a run, or before a check. "
        "Over 100 a second fail an NVIDIA "
        "card, as CRC errors do in DCGM.",
        CLEAN_LINK, ANY_COMMAND, .label = "NVLink errors" },
    [ASSAY_RULE_NO_PEER_ACCESS] = { "no-peer-access", FAIL, "reset",
        "Two GPUs that NVLink or NVSwitch joins cannot reach each other's memory. It goes to the "
        "end that lacks more peers, or else to both. Desktop cards, MIG slices, vGPUs and cards "
        "that only PCIe joins never raise it.",
        "the two have peer access", ANY_COMMAND, .label = "no peer access" },
    [ASSAY_RULE_COLLECTIVE_UNTESTED] = { "collective-untested", INCOMPLETE, "fix-config",
        "A node has several GPUs, and collective was asked for but could not run, for lack of "
        "NCCL. It warns where only a set such as all asked for it, and where NCCL cannot start in "
        "the default run, as with a small /dev/shm.",
        CASE_RUNS, ANY_COMMAND, .label = "no collective ran" },
    [ASSAY_RULE_NVLINK_DOWN] = { "nvlink-down", FAIL, "reseat",
        "A GPU has fewer NVLinks or C2C links up, or one 5% slower, than it had, than another card "
        "of its model in the node, or than most in the same slot of like hosts. A PCIe card that "
        "never had a bridge only warns, and only against other hosts. " STARTING,
        "it has them", ANY_COMMAND, .label = "NVLink down" },
    [ASSAY_RULE_FABRIC_FAULT] = { "fabric-fault", FAIL, "fix-config",
        "A GPU has not joined its fabric of NVSwitches, or the driver calls its route degraded, "
        "unhealthy or wrongly configured. A route that is being recovered only warns, as does a "
        "card that has no links, or that passed a run's work without having joined. " STARTING,
        "the driver no longer reports it", ANY_COMMAND, .label = "NVSwitch fabric" },
    [ASSAY_RULE_SXID] = { "sxid", FAIL, "reset",
        "The kernel's log has a fatal error of an NVSwitch since the driver was loaded. One that is "
        "not fatal warns in a check.",
        CLEAN_HOST "; then it warns, with its date", ANY_COMMAND, .label = "SXid" },
    [ASSAY_RULE_SRAM_THRESHOLD] = { "sram-threshold", FAIL, "replace",
        "The driver reports that the uncorrected errors of a GPU's SRAM have passed NVIDIA's "
        "threshold.",
        "the driver no longer reports it", ANY_COMMAND, .label = "SRAM error threshold" },
    [ASSAY_RULE_INFOROM_CORRUPT] = { "inforom-corrupt", FAIL, "replace",
        "The checksum of a GPU's InfoROM is wrong. That is where it keeps its errors and its "
        "remapped rows.",
        "the driver no longer reports it", ANY_COMMAND, .label = "InfoROM corrupt" },
    [ASSAY_RULE_PCIE_ERRORS] = { "pcie-errors", WARN, "reseat",
        "AER counted errors on the path to a GPU or an adapter. A fatal one fails. Corrected ones "
        "count if they grow, or at a first reading if they pass 8 a minute since the host started.",
        CLEAN_HOST ", or for a check's warning the next reading", ANY_COMMAND,
        .label = "fatal PCIe error" },
    [ASSAY_RULE_IB_PORT_DOWN] = { "ib-port-down", FAIL, "reseat",
        "An InfiniBand port is not active, and was so earlier; or three quarters of the node's "
        "adapters of its model are, and they are fewer than its GPUs; or the host has fewer active "
        "ports than most like it. Any other port that lacks only a subnet manager warns. " STARTING,
        "the host has them", ANY_COMMAND, .label = "InfiniBand port down" },
    [ASSAY_RULE_IB_PORT_SLOW] = { "ib-port-slow", FAIL, "reseat",
        "An InfiniBand port has a lower rate than it had, than in most like hosts, or than three "
        "quarters of the node's ports of its model. The last only warns where the node has more such "
        "adapters than GPUs.",
        "it has that rate", ANY_COMMAND, .label = "InfiniBand port slow" },
    [ASSAY_RULE_IB_ERRORS] = { "ib-errors", WARN, "reseat",
        "The link errors of an active InfiniBand port grew. More than one in 10^12 bits fails; a "
        "first reading only warns of that rate since the host started.",
        CLEAN_HOST ", or for a check's warning the next reading", ANY_COMMAND,
        .label = "InfiniBand errors" },
    [ASSAY_RULE_IB_FLAPS] = { "ib-flaps", WARN, "reseat",
        "An InfiniBand port lost its link and found it again. That fails during a run, or twice in "
        "6 hours. A first reading warns of two since the host started.",
        CLEAN_HOST ", or for a check's warning the next reading", ANY_COMMAND,
        .label = "InfiniBand link flaps" },
    [ASSAY_RULE_GPUDIRECT] = { "gpudirect", WARN, "fix-config",
        "A host with NVIDIA's cards and an active InfiniBand port has neither nvidia-peermem nor "
        "dma-buf, or its IOMMU or a PCIe switch's ACS stands between them. It never fails: the rail "
        "test shows whether that matters.",
        "the set-up changes", ANY_COMMAND },
    [ASSAY_RULE_HOST_MEMORY] = { "host-memory", FAIL, "reboot",
        "EDAC or the kernel's log has an uncorrected error of the host's memory. One after another "
        "start of the host fails for good, with the action replace. New corrected errors warn.",
        "the host has been restarted and a run is clean; then it warns, with its date", ANY_COMMAND,
        .label = "host memory error" },
    [ASSAY_RULE_MACHINE_CHECK] = { "machine-check", WARN, "retest",
        "The kernel's log has a machine check, or a hardware error that the firmware reported.",
        "the log no longer has it", ANY_COMMAND },
    [ASSAY_RULE_UNMONITORED] = { "unmonitored", WARN, "fix-config",
        "NVML or amdgpu's sysfs failed, or a burn of their cards lacks them, so sensors and error "
        "counters went unread. A check, a burn, or a run under --strict is then incomplete.",
        HOST_RUNS, ANY_COMMAND },
    [ASSAY_RULE_POWER_BRAKE] = { "power-brake", FAIL, "check-power",
        "The power brake throttled the GPU under load, or in a check.",
        CLEAN_LOAD, ANY_COMMAND, .label = "power brake" },
    [ASSAY_RULE_HARDWARE_SLOWDOWN] = { "hardware-slowdown", FAIL, "check-power",
        "The GPU's hardware throttled it under load or in a check, and does not say whether for "
        "heat or power.",
        CLEAN_LOAD, ANY_COMMAND, .label = "hardware slowdown" },
    [ASSAY_RULE_THERMAL_THROTTLE] = { "thermal-throttle", FAIL, "check-cooling",
        "Heat throttled the GPU in a quarter of the readings of a result or a round, or in all of "
        "a check's. A desktop or "
        "laptop card only warns. The default power cap is healthy, and raises nothing.",
        CLEAN_LOAD, ANY_COMMAND, .label = "thermal throttling" },
    [ASSAY_RULE_SLOW] = { "slow", FAIL, "retest",
        "A result or a round that the device itself bounds is under a threshold that rests on "
        "measurements of that model, and a second measurement or a hardware cause confirms that.",
        SAME_WORK, ANY_COMMAND, .label = "slow" },
    [ASSAY_RULE_SLOW_UNCONFIRMED] = { "slow-unconfirmed", WARN, "retest",
        "Any other result under its threshold: bound by the host, on a model not yet measured, "
        "under an administrator's cap, unmonitored, or seen once. It fails under --strict, unless its clock "
        "went unread and the default power cap could explain it: that is incomplete.",
        SAME_WORK, ANY_COMMAND, .label = "slow" },
    [ASSAY_RULE_SLOW_SHARED] = { "slow-shared", WARN, "retest",
        "A result is under its threshold on a device that others use. It is incomplete under "
        "--strict.",
        SAME_WORK, ANY_COMMAND },
    [ASSAY_RULE_BURN_COVERAGE] = { "burn-coverage", INCOMPLETE, "retest",
        "A burn without --memory tested under half of a GPU's memory, as the rest was in use.",
        "a later burn tests half of it", ANY_COMMAND },
    [ASSAY_RULE_FEWER_SMS] = { "fewer-sms", FAIL, "replace",
        "A GPU has fewer SMs than most of its model.",
        HAS_THEM, ANY_COMMAND, .label = "fewer SMs" },
    [ASSAY_RULE_LESS_MEMORY] = { "less-memory", FAIL, "replace",
        "A GPU has 3% less memory than most of its model that have the same ECC mode. Drivers "
        "reserve amounts that differ by less.",
        HAS_THEM, ANY_COMMAND, .label = "less memory" },
    [ASSAY_RULE_ECC_OFF] = { "ecc-off", FAIL, "fix-config",
        "ECC is off on a GPU, and on for most of its model.",
        HAS_THEM, ANY_COMMAND, .label = "ECC off" },
    [ASSAY_RULE_NARROW_LINK] = { "narrow-link", FAIL, "reseat",
        "A GPU's PCIe link is narrower, or of a lower generation, than that of most of its model "
        "in the same slot of like hosts. With no other such host it warns, as slots differ by "
        "design.",
        HAS_THEM, ANY_COMMAND, .label = "narrow PCIe link" },
    [ASSAY_RULE_DRIVER_DIFFERS] = { "driver-differs", WARN, "fix-config",
        "A GPU's driver is not that of most of its model. It fails under the requirement uniform.",
        HAS_THEM, ANY_COMMAND, .label = "driver differs" },
    [ASSAY_RULE_VBIOS_DIFFERS] = { "vbios-differs", WARN, "fix-config",
        "A GPU's VBIOS is not that of most of its model. It fails under the requirement uniform.",
        HAS_THEM, ANY_COMMAND, .label = "VBIOS differs" },
    [ASSAY_RULE_POWER_LIMIT_DIFFERS] = { "power-limit-differs", WARN, "fix-config",
        "A GPU's power limit is not that of most of its model. It fails under the requirement "
        "uniform.",
        HAS_THEM, ANY_COMMAND, .label = "power limit differs" },
    [ASSAY_RULE_CONFIG_DIFFERS] = { "config-differs", WARN, "fix-config",
        "A GPU's highest clock or memory clock is not that of most of its model, or it has more "
        "than they: SMs, memory, ECC or PCIe lanes.",
        HAS_THEM, ANY_COMMAND },
    [ASSAY_RULE_DEVICE_MISSING] = { "device-missing", FAIL, "reseat",
        "A host has lost a GPU that it had, has fewer than most hosts like it, or has fewer than "
        "--expect-devices. Or a card has fallen off the PCI bus, or is on it and not in the driver's "
        "list.",
        "the host has them", ANY_COMMAND, .label = "missing GPU" },
    [ASSAY_RULE_DRIVER_ERROR] = { "driver-error", FAIL, "reboot",
        "A GPU's driver is missing, broken or hung, outside any result.",
        HOST_RUNS, ANY_COMMAND, .label = "GPU driver fails" },
    [ASSAY_RULE_HOST_DIED] = { "host-died", FAIL, "reboot",
        "A host stopped answering the other ranks. Or its records stop half-way through a run, with "
        "no signal recorded, and no unchanged boot ID shows that it stayed up.",
        HOST_RUNS, ANY_COMMAND, .label = "host died in a test" },
    [ASSAY_RULE_INTERRUPTED] = { "interrupted", INCOMPLETE, "retest",
        "A signal stopped a run, or it is still going, or a job's records stop and do not show "
        "which host died.",
        HOST_RUNS, ANY_COMMAND },
    [ASSAY_RULE_STAGE_MISSING] = { "stage-missing", INCOMPLETE, "retest",
        "An acceptance test lacks a stage, or the end of one: it was stopped, or it is still going.",
        "the host completes one with no fewer GPUs, and no shorter burn", ANY_COMMAND },
    [ASSAY_RULE_NOTHING_MEASURED] = { "nothing-measured", INCOMPLETE, "fix-config",
        "No result passed or failed, at all or on one host: there is no device, or every case is "
        "unsupported.",
        INPUT, ANY_COMMAND },
    [ASSAY_RULE_UNREADABLE_FILE] = { "unreadable-file", INCOMPLETE, "retest",
        "A result file could not be read, or holds no whole record.",
        INPUT, ANY_COMMAND },
    [ASSAY_RULE_EVIDENCE_LOST] = { "evidence-lost", INCOMPLETE, "retest",
        "A run ended with exit status 1 and no record says why, or a result passed and has no "
        "rate.",
        "the file is restored, or the alert is waived", ANY_COMMAND },
    [ASSAY_RULE_ALTERED_RECORD] = { "altered-record", WARN, "retest",
        "A median does not follow from its samples to 0.1%, and is recomputed; or a line of a "
        "file is damaged, and is left out.",
        INPUT, ANY_COMMAND },
    [ASSAY_RULE_CLOCK_SKEW] = { "clock-skew", WARN, "fix-config",
        "A run is stamped over 10 minutes ahead: of the present, or of the same host's next run in "
        "its file, if by under a day. Such a run clears no alert.",
        INPUT, ANY_COMMAND },
    [ASSAY_RULE_OLD_FINDING] = { "old-finding", FAIL, "retest",
        "Stored findings of release 1.0, which has no alerts, have a fault.",
        INPUT, .commands = "show", .label = "fault in stored findings" },
    [ASSAY_RULE_OUTLIER] = { "outlier", FAIL, "retest",
        "A device is slower than the others of its model, beyond their noise and by --threshold. "
        "It warns on a device that others use, under an administrator's cap, beside only one "
        "other, and for a single round of a burn that has three quarters of the usual speed.",
        CASE_RUNS ", or a later burn is no less", .commands = "screen", .label = "slower than its model" },
    [ASSAY_RULE_SLOW_LINK] = { "slow-link", FAIL, "reseat",
        "A link, or a node's own collective, is slower than the others of its kind. It goes to the "
        "common end of such links, or else to both ends. It warns where the design may explain it, "
        "as for up to 2.5 times the usual latency between hosts.",
        "that end runs the case again, with no shorter messages", .commands = "screen",
        .label = "slow link" },
    [ASSAY_RULE_REQUIREMENT_UNMET] = { "requirement-unmet", FAIL, "retest",
        "A device, a link or a host does not meet a line of --require.",
        "it meets that", .commands = "screen", .label = "requirement unmet" },
    [ASSAY_RULE_HOST_MISSING] = { "host-missing", FAIL, "retest",
        "A host of --expect-hosts, or one in A, has not reported, or has reported no GPU where the "
        "others have.",
        "it reports", .commands = "screen, compare", .label = "host has not reported" },
    [ASSAY_RULE_STALE_RUN] = { "stale-run", INCOMPLETE, "retest",
        "A host's latest run is over 30 days older than that of most hosts. Without --expect-hosts "
        "it warns.",
        "the host runs again", .commands = "screen" },
    [ASSAY_RULE_NOT_JUDGED] = { "not-judged", INCOMPLETE, "retest",
        "Something that was asked for could not be judged: a result is missing that a requirement "
        "names, that most devices of the model have, or that A has; there is too little to "
        "compare; burns' digests differ, and none has a majority; "
        "CUDA_VISIBLE_DEVICES names a card that is not there; or a run could not reach all "
        "of --expect-devices, for lack of ranks, under MIG, or as some were hidden or not selected.",
        INPUT, .commands = "run, burn, doctor, screen, compare, history" },
    [ASSAY_RULE_REGRESSION] = { "regression", FAIL, "retest",
        "A case is slower in B than in A, beyond the noise and by --threshold: over all paired "
        "devices of a model, or on one. On a device that others use it warns, and is incomplete "
        "under --strict. A result of ranks on several hosts names none, and is incomplete.",
        INPUT, .commands = "compare", .label = "regression" },
    [ASSAY_RULE_SLOWDOWN] = { "slowdown", WARN, "retest",
        "A device has become slower over its runs, by a step or a drift, and by --threshold.",
        "it is as fast again", .commands = "history" },
};
/* clang-format on */

assay_rule_id assay_rule_named(const char *code)
{
    assay_rule_id id = 0;

    while (id < ASSAY_RULE_COUNT && !assay_equal(assay_rules[id].code, code))
        id++;
    return id;
}

const char *assay_rule_label(assay_rule_id rule)
{
    return assay_rules[rule].label ? assay_rules[rule].label : assay_rules[rule].code;
}

assay_rule_id assay_rule_for_error(const assay_err *err)
{
    switch (err->kind) {
    case ASSAY_ERR_SELF:
        return ASSAY_RULE_ASSAY_ERROR;
    case ASSAY_ERR_DEVICE:
        return ASSAY_RULE_DEVICE_ERROR;
    case ASSAY_ERR_BUSY:
        return ASSAY_RULE_DEVICE_BUSY;
    case ASSAY_ERR_DEADLINE:
        return ASSAY_RULE_DEADLINE;
    case ASSAY_ERR_TRANSIENT:
        return ASSAY_RULE_TRANSIENT_ERROR;
    default:
        return assay_err_is_failure(err) ? ASSAY_RULE_DRIVER_ERROR : ASSAY_RULE_NOTHING_MEASURED;
    }
}
