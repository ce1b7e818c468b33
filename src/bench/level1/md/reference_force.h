/* The check of md: each atom's force in double precision, and how far a device may be from it. */
#pragma once

#include <stdbool.h>

#include "bench/level1/md/cell_list.h"

typedef struct {
    uint32_t neighbors;
    double cutoff;
    bool single; /* the device works in floats */
} assay_md_rule;

/* One of a force's three components. A device's may differ by `scale` times the tolerance. */
typedef struct {
    double value, scale;
} assay_md_component;

double assay_md_tolerance(const assay_md_rule *rule);

/* Finds the force on `atom` from the atoms in `row`, and counts those inside the cutoff. */
uint32_t assay_md_force(const assay_md_rule *rule, const assay_md_point *points, uint32_t atom,
                        const uint32_t *row, assay_md_component force[3]);
