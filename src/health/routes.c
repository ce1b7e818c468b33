#include "health/routes.h"

#include "common/util.h"
#include "health/pcie_link.h"

#define HIDDEN_SHARERS 2 /* of a switch's uplink, in the servers whose paths a hypervisor hides */

static double nvlinks_bytes_per_s(const assay_wiring *card, unsigned links)
{
    return links * card->facts->nvlinks.gb_per_s * 1e9;
}

static unsigned links_to_switch(const assay_wiring *card)
{
    return (unsigned)assay_min(card->facts->nvlinks.to_switch, card->facts->nvlinks.up);
}

static unsigned links_to(const assay_wiring *from, const assay_wiring *to)
{
    unsigned count = 0;

    for (size_t i = 0; *to->pci && i < ASSAY_COUNT_OF(from->facts->nvlink_peers); i++)
        count += assay_equal(from->facts->nvlink_peers[i], to->pci);
    return count;
}

static bool has_hop(const assay_pcie_path *path, const assay_pcie_hop *hop)
{
    ASSAY_EACH (own, path->links) {
        if (!path->is_virtual && assay_equal(own->device, hop->device))
            return true;
    }
    return false;
}

static double hop_bytes_per_s(const assay_pcie_path *path, const assay_pcie_hop *hop)
{
    double bytes_per_s = assay_pcie_bytes_per_s(assay_pcie_hop_speed(path, hop));

    return bytes_per_s > 0 ? bytes_per_s : NAN;
}

/* Returns the narrowest link of a path below where it meets another; NaN if none is known. */
static double narrowest_below(const assay_pcie_path *path, const assay_pcie_path *other, bool *meet)
{
    double min = NAN;

    ASSAY_EACH (hop, path->links) {
        if (has_hop(other, hop))
            *meet = true;
        else
            min = fmin(min, hop_bytes_per_s(path, hop));
    }
    return min;
}

static assay_route_peak pcie_between(const assay_wiring *from, const assay_wiring *to)
{
    bool meet = false;
    double min = fmin(narrowest_below(from->pcie, to->pcie, &meet),
                      narrowest_below(to->pcie, from->pcie, &meet));

    return (assay_route_peak){ meet                               ? ASSAY_ROUTE_PCIE_SWITCH
                               : from->numa_node == to->numa_node ? ASSAY_ROUTE_PCIE_HOST
                                                                  : ASSAY_ROUTE_PCIE_NUMA,
                               assay_real_or_zero(min) };
}

/*
 * NVML may answer for a card without NVLinks that it does not support the question. A peer whose
 * links are unread, as those of one that was not selected are, is taken to be on the same switches.
 */
assay_route_peak assay_route_between(const assay_wiring *from, const assay_wiring *to)
{
    const assay_wiring *far = to->facts && to->facts->nvlinks.known ? to : from;

    if (!from->facts)
        return (assay_route_peak){ 0 };
    if (links_to_switch(from) && links_to_switch(far))
        return (assay_route_peak){ ASSAY_ROUTE_NVSWITCH,
                                   fmin(nvlinks_bytes_per_s(from, links_to_switch(from)),
                                        nvlinks_bytes_per_s(far, links_to_switch(far))) };
    if (links_to(from, to))
        return (assay_route_peak){ ASSAY_ROUTE_NVLINK,
                                   nvlinks_bytes_per_s(from, links_to(from, to)) };
    return pcie_between(from, to);
}

/*
 * In a full mesh a card sends to all the others at once, so its links add up. Where any two cards
 * lack NVLink, as among bridged pairs, the collective may have to cross PCIe.
 */
assay_route_peak assay_route_among(const assay_wiring *cards, size_t count)
{
    double switched = HUGE_VAL, meshed = HUGE_VAL, pcie = HUGE_VAL;
    assay_route slowest = ASSAY_ROUTE_NVSWITCH;

    for (size_t from = 0; from < count; from++) {
        double sum = 0;

        for (size_t to = 0; to < count; to++) {
            assay_route_peak pair = assay_route_between(&cards[from], &cards[to]);

            if (to == from)
                continue;
            if (!pair.route)
                return pair;
            slowest = pair.route > slowest ? pair.route : slowest;
            sum += pair.bytes_per_s;
            switched = fmin(switched, pair.bytes_per_s);
            pcie = assay_route_is_nvlink(pair.route) ? pcie : fmin(pcie, pair.bytes_per_s);
        }
        meshed = fmin(meshed, sum);
    }
    return (assay_route_peak){ slowest, slowest == ASSAY_ROUTE_NVSWITCH ? switched
                                        : slowest == ASSAY_ROUTE_NVLINK ? meshed
                                                                        : pcie };
}

double assay_share_of_host_link(const assay_wiring *cards, size_t count, size_t card)
{
    const assay_pcie_path *path = cards[card].pcie;
    double min = NAN;

    ASSAY_EACH (hop, path->links) {
        size_t sharers = path->is_virtual ? HIDDEN_SHARERS : 0;

        for (size_t i = 0; i < count && !path->is_virtual; i++)
            sharers += has_hop(cards[i].pcie, hop);
        min = fmin(min, hop_bytes_per_s(path, hop) / (double)sharers);
    }
    return assay_real_or_zero(min);
}

const char *assay_route_describe(assay_route route)
{
    static const char *const names[] = { "",
                                         "NVSwitch",
                                         "NVLink",
                                         "a PCIe switch",
                                         "PCIe and the processor",
                                         "PCIe between NUMA nodes" };

    return route < ASSAY_COUNT_OF(names) ? names[route] : "";
}
