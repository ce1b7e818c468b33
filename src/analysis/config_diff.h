/* Finds what differs between two runs of a device, apart from results: driver, clocks, build. */
#pragma once

#include "results/db.h"

/* The records that describe a device in one run. Either is NULL if it was lost. */
typedef struct {
    const assay_run *run;
    const assay_device *device;
} assay_config;

static inline assay_config assay_config_of(const assay_device_run *entry)
{
    return (assay_config){ entry->run->has_head ? entry->run->head : NULL,
                           entry->described ? entry->device : NULL };
}

/* Lists the differences. A value that one side lacks is "unknown"; a lost record is not compared.
 */
assay_differences assay_config_diff(assay_arena *arena, assay_config a, assay_config b);

/* Spells differences as an interned text: "driver 570.86 -> 580.159, ECC on -> off". */
const char *assay_describe_differences(const assay_differences *differences);
