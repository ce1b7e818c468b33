/*
 * Finds the hardware's events in the kernel's log: Xid, SXid, PCIe errors and machine checks. The
 * lines are those of NVIDIA's open kernel modules and of Linux; doc/node-state.md shows them.
 */
#pragma once

#include "health/xid.h"

/* What the log says of one PCI function besides its events. */
typedef struct {
    const char *pci;
    const char *uuid;                   /* of a GPU that has had an Xid; NULL otherwise */
    bool start_failed;                  /* NVIDIA's driver could not start it */
    int64_t corrected, nonfatal, fatal; /* PCIe errors */
} assay_logged_device;

typedef struct {
    const char *trouble;    /* why it could not be read; NULL if it was */
    const char *wrapped_at; /* the time of its first line, if older ones are gone; else NULL */
    ASSAY_LIST(assay_log_event) events; /* since the resets that it shows */
    ASSAY_MAP(assay_logged_device) devices;
} assay_kernel_log;

/* Reads /dev/kmsg. Its lines count time from the host's start, `uptime_s` ago; that may be NaN. */
assay_kernel_log assay_kernel_log_read(assay_arena *arena, double uptime_s);
