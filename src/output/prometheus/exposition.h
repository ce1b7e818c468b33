/*
 * The samples of the format prometheus, until they are written. A series may appear only once, so
 * where runs measured the same, the latest stands.
 */
#pragma once

#include "output/format.h"

typedef enum {
    ASSAY_METRIC_ALERT,
    ASSAY_METRIC_WAIVED,
    ASSAY_METRIC_PASSED,
    ASSAY_METRIC_MEDIAN,
    ASSAY_METRIC_SHARE,
    ASSAY_METRIC_SLOW,
    ASSAY_METRIC_RUN_OK,
    ASSAY_METRIC_STARTED,
    ASSAY_METRIC_ANALYSIS_OK,
    ASSAY_METRIC_CHANGE,
    ASSAY_METRIC_SUSPECT,
    ASSAY_METRIC_SHORTFALL,
    ASSAY_METRIC_GPUS,
    ASSAY_METRIC_GPU_ERRORS,
    ASSAY_METRIC_TEMPERATURE,
    ASSAY_METRIC_MEMORY_TEMPERATURE,
    ASSAY_METRIC_THROTTLED,
    ASSAY_METRIC_NVLINKS,
    ASSAY_METRIC_PORT_ACTIVE,
    ASSAY_METRIC_PORT_ERRORS,
    ASSAY_METRIC_PORT_DOWNS,
    ASSAY_METRIC_HOST_MEMORY_ERRORS,
    ASSAY_METRICS
} assay_metric;

/* The labels of a host or a device, and the device's ID, or "". Each label follows a comma. */
typedef struct {
    const char *labels, *device;
} assay_owner_labels;

/*
 * One set of labels, and each metric's value for it. The labels come in two interned parts, as many
 * sets share each: those of the owner, and those of what was measured.
 */
typedef struct {
    assay_owner_labels owner;
    const char *topic;
    assay_owner_labels
        blamed; /* replaces `owner` in PASSED, if the failure is another's; or zeroed */
    double values[ASSAY_METRICS];       /* NaN is not written */
    const char *started[ASSAY_METRICS]; /* of the run that gave the value; NULL if none did */
} assay_label_set;

/* What dcgm-exporter calls a device's card. */
typedef struct {
    const char *uuid, *started;
    int32_t index;
} assay_card_labels;

/* It starts zeroed, but for `arena`. */
typedef struct {
    assay_arena *arena;
    const char *started; /* of the run that is being added; "" for none */
    ASSAY_MAP(assay_label_set) sets;
    ASSAY_LIST(const assay_label_set *) of_metric[ASSAY_METRICS]; /* in the order of their values */
    ASSAY_MAP(assay_card_labels) cards;                           /* by the ID of the device */
} assay_exposition;

/* These leave an empty label out, which Prometheus takes for the same. */
void assay_metric_label_add(assay_string *labels, const char *name, const char *value);
const char *assay_metric_label(const char *name, const char *value);

assay_owner_labels assay_labels_of_host(const char *host);

/* `writer` is the device that wrote a result which is not its own, or "". */
assay_owner_labels assay_labels_of_device(assay_device_ref device, const char *writer);

/* Gives all series of a device the labels `UUID` and, unless `index` is -1, `gpu`. */
void assay_exposition_name_card(assay_exposition *all, const char *device, const char *uuid,
                                int32_t index);

assay_label_set *assay_exposition_labels(assay_exposition *all, assay_owner_labels owner,
                                         const char *topic);

/* Returns false if a later run's value stands. NaN withdraws an earlier run's. */
bool assay_exposition_set(assay_exposition *all, assay_metric metric, assay_label_set *labels,
                          double value);

void assay_exposition_write(const assay_exposition *all, FILE *out);

/* Adds a run's cards, counters, sensors and ports. `command` is a label for each. */
void assay_exposition_add_state(assay_exposition *all, const assay_db_run *run,
                                const char *command);
