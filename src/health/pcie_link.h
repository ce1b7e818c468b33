/* What a GPU's way to the host can carry, and what it ran at. doc/topology.md has the rules. */
#pragma once

#include "health/peaks.h"
#include "health/timeline.h"

#define ASSAY_UNKNOWN_PCIE_SPEED ((assay_pcie_speed){ -1, -1 })

/* Returns the speed of so many lanes of so many gigatransfers a second, if PCIe has such. */
assay_pcie_speed assay_pcie_speed_from(double gt_per_s, double lanes);

/* Returns what a link carries each way, after its line code; 0 if that is unknown. */
double assay_pcie_bytes_per_s(assay_pcie_speed speed);

/* Returns "PCIe 5.0 x16"; "" for a speed that is unknown. */
const char *assay_pcie_describe(assay_pcie_speed speed);

/* Returns the best that the card itself supports. */
assay_pcie_speed assay_pcie_card_speed(const assay_pcie_path *path);

/*
 * Takes the card's best from the table of models where sysfs does not have it. In a virtual machine
 * an AMD or Intel GPU comes without its own switch, and describes only its link to that.
 */
void assay_pcie_correct_card_speed(assay_pcie_path *path, const assay_info *device);

/* Returns the best that both ends of a link support. What a virtual port says does not count. */
assay_pcie_speed assay_pcie_hop_speed(const assay_pcie_path *path, const assay_pcie_hop *link);

/*
 * Returns the link that bounds a path, or NULL if none is known. A link too narrow for a rate that
 * was measured across it, which may be 0, does not tell the truth and is passed over.
 */
const assay_pcie_hop *assay_pcie_narrowest(const assay_pcie_path *path,
                                           double measured_bytes_per_s);

/* Whether PCIe, rather than NVLink or nothing, lies between a device's memory and the host's. */
bool assay_copies_cross_pcie(const assay_info *device);

/* Whether a card of this model is healthy at `speed`, in a slot where both ends claim `max`. */
bool assay_pcie_is_x8_by_design(const assay_model *model, assay_pcie_speed speed,
                                assay_pcie_speed max);

/* Whether the card is one of NVIDIA's for servers, which keep all their lanes when they are idle.
 */
bool assay_keeps_width_when_idle(const assay_device *device);

/* Gives `peaks` the peak of the bus, and the card's own link. */
void assay_add_link_peak(assay_peaks *peaks, const assay_info *device, const assay_pcie_path *path);

/*
 * Corrects the peak of a result that crossed the bus, by what it shows of its path. `scale` is the
 * result's peak where the bus carries a byte a second.
 */
void assay_fit_link_peak(assay_result *result, const assay_model *model,
                         const assay_pcie_path *path, double scale);

/*
 * Whether link `place` of a real path ran below what both its ends support. A speed that is too low
 * for the measured rate was read after the link fell idle, and does not count.
 */
bool assay_pcie_is_degraded(const assay_pcie_path *path, const assay_pcie_speeds *speeds,
                            size_t place, double measured_bytes_per_s);

/* Says in a clause which link that is, what it ran at, and what its ends support. */
const char *assay_pcie_describe_degraded(const assay_pcie_path *path,
                                         const assay_pcie_speeds *speeds, size_t place);

/* Whether a result is a copy in one direction between host and card, whose rate one link bounds. */
bool assay_is_one_way_copy(const assay_result *result);

/* Either figure is NaN if it is unknown. */
typedef struct {
    double generation, width;
} assay_pcie_link;

/* Returns the link that bounded a GPU when it last ran, which may be less than the card's best. */
assay_pcie_link assay_pcie_link_of(const assay_hardware *hardware);
