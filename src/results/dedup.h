/* Telling whether a record has come before, without keeping it. */
#pragma once

#include "results/record.h"

/* A set of digests. Starts zeroed; free() the slots. */
typedef struct {
    uint64_t *slots;
    size_t count, capacity;
} assay_seen;

/* Returns whether the digest is new to the set. */
bool assay_seen_add(assay_seen *seen, uint64_t digest);

/* Returns whether the record is a `run` or an `end` of a run that has had one, by the set. */
bool assay_seen_is_second(assay_seen *seen, const assay_record *record);
