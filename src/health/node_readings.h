/* What the rules on a node's state share: finding readings, and how long their evidence lasts. */
#pragma once

#include "health/judge.h"

#define ASSAY_FLAP_WINDOW_S (6 * 3600.0)

/* One GPU in one reading. All is NULL where there is none. */
typedef struct {
    const assay_hardware_run *run;
    const assay_node *node;
    const assay_gpu_state *gpu;
} assay_gpu_reading;

/* Returns the GPU in a run's last reading in which its driver reached it. */
assay_gpu_reading assay_gpu_reading_in(const assay_hardware_run *run);

/* Does so for the latest run that has such a reading, and whose clock can be believed. */
assay_gpu_reading assay_latest_gpu_reading(const assay_hardware *hardware);

/* Returns a host's latest reading in which that source was read; NULL if there is none. */
const assay_host_reading *assay_latest_reading_of(const assay_host *host,
                                                  assay_state_source source);

/*
 * Whether a run was a clean load of the GPU. That is the retest of evidence which a reading found,
 * and which arose under work that no record has.
 */
bool assay_is_clean_load(const assay_hardware_run *run);

/* Whether such a load came after a reading: in a later run, or in the run that began with it. */
bool assay_gpu_is_retested(const assay_hardware *hardware, const assay_host_run *on,
                           const assay_node *node);

/* Whether that holds for every device of some run of the host. */
bool assay_host_is_retested(const assay_timeline *timeline, const assay_host_reading *reading);

/* How a counter of the host moved up to a reading, from the one before or from the host's start. */
typedef struct {
    const assay_host_reading *now;
    const assay_node *before; /* NULL for the host's start */
    double seconds;           /* a minute at least; NaN if unknown */
    bool is_under_load;       /* the two readings are the start and the end of one run */
} assay_interval;

assay_interval assay_interval_to(const assay_host_reading *reading, assay_state_source source);

/*
 * Whether growth in an interval still counts. That under load, and any that fails, lasts until a
 * clean load. The rest is news only in the host's latest run.
 */
bool assay_growth_stands(const assay_timeline *timeline, const assay_interval *interval,
                         bool fails);

/* Returns "during the run", "since 2026-01-31T09:00:00Z" or "since the host started". */
const char *assay_interval_text(const assay_interval *interval);

/* Returns the subject of an alert on the host of a reading. */
assay_subject assay_subject_of_reading(assay_rule_id rule, const assay_host_reading *reading);

/*
 * Whether the host had only just started. Slurm checks a node as its daemon starts, when links may
 * still be training and the fabric manager starting, so what is down then cannot yet be judged.
 */
bool assay_host_is_starting(const assay_node *node);

/* Makes a failure incomplete if that holds, and returns what to add to its text. */
const char *assay_allow_for_start(assay_subject *subject, const assay_node *node);

/*
 * Returns the latest earlier reading of the same start, within ASSAY_FLAP_WINDOW_S, since which a
 * port has lost its link `flaps` times or more; NULL if there is none, or one found the port down.
 */
const assay_host_reading *assay_reading_before_flaps(const assay_host_reading *now,
                                                     const assay_port *port, int64_t flaps);

/* Returns a reading's port that has the address and the number of another; NULL if it has none. */
const assay_port *assay_find_port(const assay_node *node, const assay_port *like);

/* The commonest of some numbers; of two as common, the greater. It starts zeroed. */
typedef struct {
    assay_tally tally;
    double value;
    size_t count, known;
} assay_usual;

/* A number that is unknown, negative or NaN, is left out. */
void assay_usual_add(assay_arena *arena, assay_usual *usual, double value);
