/* What follows from the steps of `assay doctor`: its notices, its last alerts and its summary. */
#pragma once

#include "doctor/doctor.h"

/* These records have no `run` yet. Their memory belongs to the doctor's arena. */
typedef struct {
    ASSAY_LIST(assay_notice) notices; /* one for each fault */
    assay_summary summary;
} assay_doctor_summary;

assay_doctor_summary assay_doctor_summarize(assay_doctor *doctor);
