/* Strings that need no free(), and strings that are built piece by piece. */
#pragma once

#include "common/error.h"

/*
 * Interns a text: returns a copy that lasts as long as the process, and is the same pointer for
 * equal texts. NULL counts as "". Any thread may call these.
 */
const char *assay_intern(const char *text) __attribute__((returns_nonnull));
const char *assay_internf(const char *format, ...) ASSAY_PRINTF(1, 2)
    __attribute__((returns_nonnull));

/* A string builder starts zeroed. Its `text` is NULL until something is added; free() it. */
typedef struct {
    char *text;
    size_t length, capacity;
} assay_string;

void assay_string_add(assay_string *string, const char *format, ...) ASSAY_PRINTF(2, 3);

/* Adds an item, after the separator unless the string is empty. An empty item adds nothing. */
void assay_string_join(assay_string *string, const char *separator, const char *format, ...)
    ASSAY_PRINTF(3, 4);

/* Adds `before` and the text to a list with commas, unless the text is empty. */
void assay_string_item(assay_string *list, const char *before, const char *text);

/* Returns the string, interned, and leaves the builder empty. */
const char *assay_string_finish(assay_string *string) __attribute__((returns_nonnull));
