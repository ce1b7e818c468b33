/* The worker: the process that loads a back end and touches a device, but in the joint cases. */
#ifndef ASSAY_RUN_WORKER_H
#define ASSAY_RUN_WORKER_H

#include <sys/types.h>

#include "common/ipc.h"

/* The program's first argument in a worker. The back end's name and the supervisor's ID follow. */
#define ASSAY_WORKER_COMMAND "internal-worker"

/* Answers DIAGNOSE and PAINT, which belong to a layer above this one. */
typedef void assay_service(const assay_channel *channel, const char *module,
                           const assay_message *request);

/* Serves the channel until the supervisor closes it, and gives an exit status. */
int assay_worker_main(const char *backend_name, pid_t supervisor, assay_service *doctor);

/* Sends DEVICES. */
void assay_worker_list(const assay_channel *channel, const char *backend_name);

#endif
