/* `assay doctor`: which steps are taken, and in what order. doc/doctor.md describes them. */
#ifndef ASSAY_DOCTOR_DOCTOR_H
#define ASSAY_DOCTOR_DOCTOR_H

#include "common/abi/graphics.h"
#include "device/select.h"

typedef struct {
    assay_backend_choice backends;
    bool gl;
    double timeout_s; /* for each question to a driver */

    json_t *steps;        /* their records, without `run`; the caller's to release */
    size_t gpus;          /* that passed the vector add */
    bool cpu;             /* likewise */
    unsigned working;     /* a bit for each of assay_backend_names through which a device did */
    bool drawn;           /* with `gl`: some card was tried, and each drew the right picture */
    assay_pixel *picture; /* of the first card that drew one, to free(); or NULL */
} assay_doctor;

/* Fills in the second group, which starts zeroed. After a stop signal it means nothing. */
void assay_doctor_take(assay_doctor *exam);

#endif
