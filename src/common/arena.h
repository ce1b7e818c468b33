/* An arena owns many allocations, and frees them all at once. */
#pragma once

#include <stddef.h>

#include "common/error.h"

/* An arena starts zeroed. When memory runs out, its functions exit with status 4. */
typedef struct {
    struct assay_block *blocks;
    char *spare; /* the unused end of the block that small allocations come from */
    size_t spare_bytes;
} assay_arena;

/* Allocates zeroed memory, aligned for any pointer, integer or double. */
void *assay_arena_new(assay_arena *arena, size_t count, size_t size)
    __attribute__((returns_nonnull));

void *assay_arena_copy(assay_arena *arena, const void *bytes, size_t size)
    __attribute__((returns_nonnull));

const char *assay_arena_format(assay_arena *arena, const char *format, ...) ASSAY_PRINTF(2, 3)
    __attribute__((returns_nonnull));

/* Acts as realloc() does. `old` is NULL, or came from this function and this arena. */
void *assay_arena_resize(assay_arena *arena, void *old, size_t size)
    __attribute__((returns_nonnull));

/* Frees all that the arena holds, and leaves it ready for use. */
void assay_arena_free(assay_arena *arena);
