/* Gives a result of `peer` or `collective` within one node its route and its peak. */
#pragma once

#include "monitor/poller_client.h"
#include "run/config.h"

/* Does nothing for a result of any other kind. `device` is the one that records it. */
void assay_add_route(assay_result *result, const assay_plan *plan,
                     const assay_listed_device *device, const assay_run_config *config,
                     const assay_monitor_client *monitor);

/* If others use a card that takes part, puts slowness or an unexplained error down to that. */
void assay_note_link_users(assay_result *result, const assay_plan *plan,
                           const assay_monitor_client *monitor);
