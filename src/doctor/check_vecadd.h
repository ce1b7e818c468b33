/* The end of each chain: a small `vecadd`, run and checked as `assay run` does it. */
#pragma once

#include "doctor/doctor.h"

/* Returns a log for each device, with its one step. A stop signal may leave some without. */
assay_diag_log *assay_vecadd_check(assay_judgement *judgement,
                                   const assay_listed_device *const *devices, size_t count,
                                   double timeout_s);
