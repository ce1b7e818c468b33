/* A session that goes round the phases of a schedule: that of `burn`, and of `check --quick`. */
#pragma once

#include "run/burn_schedule.h"
#include "run/burn_stats.h"
#include "run/session.h"

typedef struct {
    assay_session session;
    uint64_t memory; /* 0 for auto */
    assay_burn_schedule schedule;
    assay_ended_phase phase; /* the present one, but for its time */
    bool phase_is_due;
    double began_s;          /* on the awake clock */
    assay_burn_stats *stats; /* in the order of the config's devices */
} assay_burn_session;

/* Fills in the session's cases, once the schedule has its phases and their times. */
void assay_burn_session_plan(assay_burn_session *burn);

/* These are the `settle` and `perform` of assay_session_ops. */
void assay_burn_session_settle(assay_session *session);
void assay_burn_session_perform(assay_session *session);
