/* Lists a node's GPUs, by holding what their drivers show against the PCI bus and the kernel's log.
 */
#pragma once

#include "monitor/node.h"
#include "monitor/pci_bus.h"
#include "monitor/survey.h"

/* What a reading is made from. */
typedef struct {
    assay_arena *arena;
    const assay_node_request *request;
    assay_pci_bus bus;
    assay_kernel_log log;
    assay_survey nvidia; /* zeroed unless the driver was asked */
    double until_s;
} assay_node_sources;

/* Adds NVIDIA's cards and, for a check, their devices and health. */
void assay_add_nvidia_gpus(const assay_node_sources *sources, assay_node_reading *reading);

/* Does the same for AMD's, which it surveys. */
void assay_add_amd_gpus(const assay_node_sources *sources, assay_node_reading *reading);
