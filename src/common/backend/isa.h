/* The cap that ASSAY_MAX_ISA puts on the instruction set of the host's kernels. */
#pragma once

#include "common/error.h"

/* The instruction sets' names, the narrowest first, as ASSAY_VARIANT counts them. */
extern const char *const assay_isa_names[3];

/* Returns the index of the widest set allowed; -1 if the variable names none. */
int assay_isa_cap(assay_err *err);
