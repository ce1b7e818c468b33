#include "health/device_faults.h"

#include "common/util.h"
#include "results/json.h"

#define RESET "reset the card, or restart the host"

static int64_t growth_of(const assay_monitored_gpu *card, assay_counter counter)
{
    return card->latest.counts[counter] - card->first.counts[counter];
}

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
static bool may_be_anothers(const assay_monitored_gpu *card, unsigned xid)
{
    return (card->crowded || *card->facts.parent) &&
           (xid == 13 || xid == 31 || xid == 43 || xid == 45 || xid == 68);
}

static bool is_new(const assay_monitored_gpu *card, json_t *told, const char *text,
                   assay_err *fault)
{
    for (size_t i = 0; i < json_array_size(told); i++) {
        if (strcmp(json_string_value(json_array_get(told, i)), text) == 0)
            return false;
    }
    json_array_append_new(told, json_string(text));
    assay_err_set(fault, ASSAY_ERR_FAILED, "%s: %s", card->device->info.uuid, text);
    return true;
}

static bool next_xid(assay_monitored_gpu *card, bool doubtful, assay_err *fault)
{
    const unsigned *xids = card->latest.xids;
    char text[256];

    for (size_t i = 0; i < ASSAY_MAX_XIDS && xids[i]; i++) {
        if (may_be_anothers(card, xids[i]) != doubtful)
            continue;
        assay_print_to(text, sizeof text,
                       "the driver reported Xid %u during the run (%s)%s; look for it in the "
                       "kernel's log (dmesg)",
                       xids[i], meaning_of(xids[i]),
                       doubtful ? ", which another program on the card may have caused" : "");
        if (is_new(card, doubtful ? card->doubts : card->faults, text, fault))
            return true;
    }
    return false;
}

bool assay_health_next_doubt(assay_monitored_gpu *card, assay_err *doubt)
{
    return next_xid(card, true, doubt);
}

bool assay_health_next_fault(assay_monitored_gpu *card, assay_err *fault)
{
    const assay_card_state *now = &card->latest;
    const struct {
        bool found;
        const char *text;
    } faults[] = {
        { growth_of(card, ASSAY_UNCORRECTED_ECC) > 0,
          "its memory had an uncorrected ECC error during the run; take it out of service, and "
          "see nvidia-smi -q -d ECC,ROW_REMAPPER" },
        { now->remap_failed, "a faulty row of its memory could not be remapped; return the card" },
        { now->remap_pending, "a faulty row of its memory waits to be remapped; " RESET },
        { now->needs_reset, "the driver will not use the card as it is; " RESET },
        { now->lost,
          "the driver has lost the card; check its seat and its power cables, and " RESET },
    };

    if (next_xid(card, false, fault))
        return true;
    for (size_t i = 0; i < ASSAY_COUNT_OF(faults); i++) {
        if (faults[i].found && is_new(card, card->faults, faults[i].text, fault))
            return true;
    }
    return false;
}

json_t *assay_health_record(const assay_monitored_gpu *card)
{
    static const char *const keys[ASSAY_COUNTERS] = { "corrected_ecc", "uncorrected_ecc",
                                                      "remapped_rows", "pcie_replays",
                                                      "nvlink_errors" };
    json_t *counts = json_object(), *growth = json_object();
    json_t *record = json_pack("{so so}", "counts", counts, "growth", growth);

    for (assay_counter i = 0; i < ASSAY_COUNTERS; i++) {
        if (card->latest.counts[i] >= 0)
            json_object_set_new(counts, keys[i], json_integer(card->latest.counts[i]));
        if (growth_of(card, i) > 0)
            json_object_set_new(growth, keys[i], json_integer(growth_of(card, i)));
    }
    if (json_array_size(card->faults))
        json_object_set(record, "faults", card->faults);
    if (!card->finished)
        json_object_set_new(record, "partial", json_true());
    if (card->latest.deaf)
        json_object_set_new(record, "xids_unwatched", json_true());
    return record;
}

void assay_health_describe(const assay_monitored_gpu *card, json_t *device)
{
    const assay_card_facts *facts = &card->facts;

    assay_record_set_text(device, "serial", facts->serial);
    assay_record_set_text(device, "firmware", facts->firmware);
    assay_record_set_text(device, "driver", facts->driver);
    assay_record_set_text(device, "parent", facts->parent);
    if (facts->power_limit_w > 0)
        assay_record_set_number(device, "power_limit_w", facts->power_limit_w);
}
