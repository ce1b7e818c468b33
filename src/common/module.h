/* Modules: shared objects that are found relative to the program. */
#ifndef ASSAY_COMMON_MODULE_H
#define ASSAY_COMMON_MODULE_H

#include "common/abi/backend.h"
#include "common/abi/collectives.h"
#include "common/abi/comm.h"
#include "common/abi/graphics.h"
#include "common/abi/mathlib.h"
#include "common/abi/monitor.h"

/* Every back end that a build may have, the best first. Ends with NULL. */
extern const char *const assay_backend_names[];

#define ASSAY_HOST_BACKEND "openmp" /* never reaches a GPU */

/* The remedy for what a back end lacks. The table gathers the rows that end with the same one. */
#define ASSAY_TRY_OPENCL "try -b opencl, which also reaches a CPU through PoCL"

bool assay_module_exists(const char *name); /* in this build, whether or not it would load */

/* These load for the rest of the process's life: drivers do not survive being unloaded. */
int assay_backend_load(const char *name, const struct assay_backend **backend, assay_err *err);
int assay_comm_load(const struct assay_comm **comm, assay_err *err);
int assay_library_module_load(const char *name, const struct assay_library **library,
                              assay_err *err);
int assay_collectives_load(const struct assay_collectives **collectives, assay_err *err);
int assay_monitor_load(const struct assay_monitor **monitor, assay_err *err);
int assay_canvas_load(const struct assay_canvas **canvas, assay_err *err);
int assay_encoder_load(const struct assay_encoder **encoder, assay_err *err);

#endif
