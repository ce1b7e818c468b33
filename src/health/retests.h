/* Says whether a later run has measured a result's work again, and so cleared its alert. */
#pragma once

#include "health/timeline.h"

typedef enum {
    ASSAY_RETEST_CASE_RAN,    /* the case ran again, with any parameters and any outcome */
    ASSAY_RETEST_WORK_PASSED, /* the same workload passed, through the same back end and link */
    ASSAY_RETEST_WORK_FAST    /* and was not slow either */
} assay_retest;

/* The latest run of each work on one device, found when it is first needed. Start with the first
 * two. */
typedef struct {
    const assay_timeline *timeline;
    const assay_hardware *hardware;
    assay_arena arena; /* free it when done */
    bool is_indexed;
    ASSAY_MAP(const assay_host_run *) latest;
} assay_retests;

/* `run` is one of the hardware's, and has the result or the round. */
bool assay_is_retested(assay_retests *retests, const assay_hardware_run *run,
                       const assay_result *result, assay_retest retest);

/* What a visitor is given, for one that keeps it. */
typedef struct {
    const assay_hardware_run *run;
    const assay_device_run *entry;
    const assay_result *result;
} assay_visited_result;

/* Calls `visit` for each of a run's results and rounds, with its device. */
typedef void assay_result_visitor(void *context, const assay_hardware_run *run,
                                  const assay_device_run *entry, const assay_result *result);
void assay_hardware_visit(const assay_hardware *hardware, assay_result_visitor *visit,
                          void *context);
