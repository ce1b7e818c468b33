/*
 * Reads the ports of the host's RDMA adapters from sysfs. Their firmware answers those files, and
 * may hang, so a worker reads them.
 */
#pragma once

#include "common/subprocess.h"
#include "results/field.h"

/* Starts the worker, if the host has an adapter. `worker` starts zeroed. */
void assay_ports_start(assay_process *worker, assay_arena *arena, assay_node *node);

/* Adds to the node the ports that were read by `until_s`, and ends the worker. */
void assay_ports_finish(assay_process *worker, assay_arena *arena, assay_node *node,
                        double until_s);

/* Serves ASSAY_MSG_READ_HOST. */
void assay_ports_serve(const assay_channel *channel);
