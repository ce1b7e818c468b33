/* Makes a team of the ranks, each with one way to its device. */
#ifndef ASSAY_RUN_COOPERATIVE_TEAM_H
#define ASSAY_RUN_COOPERATIVE_TEAM_H

#include "run/config.h"

typedef struct {
    assay_team team;
    assay_member *members;             /* to free(), even after a failure */
    const assay_listed_device *device; /* `host`, for a rank that has none */
    assay_listed_device host;
    assay_info sizer;
    size_t ways; /* that rank 0 has, and at least one */
} assay_team_setup;

/*
 * For all ranks to call. Rank 0 takes its way number `way`, and each of the others the same back
 * end if it has that, or else its best. Returns false if the post is broken.
 */
bool assay_team_set_up(assay_team_setup *roster, const assay_run_config *agenda, size_t way);

#endif
