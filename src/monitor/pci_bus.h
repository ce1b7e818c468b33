/* Reads from sysfs the GPUs on the PCI bus, and the state of the paths to GPUs and adapters. */
#pragma once

#include "monitor/kernel_log.h"

/* A GPU that is meant for this host's own compute driver, as the bus shows it. */
typedef struct {
    const char *pci;
    bool is_amd;
    bool is_bound;  /* to its maker's driver */
    bool is_silent; /* it no longer answers on the bus */
} assay_bus_card;

typedef struct {
    const char *directory;            /* of the devices */
    assay_texts addresses;            /* of all of them; none if sysfs does not show the bus */
    ASSAY_LIST(assay_bus_card) cards; /* in the order of their addresses */
    assay_texts adapters;             /* for InfiniBand */
} assay_pci_bus;

assay_pci_bus assay_pci_bus_read(assay_arena *arena);

/* Gives the node's GPUs and ports their links' speeds, and the node their errors and GPUDirect. */
void assay_pci_paths_read(assay_arena *arena, const assay_pci_bus *bus, const assay_kernel_log *log,
                          assay_node *node);
