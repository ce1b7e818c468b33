/* The worker process, which loads a back end and uses a device in all but the cooperative cases. */
#pragma once

#include <sys/types.h>

#include "common/ipc.h"

/* A service answers DIAGNOSE and PAINT, which belong to a layer above this one. */
typedef void assay_service(const assay_channel *channel, const char *module,
                           const assay_message *request);

/* Serves the channel until the supervisor closes it, and returns an exit status. */
int assay_worker_main(const char *backend_name, pid_t supervisor, assay_service *doctor);

/* Loads a back end, and sends the list of its devices as ASSAY_MSG_DEVICES. */
void assay_worker_list(const assay_channel *channel, const char *backend_name);
