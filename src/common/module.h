/* Modules: shared objects that are found relative to the program. */
#pragma once

#include "common/abi/backend.h"
#include "common/abi/collectives.h"
#include "common/abi/comm.h"
#include "common/abi/graphics.h"
#include "common/abi/mathlib.h"
#include "common/abi/monitor.h"

/* Every back end that a build may have, the best first. Ends with NULL. */
extern const char *const assay_backend_names[];

#define ASSAY_HOST_BACKEND "openmp" /* never reaches a GPU */

/* The remedy for what a back end lacks. The table groups the results that have the same one. */
#define ASSAY_TRY_OPENCL "try -b opencl, which also reaches a CPU through PoCL"

/* Each kind of module exports one table of functions, whose struct has that kind's name. */
typedef enum {
    ASSAY_MODULE_BACKEND,
    ASSAY_MODULE_COMM,
    ASSAY_MODULE_LIBRARY,
    ASSAY_MODULE_COLLECTIVES,
    ASSAY_MODULE_MONITOR,
    ASSAY_MODULE_CANVAS,
    ASSAY_MODULE_ENCODER
} assay_module_kind;

/* Whether this build has the module, even if it would not load. */
bool assay_module_exists(const char *name);

/*
 * Loads assay_NAME.so and returns its table, or NULL after an error. The module stays for the rest
 * of the process's life, since drivers do not survive being unloaded.
 */
const void *assay_module_load(assay_module_kind kind, const char *name, assay_err *err);
