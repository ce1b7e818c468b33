/* Runs the doctor's checks in workers, all at once. A crash or a hang becomes a broken step. */
#pragma once

#include "common/subprocess.h"
#include "doctor/doctor.h"

typedef struct {
    const char *module;
    assay_message_type request; /* its body is the `info` of the notes' device, if there is one */
    const char *last_step;      /* which gets the blame if no reply comes */
    assay_diag_log log;

    assay_message reply; /* its body is NULL if there was none, and else to free() */
    assay_process process;
} assay_probe;

/* Runs the probes, each in a worker of its own, and leaves no worker behind. */
void assay_probes_run(assay_probe *probes, size_t count, double timeout_s);
