/* Telling whether a record has come before, without keeping it. */
#ifndef ASSAY_RESULTS_DEDUP_H
#define ASSAY_RESULTS_DEDUP_H

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * 64 bits that depend on the value alone: not on the order of its keys, nor on whether a number is
 * written as 3 or 3.0. Two of a million values agree by chance once in 30 million such sets.
 */
uint64_t assay_digest(json_t *value);
uint64_t assay_digest_text(const char *text, uint64_t seed);

/* A set of digests. Starts zeroed; free() the slots. */
typedef struct {
    uint64_t *slots;
    size_t count, capacity;
} assay_seen;

/* Returns whether the digest is new to the set. */
bool assay_seen_add(assay_seen *seen, uint64_t digest);

#endif
