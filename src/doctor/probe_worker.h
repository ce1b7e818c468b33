/* The side of `assay doctor` that runs in a worker, where modules are loaded. */
#pragma once

#include "common/ipc.h"

/* Answers one of the doctor's requests, as an assay_service. `module` is a back end, or "mpi". */
void assay_doctor_serve(const assay_channel *channel, const char *module,
                        const assay_message *request);
