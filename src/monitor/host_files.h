/* Reads the host's /sys, /proc and /dev, which lie under $ASSAY_HOST_ROOT if that is set. */
#pragma once

#include "common/containers.h"

/* Returns the path of one of the host's files, interned. */
const char *assay_host_path(const char *format, ...) ASSAY_PRINTF(1, 2);

/* Returns the first line of a file; "" if it cannot be read. */
const char *assay_attribute_text(const char *directory, const char *name);

/* Returns the count that follows `key` ("" for the first line) in a file; -1 if there is none. */
int64_t assay_attribute_count(const char *directory, const char *name, const char *key);

/* Returns the last part of what a symbolic link names; "" if there is no such link. */
const char *assay_attribute_link(const char *directory, const char *name);

/* Returns the names in a directory that match a pattern, with their numbers in rising order. */
assay_texts assay_directory_names(assay_arena *arena, const char *directory, const char *pattern);

/* Adds a count to a sum. Either is -1 while it is unknown. */
static inline void assay_add_count(int64_t *sum, int64_t count)
{
    if (count >= 0)
        *sum = (*sum < 0 ? 0 : *sum) + count;
}
