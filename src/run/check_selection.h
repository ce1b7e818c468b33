/* Narrows a reading of the node to the cards that a passive check was asked about. */
#pragma once

#include "monitor/node.h"

/* Whether -d, which may be NULL, or CUDA_VISIBLE_DEVICES asks for less than the whole node. */
bool assay_check_is_narrowed(const char *devices);

/*
 * Keeps the cards that CUDA_VISIBLE_DEVICES shows and -d names, both counting as nvidia-smi does.
 * The others become hidden. Fails if a name fits no card; the reading then keeps those that are
 * lost, which have no UUID to be named by.
 */
int assay_check_select(assay_arena *arena, assay_node_reading *reading, const char *devices,
                       assay_err *err);
