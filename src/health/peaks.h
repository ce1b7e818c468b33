/* What a device's hardware could do at best. doc/measuring.md gives the formulas. */
#ifndef ASSAY_HEALTH_PEAKS_H
#define ASSAY_HEALTH_PEAKS_H

#include "bench/bench.h"

typedef struct {
    double per_s[ASSAY_PEAK_KINDS]; /* bytes or operations; 0 where unknown */
    /* How many times a limit a healthy device might reach: 1, unless the limit is nominal. */
    double slack[ASSAY_PEAK_KINDS];
    char link[32];              /* PCIe 5.0 x16 */
    unsigned generation, width; /* the same as numbers */
} assay_peaks;

/* `pci_folder` is where the kernel describes PCI devices: ASSAY_PCI_FOLDER. */
assay_peaks assay_peaks_of(const assay_info *device, const char *pci_folder);

/* Whether its error correction takes some of the memory's bandwidth, as it does with GDDR. */
bool assay_has_inline_ecc(const assay_info *device);

#define ASSAY_PCI_FOLDER "/sys/bus/pci/devices"

#endif
