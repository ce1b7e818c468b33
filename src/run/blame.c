#include "run/blame.h"

#include <math.h>
#include <unistd.h>

#include "common/backend/device_id.h"
#include "common/util.h"
#include "monitor/telemetry.h"

#define CONTEXT_BYTES 0x1p30 /* the most that a process holds of a card before it allocates any */

/* A display holds memory, and competes only while it is busy. */
void assay_note_earlier_users(assay_monitor_client *monitor, unsigned contexts)
{
    for (size_t i = 0; i < monitor->count; i++) {
        assay_monitored_gpu *card = &monitor->cards[i];

        card->was_in_use = card->use.busy >= ASSAY_IDLE_BUSY ||
                           (!card->first.graphics_procs &&
                            card->use.bytes >= ASSAY_IDLE_BYTES + contexts * CONTEXT_BYTES);
    }
}

void assay_note_present_users(assay_monitored_gpu *card, unsigned own)
{
    card->has_other_procs |=
        assay_telemetry_of(card, (assay_load_times){ .until_s = HUGE_VAL }, own).other_procs > 0;
}

/* In a container NVML may give the host's ID, which is another process's here. */
static const char *describe_user(unsigned pid)
{
    char name[32];

    if (!pid || pid == (unsigned)getpid())
        return "another process";
    if (!assay_find_nvidia_cards("").container &&
        assay_read_field(assay_internf("/proc/%u/comm", pid), "", name, sizeof name))
        return assay_internf("process %u (%s)", pid, name);
    return assay_internf("process %u", pid);
}

void assay_settle_blame(assay_result *result, const assay_listed_device *device,
                        const assay_monitored_gpu *card)
{
    bool is_own = !*result->culprit || assay_equal(result->culprit, assay_device_name(device));

    if (result->status != ASSAY_STATUS_ERROR && result->status != ASSAY_STATUS_TIMEOUT)
        return;
    if (!result->blame && is_own && assay_gpu_has_other_users(card))
        result->blame = ASSAY_BLAME_OTHER_USER;
    else if (!result->blame)
        result->blame =
            result->status == ASSAY_STATUS_TIMEOUT ? ASSAY_BLAME_DEVICE : ASSAY_BLAME_DRIVER;
    if (result->blame == ASSAY_BLAME_OTHER_USER && is_own && card &&
        (card->use.pid || assay_gpu_has_other_users(card)))
        result->reason = assay_internf("the GPU is in use by %s: %s", describe_user(card->use.pid),
                                       result->reason);
}
