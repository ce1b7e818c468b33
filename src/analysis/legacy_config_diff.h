/* What differs between two runs of a device, apart from its results: driver, clocks, build. */
#ifndef ASSAY_LEGACY_ANALYSIS_CONFIG_DIFF_H
#define ASSAY_LEGACY_ANALYSIS_CONFIG_DIFF_H

#include <jansson.h>

/*
 * Takes each side's `run` and `device` record, and gives a new array of objects such as
 * { "what": "driver", "a": "570.86", "b": "580.159" }, all texts. A value that one side lacks is
 * "unknown". A record that was lost (NULL, or without `record`) is not compared.
 */
json_t *assay_json_differences(const json_t *run_a, const json_t *device_a, const json_t *run_b,
                               const json_t *device_b);

/* Such an array as text to free(): "driver 570.86 -> 580.159, ECC on -> off". */
char *assay_differences_text(const json_t *differences);

#endif
