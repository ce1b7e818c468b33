/* Decides whose fault a failed result is. The device that wrote it may be innocent. */
#pragma once

#include "health/rules.h"
#include "results/db.h"

typedef struct {
    const char *device;
    assay_tally partners; /* counts its failures by the link's other end, and its own under "" */
} assay_device_failures;

/* The failures of one run, by device ID. The map starts zeroed, and keeps no result. */
typedef ASSAY_MAP(assay_device_failures) assay_failures;

/* The devices at fault for one result: one, both ends of a link, or none. The rest is NULL. */
typedef struct {
    const char *devices[2];
} assay_attribution;

/* Counts a result as a failure, whatever its status. */
void assay_failures_add(assay_arena *arena, assay_failures *failures, const assay_result *result);

/*
 * Returns a key for the failures that a run's are weighed with. The stages of an acceptance test
 * share one, since the copies between all pairs show which end of a bad link in the ring is at
 * fault.
 */
static inline const char *assay_failures_key(const assay_db_run *run)
{
    return *run->head->stage.accept ? run->head->stage.accept : run->id;
}

/* Counts the results of one of the database's runs that failed. */
assay_failures assay_failures_of_run(assay_arena *arena, const assay_db_run *run);

/*
 * Attributes a failure, once all of its run's have been added. Of a link's ends, that one is at
 * fault which fails with more partners, or by itself too.
 */
assay_attribution assay_attribute(const assay_failures *failures, const assay_result *result);

bool assay_attribution_includes(assay_attribution attribution, const char *device);

/*
 * Whether a device ID names the host's memory, which stands in for a rank without a device. That
 * lack is a problem of the run, which a later run clears. Nothing would clear the stand-in's
 * failure.
 */
bool assay_is_stand_in(const char *device);

/* Returns the rule that a failed result is evidence for. */
assay_rule_id assay_rule_for_result(const assay_result *result);
