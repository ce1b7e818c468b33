/* `assay doctor`: which checks run, in what order, and their records. See doc/doctor.md. */
#pragma once

#include "common/abi/diagnostic.h"
#include "common/abi/graphics.h"
#include "device/select.h"
#include "health/judge.h"

/* A list of `step` records, which have no `run` yet. */
typedef ASSAY_LIST(assay_step) assay_steps;

/* A log turns the checks of one part of the installation into `step` records and alerts. */
typedef struct {
    assay_judgement *judgement;        /* whose arena has the steps too */
    const char *part;                  /* a back end, or nvidia, mpi, nvml or gl */
    const assay_listed_device *device; /* NULL for steps that are about no one device */
    assay_steps steps;
} assay_diag_log;

/* Returns a sink that adds to the log, which must outlive it. */
assay_diag_sink assay_diag_log_sink(assay_diag_log *log);

/* Adds a broken step, as evidence for that rule. */
void assay_diag_log_broken(assay_diag_log *log, const char *name, assay_rule_id rule,
                           const char *text);

/* The caller sets the first three members, and frees the judgement and `picture`. */
typedef struct {
    assay_backend_choice backends;
    bool gl;
    double timeout_s; /* for each question to a driver */

    assay_judgement judgement;
    assay_steps steps;
    size_t gpus;          /* that passed the vector add */
    bool cpu;             /* the CPU passed it */
    unsigned working;     /* a bit for each of assay_backend_names through which a device passed */
    bool drawn;           /* with `gl`: some GPU was tried, and each drew the right picture */
    assay_pixel *picture; /* of the first GPU that drew one; or NULL */
} assay_doctor;

/* Runs every check, and fills in the findings. After a stop signal they mean nothing. */
void assay_doctor_run(assay_doctor *doctor);
