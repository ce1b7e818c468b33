/* A workload says what was measured. Two rates may be compared only if they have the same one. */
#pragma once

#include "results/value.h"

typedef enum {
    ASSAY_BETTER_HIGHER = 1,
    ASSAY_BETTER_LOWER
} assay_better;

typedef struct assay_workload {
    const char *benchmark, *case_name;
    int32_t revision;
    assay_values params;
    const char *unit;
    assay_better better;
    bool total;         /* the rate is that of all ranks on one problem */
    bool parallel;      /* --parallel had the devices share links, memory and power */
    int32_t directions; /* of a link, that the rate counts: 1 or 2 */
    int32_t shared_by;  /* the ranks on the device, if there are several */

    /* assay_workload_intern sets the rest. */
    const char *name; /* memory/triad; "" in a finding that is about no workload */
    const char *key;  /* a text that no other workload has, for the key of a map */
    size_t id;        /* counts up from 0, for the index of an array */
} assay_workload;

/*
 * Returns the one copy of this workload, which lasts as long as the process. So two workloads are
 * the same exactly if their pointers are equal. The order of the parameters makes no difference.
 * A case without a revision has revision 1, and one that does not say is better higher.
 */
const assay_workload *assay_workload_intern(const assay_workload *workload);

/* Returns how many workloads there are so far: one more than the highest `id`. */
size_t assay_workload_count(void);

/* Turns a figure of this workload into one that is higher for the faster device, and back. */
static inline double assay_speed(const assay_workload *workload, double figure)
{
    return workload->better == ASSAY_BETTER_LOWER ? 1 / figure : figure;
}
