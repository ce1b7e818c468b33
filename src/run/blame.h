/* Settles whose fault a failed result is, where its error did not show that. */
#pragma once

#include "monitor/poller_client.h"

/* Whether other processes were seen to use a GPU, which may be NULL, before or during the run. */
static inline bool assay_gpu_has_other_users(const assay_monitored_gpu *card)
{
    return card && (card->was_in_use || card->has_other_procs);
}

/* Sets each GPU's `was_in_use`. `contexts` of our own processes may already have it open. */
void assay_note_earlier_users(assay_monitor_client *monitor, unsigned contexts);

/* Sets a GPU's `has_other_procs` if its readings show more processes than our `own`. */
void assay_note_present_users(assay_monitored_gpu *card, unsigned own);

/* Gives every error and time-out its `blame`. `card` is NULL if the device is not monitored. */
void assay_settle_blame(assay_result *result, const assay_listed_device *device,
                        const assay_monitored_gpu *card);
