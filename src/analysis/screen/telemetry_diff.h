/* A row's sensors in little room, and how they differ from those of its peers. */
#ifndef ASSAY_ANALYSIS_SCREEN_TELEMETRY_DIFF_H
#define ASSAY_ANALYSIS_SCREEN_TELEMETRY_DIFF_H

#include <jansson.h>
#include <stddef.h>
#include <stdint.h>

enum {
    ASSAY_SENSORS = 6
};

/* Each is 0 if it is not known. */
typedef struct {
    uint16_t values[ASSAY_SENSORS];
} assay_packed_sensors;

assay_packed_sensors assay_sensors_of(const json_t *result);

/* Each one's median, among the rows that have it. */
assay_packed_sensors assay_sensors_usual(const assay_packed_sensors *rows, size_t count);

/* To free(), and empty if nothing stands out: "its clock is 1110 MHz against their 1980". */
char *assay_sensors_contrast(assay_packed_sensors own, assay_packed_sensors usual);

#endif
