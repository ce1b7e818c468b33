#include "health/device_faults.h"

#include "common/util.h"

#define RESET "reset the card, or restart the host"

static const char *meaning_of(unsigned xid)
{
    static const struct {
        unsigned xid;
        const char *meaning;
    } meanings[] = {
        { 13, "an exception in a kernel" },
        { 31, "a fault in translating an address" },
        { 43, "a program was stopped after a fault" },
        { 48, "an uncorrectable ECC error" },
        { 63, "a row of memory is to be remapped" },
        { 64, "a row of memory could not be remapped" },
        { 74, "an NVLink error" },
        { 79, "the card has fallen off the bus" },
        { 92, "a high rate of corrected ECC errors" },
        { 94, "a memory error that was contained" },
        { 95, "a memory error that was not contained" },
        { 119, "the card's system processor timed out" },
        { 120, "an error in the card's system processor" },
        { 999, "one that NVML does not know" },
    };

    for (size_t i = 0; i < ASSAY_COUNT_OF(meanings); i++) {
        if (meanings[i].xid == xid)
            return meanings[i].meaning;
    }
    return "see NVIDIA's catalogue of Xid errors";
}

/* A program's own bug raises these, and the driver does not say whose. */
static bool may_be_anothers(unsigned xid)
{
    return xid == 13 || xid == 31 || xid == 43 || xid == 45 || xid == 68;
}

static void add_xid(assay_arena *arena, assay_gpu_faults *found, unsigned xid, bool shared)
{
    bool doubtful = shared && may_be_anothers(xid);
    assay_texts *list = doubtful ? &found->warnings : &found->faults;

    ASSAY_APPEND(
        arena, *list,
        assay_internf("the driver reported Xid %u during the run (%s)%s; look for it in the "
                      "kernel's log (dmesg)",
                      xid, meaning_of(xid),
                      doubtful ? ", which another program on the card may have caused" : ""));
}

assay_gpu_faults assay_find_gpu_faults(assay_arena *arena, const assay_card_state *first,
                                       const assay_card_state *latest, bool shared)
{
    const struct {
        bool found;
        const char *text;
    } faults[] = {
        { latest->counts[ASSAY_UNCORRECTED_ECC] > first->counts[ASSAY_UNCORRECTED_ECC],
          "its memory had an uncorrected ECC error during the run; take it out of service, and "
          "see nvidia-smi -q -d ECC,ROW_REMAPPER" },
        { latest->remap_failed,
          "a faulty row of its memory could not be remapped; return the card" },
        { latest->remap_pending, "a faulty row of its memory waits to be remapped; " RESET },
        { latest->needs_reset, "the driver will not use the card as it is; " RESET },
        { latest->lost,
          "the driver has lost the card; check its seat and its power cables, and " RESET },
    };
    assay_gpu_faults found = { 0 };

    for (size_t i = 0; i < ASSAY_MAX_XIDS && latest->xids[i]; i++)
        add_xid(arena, &found, latest->xids[i], shared);
    for (size_t i = 0; i < ASSAY_COUNT_OF(faults); i++) {
        if (faults[i].found)
            ASSAY_APPEND(arena, found.faults, faults[i].text);
    }
    return found;
}
