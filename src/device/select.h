/* Selects the devices that a run measures, by -b and -d. doc/running.md has the rules. */
#pragma once

#include "device/inventory.h"

/* The back ends that -b asks for. */
typedef struct {
    unsigned named; /* a bit for each of assay_backend_names; 0 without -b, and for "all" */
    bool all;
} assay_backend_choice;

/* Parses the value of -b, which may be NULL. */
int assay_backends_parse(const char *list, assay_backend_choice *choice, assay_err *err);

/* Checks the form of -d, which may be NULL, before any driver is asked. */
int assay_devices_check(const char *list, assay_err *err);

typedef struct {
    const assay_listed_device **devices; /* to free(), also after a failure */
    size_t count;
    size_t physical_count; /* for --expect-devices */
    unsigned broken; /* a bit for each back end that the run would have used, had it not failed */
    bool cpu_by_default; /* no GPU was found */
    bool gpu_machine; /* any back end has a GPU, or a driver for one that fails or shows nothing */
} assay_selection;

/* Whether a device counts for --expect-devices, where a CPU must not make up for a missing GPU. */
static inline bool assay_selection_counts(const assay_selection *selection,
                                          const assay_listed_device *device)
{
    return device->info.kind == ASSAY_GPU || !selection->gpu_machine;
}

/* Copies the next item of a list such as -d's, and moves past it. Returns false after the last. */
bool assay_list_next(const char **list, char *item, size_t size);

/* Whether an item of -d is this UUID or this PCI address, in any way that those may be written. */
bool assay_item_names_card(const char *item, const char *uuid, const char *pci);

/* Selects the devices. Fails if a back end or device that was named is absent, or none is left. */
int assay_select(const assay_inventory *inventory, assay_backend_choice backends,
                 const char *devices, assay_selection *selection, assay_err *err);
