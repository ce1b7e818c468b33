/* Telling whether a record has come before, without keeping it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A set of digests. Starts zeroed; free() the slots. */
typedef struct {
    uint64_t *slots;
    size_t count, capacity;
} assay_seen;

/* Returns whether the digest is new to the set. */
bool assay_seen_add(assay_seen *seen, uint64_t digest);
