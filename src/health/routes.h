/* What joins the cards of a node, and what that can carry. doc/links.md has the rules. */
#pragma once

#include "results/record.h"

/* What is known of how one card is wired. */
typedef struct {
    const char *pci;
    const assay_card_facts *facts; /* NULL if no monitor reads the card */
    const assay_pcie_path *pcie;
    uint64_t numa_node; /* any number that is the same for the cards of one node; 0 if unknown */
} assay_wiring;

typedef struct {
    assay_route route;
    double bytes_per_s; /* out of one card, one way; 0 if unknown */
} assay_route_peak;

/* Returns the route from one card to another. It is unknown unless a monitor reads the first. */
assay_route_peak assay_route_between(const assay_wiring *from, const assay_wiring *to);

/* Returns the slowest route among the cards, and the bus bandwidth that their links allow. */
assay_route_peak assay_route_among(const assay_wiring *cards, size_t count);

/* Returns a card's fair share of its way to the host while all the cards copy; 0 if unknown. */
double assay_share_of_host_link(const assay_wiring *cards, size_t count, size_t card);

static inline bool assay_route_is_nvlink(assay_route route)
{
    return route == ASSAY_ROUTE_NVSWITCH || route == ASSAY_ROUTE_NVLINK;
}

/* Returns the route as a sentence names it: "NVSwitch". It is "" for one that is unknown. */
const char *assay_route_describe(assay_route route);
