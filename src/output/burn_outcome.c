#include "output/burn_outcome.h"

#include <math.h>

#include "common/util.h"
#include "output/alerts.h"

static assay_speed_verdict speed_of(const assay_hardware_run *run, const char *device)
{
    assay_speed_verdict speed = ASSAY_SPEED_UNKNOWN;

    ASSAY_EACH_VALUE (round, run->burn_rounds) {
        if (!assay_equal(round->device, device))
            continue;
        if (assay_result_is_slow(round))
            return ASSAY_SPEED_SLOW;
        if (round->verdict == ASSAY_SPEED_OK)
            speed = ASSAY_SPEED_OK;
    }
    return speed;
}

assay_burn_outcome assay_burn_outcome_of(const assay_judgement *judgement, const assay_db_run *run,
                                         const assay_burn *burn)
{
    const assay_device_run *entry = ASSAY_MAP_FIND(run->devices, burn->device);
    const assay_hardware *hardware = ASSAY_MAP_FIND(judgement->timeline.hardware, entry->hardware);
    assay_burn_outcome outcome = { ASSAY_SPEED_UNKNOWN, .memory_share = NAN };

    for (size_t i = 0; hardware && i < hardware->runs.count; i++) {
        if (hardware->runs.items[i].on->run == run)
            outcome.speed = speed_of(&hardware->runs.items[i], burn->device);
    }
    if (burn->bytes >= 0 && entry->device->memory_bytes > 0)
        outcome.memory_share = (double)burn->bytes / (double)entry->device->memory_bytes;
    ASSAY_EACH_VALUE (alert, judgement->alerts)
        outcome.alerted |= assay_equal(alert->device, burn->device) &&
                           assay_equal(alert->measured_in, run->id) && assay_alert_blocks(alert);
    outcome.clean =
        assay_burn_is_clean(burn) && !outcome.alerted && outcome.speed != ASSAY_SPEED_SLOW;
    return outcome;
}
