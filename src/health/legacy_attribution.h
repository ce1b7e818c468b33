/* Whose fault a failed row is. Of the devices that made it, its writer may be innocent. */
#ifndef ASSAY_LEGACY_HEALTH_ATTRIBUTION_H
#define ASSAY_LEGACY_HEALTH_ATTRIBUTION_H

#include <jansson.h>
#include <stdbool.h>

/* The devices that a failed row names; `peer` and `culprit` may be empty. */
typedef struct {
    const char *device, *peer, *culprit;
    bool joint; /* all ranks made it together */
} assay_failure;

/* One device, both ends of a link, or none; the rest is NULL. */
typedef struct {
    const char *devices[2];
} assay_culprits;

/* Whether several ranks made it all together, rather than as a pair. */
bool assay_row_is_joint(const json_t *result);

assay_failure assay_failure_of(const json_t *result);

/* `tally` starts as an empty object, and gets every failure of one run. */
void assay_failure_tally(json_t *tally, assay_failure failure);

/* Of a link, the end that fails with more partners, or by itself too. */
assay_culprits assay_failure_culprits(const json_t *tally, assay_failure failure);

bool assay_culprits_have(assay_culprits culprits, const char *device);

/* A new object: by host, in order of name, how many of the tally's failures are its fault. */
json_t *assay_failure_hosts(json_t *tally);

#endif
