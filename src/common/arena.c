#include "common/containers.h"

#include <stdio.h>

#include "common/util.h"

/* AddressSanitizer sees an overrun only if each allocation is a block of its own. */
#ifdef __SANITIZE_ADDRESS__
#define SHARED_BLOCK_BYTES 0
#else
#define SHARED_BLOCK_BYTES (32 * ASSAY_KI)
#endif

/* The block's memory follows this header. */
struct assay_block {
    struct assay_block *previous, *next;
};

void *assay_arena_resize(assay_arena *arena, void *old, size_t size)
{
    struct assay_block *block = old ? (struct assay_block *)old - 1 : NULL;

    block = assay_resize(block, sizeof *block + size, 1);
    if (!old)
        *block = (struct assay_block){ .next = arena->blocks };
    *(block->previous ? &block->previous->next : &arena->blocks) = block;
    if (block->next)
        block->next->previous = block;
    return block + 1;
}

static void *allocate(assay_arena *arena, size_t size)
{
    size_t aligned = (size + 7) / 8 * 8;

    if (size >= SHARED_BLOCK_BYTES / 8)
        return assay_arena_resize(arena, NULL, size);
    if (aligned >= arena->spare_bytes) {
        arena->spare = assay_arena_resize(arena, NULL, SHARED_BLOCK_BYTES);
        arena->spare_bytes = SHARED_BLOCK_BYTES;
    }
    arena->spare += aligned;
    arena->spare_bytes -= aligned;
    return arena->spare - aligned;
}

void *assay_arena_new(assay_arena *arena, size_t count, size_t size)
{
    return memset(allocate(arena, count * size), 0, count * size);
}

void *assay_arena_copy(assay_arena *arena, const void *bytes, size_t size)
{
    return size ? memcpy(allocate(arena, size), bytes, size) : allocate(arena, 0);
}

const char *assay_arena_format(assay_arena *arena, const char *format, ...)
{
    va_list args;
    char *text, *copy;

    va_start(args, format);
    text = assay_vformat(format, args);
    va_end(args);
    copy = assay_arena_copy(arena, text, strlen(text) + 1);
    free(text);
    return copy;
}

void assay_arena_free(assay_arena *arena)
{
    for (struct assay_block *block = arena->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    *arena = (assay_arena){ 0 };
}
