/* Gives a result of `peer` or `collective` within one node its route and its peak. */
#pragma once

#include "monitor/poller_client.h"
#include "run/config.h"

/* Does nothing for a result of any other kind. `device` is the one that records it. */
void assay_add_route(assay_result *result, const assay_plan *plan,
                     const assay_listed_device *device, const assay_run_config *config,
                     const assay_monitor_client *monitor);

/* Gives a slow result that involves other cards its cause, if others use one of those. */
void assay_add_link_cause(assay_result *result, const assay_plan *plan,
                          const assay_monitor_client *monitor);
