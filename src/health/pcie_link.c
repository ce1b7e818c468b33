#include "health/pcie_link.h"

#include <math.h>

#include "common/util.h"

/* Returns what a run's sensors saw, or 0. An idle link lowers its generation, so that takes `bus`.
 */
static assay_pcie_link seen_in(const assay_hardware_run *run)
{
    assay_pcie_link seen = { 0, 0 };

    ASSAY_EACH_VALUE (round, run->burn_rounds)
        seen.width = fmax(seen.width, round->sensors.link_width);
    ASSAY_EACH_VALUE (entry, run->entries) {
        ASSAY_EACH_VALUE (result, entry->results) {
            seen.width = fmax(seen.width, result->sensors.link_width);
            if (assay_equal(result->workload->benchmark, "bus"))
                seen.generation = fmax(seen.generation, result->sensors.link_generation);
        }
    }
    return seen;
}

/* A later run that did not see a figure, such as a burn, does not replace it. */
assay_pcie_link assay_pcie_link_of(const assay_hardware *hardware)
{
    const assay_device *device = hardware->latest->device;
    const char *lanes = strchr(device->link, 'x');
    assay_pcie_link link = { NAN, NAN };

    for (size_t i = hardware->runs.count; i-- > 0;) {
        const assay_hardware_run *run = &hardware->runs.items[i];
        const assay_device *then = run->entries.items[0]->device;
        assay_pcie_link seen = seen_in(run);

        if (!assay_equal(then->host, device->host) || !assay_equal(then->pci, device->pci))
            break;
        if (isnan(link.width) && seen.width > 0)
            link.width = seen.width;
        if (isnan(link.generation) && seen.generation > 0)
            link.generation = seen.generation;
    }
    if (lanes)
        link.width = fmin(link.width, strtod(lanes + 1, NULL));
    if (assay_starts_with(device->link, "PCIe "))
        link.generation = fmin(link.generation, strtod(device->link + strlen("PCIe "), NULL));
    return link;
}
