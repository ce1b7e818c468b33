/*
 * Measures one case on several cards at once, from one thread. Each card has a measurement of its
 * own, which poisons and checks its outputs as if it were alone; the samples are taken together.
 */
#pragma once

#include "measure/measurement.h"

enum {
    ASSAY_WHOLE_GROUP = -1
};

typedef enum {
    ASSAY_GROUP_ALLOCATING,
    ASSAY_GROUP_SAMPLING,
    ASSAY_GROUP_CHECKING
} assay_group_activity;

/* What a group is about to do. If that fails or hangs, it shows whose fault that is. */
typedef struct {
    int member; /* or ASSAY_WHOLE_GROUP */
    assay_group_activity activity;
} assay_group_step;

/* A group starts zeroed but for its first four members. Its measurements are initialised. */
typedef struct {
    assay_measurement *members;
    size_t count;
    void (*on_step)(void *context, assay_group_step step); /* is never called in a timed region */
    void *context;
    assay_group_step step; /* the latest */
} assay_group;

/* Whether a case has one result for all of a group's cards, rather than one for each. */
static inline bool assay_case_is_joint(const assay_bench *bench)
{
    return bench->launcher.enqueue_cards != NULL;
}

/* Prepares every member, warms up and takes the samples. */
int assay_group_time(assay_group *group, assay_err *err);

/* Checks one member's work, and returns its result. */
assay_result_msg *assay_group_validate(assay_group *group, size_t member);

/* Checks every member of a joint case, and returns the one result. */
assay_result_msg *assay_group_validate_all(assay_group *group);
