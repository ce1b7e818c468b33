/* Finds the PCIe link that a GPU ran at, which may be less than its record says it can. */
#pragma once

#include "health/timeline.h"

/* Either figure is NaN if it is unknown. */
typedef struct {
    double generation, width;
} assay_pcie_link;

assay_pcie_link assay_pcie_link_of(const assay_hardware *hardware);
