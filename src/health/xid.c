#include "health/xid.h"

#include "common/util.h"

#define BENIGN ASSAY_RULE_XID_BENIGN
#define FATAL ASSAY_RULE_XID_FATAL
#define MEMORY ASSAY_RULE_UNCORRECTED_ECC

/* The first range that has the number counts. */
static const struct {
    int64_t first, last;
    assay_xid xid;
} catalogue[] = {
    { 13, 13, { BENIGN, "an exception in a kernel", NULL } },
    { 31, 31, { BENIGN, "a fault in translating an address", NULL } },
    { 43, 43, { BENIGN, "a program was stopped after a fault", NULL } },
    { 45, 45, { BENIGN, "a program was cleaned up, as after a kill", NULL } },
    { 48, 48, { MEMORY, "an uncorrectable ECC error", NULL } },
    { 54, 54, { FATAL, "auxiliary power is not connected", "check-power" } },
    { 63, 63, { BENIGN, "a row of memory is to be remapped", NULL } },
    { 64, 64, { FATAL, "a row of memory could not be remapped", NULL } },
    { 74, 74, { FATAL, "an NVLink error", NULL } },
    { 79, 79, { FATAL, "the card has fallen off the bus", "reboot" } },
    { 92, 92, { BENIGN, "a high rate of corrected ECC errors", NULL } },
    { 94, 94, { MEMORY, "a memory error that was contained", NULL } },
    { 95, 95, { MEMORY, "a memory error that was not contained", NULL } },
    { 119, 119, { FATAL, "the card's system processor timed out", NULL } },
    { 120, 120, { FATAL, "an error in the card's system processor", NULL } },
    { 140, 140, { MEMORY, "an ECC error that was not recovered", NULL } },
    { 144, 150, { FATAL, "an NVLink error", NULL } },
    { 151, 151, { FATAL, "an error in rotating keys", "reboot" } },
    { 154, 154, { FATAL, "the driver asks for a recovery action", NULL } },
    { 162, 165, { BENIGN, "news of the power smoothing circuit", NULL } },
    { 171, 172, { MEMORY, "an uncorrectable ECC error", NULL } },
    { 999, 999, { FATAL, "one that NVML does not know", NULL } },
};

/* The catalogue's other events whose action is to ignore them, or to restart the application. */
static const int64_t harmless[][2] = { { 8, 8 },     { 11, 11 },   { 14, 14 },   { 25, 25 },
                                       { 32, 32 },   { 37, 41 },   { 44, 44 },   { 60, 60 },
                                       { 66, 72 },   { 75, 77 },   { 80, 80 },   { 82, 86 },
                                       { 88, 89 },   { 93, 93 },   { 96, 108 },  { 121, 121 },
                                       { 126, 135 }, { 137, 137 }, { 139, 139 }, { 141, 141 },
                                       { 152, 153 }, { 157, 157 }, { 160, 161 } };

assay_xid assay_xid_of(int64_t number)
{
    assay_xid other = { FATAL, "see NVIDIA's catalogue of Xid errors", NULL };

    for (size_t i = 0; i < ASSAY_COUNT_OF(catalogue); i++) {
        if (number >= catalogue[i].first && number <= catalogue[i].last)
            return catalogue[i].xid;
    }
    for (size_t i = 0; i < ASSAY_COUNT_OF(harmless); i++) {
        if (number >= harmless[i][0] && number <= harmless[i][1])
            other.rule = BENIGN;
    }
    return other;
}

assay_xid assay_logged_xid(const assay_log_event *event)
{
    assay_xid xid = assay_xid_of(event->code);

    if (event->nonfatal)
        xid = (assay_xid){ BENIGN, assay_internf("%s that was not fatal", xid.meaning), NULL };
    return xid;
}

const char *assay_event_id(const assay_node *node, const assay_log_event *event)
{
    return assay_internf("%s %s %" PRId64, node->host, node->boot, event->sequence);
}
