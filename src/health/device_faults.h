/* What a card's own counters say of it, whatever its speed. */
#ifndef ASSAY_HEALTH_DEVICE_FAULTS_H
#define ASSAY_HEALTH_DEVICE_FAULTS_H

#include "monitor/poller_client.h"

/* Gives a fault that fails the card and has not been given before, if there is one. */
bool assay_health_next_fault(assay_monitored_gpu *card, assay_err *fault);

/* The same for an event that need not be the card's fault, nor assay's. */
bool assay_health_next_doubt(assay_monitored_gpu *card, assay_err *doubt);

/* The keys of its `health` record. */
json_t *assay_health_record(const assay_monitored_gpu *card);

/* Adds to a device record what only the monitor knows. */
void assay_health_describe(const assay_monitored_gpu *card, json_t *device);

#endif
