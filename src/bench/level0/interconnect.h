/* What network, contention and collective share: their cases' variants and message sizes. */
#pragma once

#include <stdint.h>

enum {
    LINK_LATENCY,
    LINK_BANDWIDTH,
    LINK_BUS,
    LINK_ALL_REDUCE,
    LINK_ALL_GATHER,
    LINK_ALL_TO_ALL,
    LINK_LOADED /* is added to one of the first three: the other of bus and network is busy */
};

enum {
    LINK_SHORT_BYTES = 8,  /* of the message whose latency is timed */
    LINK_SHORT_TRIPS = 256 /* round trips of that message in one execution */
};

/* Returns the part of a collective's bytes that must leave each rank, to the nearest byte. */
static inline uint64_t assay_bus_bytes(uint64_t bytes, uint64_t ranks)
{
    return bytes - (bytes + ranks / 2) / ranks;
}
