/*
 * The table of models: what a device's maker and our measurements say of it, beyond what its driver
 * reports. The rows are in models.txt, and doc/models.md explains them. One thread uses the table.
 */
#pragma once

#include "common/abi/backend.h"
#include "health/speed_cases.h"

typedef enum {
    ASSAY_MEMORY_UNKNOWN,
    ASSAY_MEMORY_HBM, /* has wires of its own for ECC */
    ASSAY_MEMORY_GDDR
} assay_memory_kind;

/* A share of a peak, or a rate. */
typedef struct {
    double value;  /* 0 for none */
    bool measured; /* it rests on measurements of this model */
} assay_model_figure;

/* Unknown text is empty, and an unknown number is 0. */
typedef struct {
    const char *name;
    bool is_family; /* the device's model is not in the table, and this is only its kind */

    /* These identify a device. `names` and `pci_ids` are lists, with | between their items. */
    const char *names, *pci_ids, *architecture;
    uint64_t units, memory_gib;

    /* Multiply-adds that a unit finishes each clock or, for shared memory, bytes. */
    double lanes[ASSAY_PEAK_KINDS];
    bool is_rated; /* the lanes follow from a data sheet's rates, which a device may beat */
    bool boosts;   /* it may run above the clocks that it reports */

    int memory; /* an assay_memory_kind */
    uint64_t memory_bits;
    double memory_gb_per_s;
    uint64_t cache_bytes;                    /* last level */
    bool site_set_bandwidth, site_set_cache; /* those two then overrule the driver */

    uint64_t pcie_generation, pcie_width; /* the card's own link, whatever its endpoint reports */
    bool may_run_at_x8;  /* a healthy one may have 8 lanes where both ends claim more */
    double c2c_gb_per_s; /* each way, where NVLink-C2C joins it to the host instead */

    double power_limit_w;     /* the default */
    double capped_clock;      /* the share of its clock that a healthy card keeps at that limit */
    double units_gops_per_sm; /* the rate of burn/units */
    bool is_desktop;          /* or of a workstation or laptop: heat may well throttle it */
    bool is_virtual;          /* a vGPU */
    bool has_partitions;      /* a device with fewer than `units` is a part of a card */

    assay_model_figure shares[ASSAY_SHARE_KINDS];
    assay_model_figure case_shares[ASSAY_SPEED_CASES], expected[ASSAY_SPEED_CASES];
} assay_model;

/* These two never return NULL: a device that the table lacks gets one with `is_family`. */
const assay_model *assay_model_of(const assay_info *device);
const assay_model *assay_model_of_record(const assay_device *device);

/* Returns the model at this place in the table, or NULL past the last. */
const assay_model *assay_model_at(size_t index);

/*
 * Makes the table the built-in one plus a site's file, if `path` is not NULL, here and in the
 * workers that start later. Pointers to models that were returned before are then no longer valid.
 */
int assay_models_read(const char *path, assay_err *err);
