/* What follows from the steps of `assay doctor`. */
#ifndef ASSAY_DOCTOR_SUMMARY_H
#define ASSAY_DOCTOR_SUMMARY_H

#include "doctor/doctor.h"

/* Adds a `notice` record for each fault and a `summary`, without `run`. Returns the exit status. */
int assay_doctor_conclude(const assay_doctor *exam, json_t *records);

#endif
