/*
 * Reads a node's state from its GPUs' drivers, sysfs and the kernel's log, and judges nothing. It
 * runs no kernel and opens no context, and every driver is asked in a worker that is given up if it
 * hangs.
 */
#pragma once

#include "results/field.h"

typedef struct {
    bool is_check;      /* read the cards' sensors and counters too, and describe them as devices */
    bool asks_driver;   /* NVIDIA's */
    bool skips_inforom; /* which takes 70 ms for each card */
    double timeout_s;
} assay_node_request;

/* The records lack their `run`. Only a check has devices and their health. */
typedef struct {
    assay_node *node;
    ASSAY_LIST(assay_device) devices;
    ASSAY_LIST(assay_health) healths;
} assay_node_reading;

assay_node_reading assay_node_read(assay_arena *arena, const assay_node_request *request);
