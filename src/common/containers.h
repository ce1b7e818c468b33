/* Arenas, and the lists and maps of any type whose memory belongs to one. Each starts zeroed. */
#pragma once

#include "common/util.h"

/* An arena owns many allocations, and frees them at once. Without memory it exits with 4. */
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

/* A list with a capacity of 0 does not own its items, and copies them when it first grows. */
#define ASSAY_LIST(type)                                                                           \
    struct {                                                                                       \
        __typeof__(type) *items;                                                                   \
        size_t count, capacity;                                                                    \
    }

typedef ASSAY_LIST(const char *) assay_texts;
typedef ASSAY_LIST(double) assay_reals;
typedef ASSAY_LIST(int64_t) assay_integers;

/* Appends a zeroed item, and is a pointer to it. That pointer holds until the list next grows. */
#define ASSAY_PUSH(arena, list)                                                                    \
    ((__typeof__((list).items))assay_list_push(arena, &(list), sizeof(__typeof__(*(list).items))))

#define ASSAY_APPEND(arena, list, ...)                                                             \
    do {                                                                                           \
        __typeof__(*(list).items) appended = (__VA_ARGS__);                                        \
        *ASSAY_PUSH(arena, list) = appended;                                                       \
    } while (0)

/* `compare` is as for qsort(). */
#define ASSAY_SORT(list, compare)                                                                  \
    ((list).count ? qsort((list).items, (list).count, sizeof(__typeof__(*(list).items)), compare)  \
                  : (void)0)

/* Loops over a list or a map with `item` as a pointer to each item. The list must not grow. */
#define ASSAY_EACH(item, list)                                                                     \
    for (__typeof__ (&*(list).items)(item) = (list).items;                                         \
         (list).count && (item) < (list).items + (list).count; (item)++)

/* Loops as ASSAY_EACH does, with `item` as a copy of each item: for pointers, texts and numbers. */
#define ASSAY_EACH_VALUE(item, list)                                                               \
    for (__typeof__ (*(list).items)(item), *item##_at = (list).items;                              \
         (list).count && item##_at < (list).items + (list).count && ((item) = *item##_at, 1);      \
         item##_at++)

/* Drops the items of a list for which the condition holds of `item`, a pointer to each. */
#define ASSAY_DROP(item, list, condition)                                                          \
    do {                                                                                           \
        size_t kept = 0;                                                                           \
        ASSAY_EACH (item, list) {                                                                  \
            if (!(condition))                                                                      \
                (list).items[kept++] = *(item);                                                    \
        }                                                                                          \
        (list).count = kept;                                                                       \
    } while (0)

/*
 * A map's key is one or more texts, which it copies. The map is also a list of pointers to its
 * values, in the order of their insertion, and may be sorted. Values never move.
 */
#define ASSAY_MAP(type)                                                                            \
    struct {                                                                                       \
        __typeof__(type) **items;                                                                  \
        size_t count, capacity;                                                                    \
        assay_hash_table table;                                                                    \
    }

typedef struct {
    struct assay_hash_entry **slots;
    size_t size;
} assay_hash_table;

/* Is a pointer to the value under the key, or NULL. */
#define ASSAY_MAP_FIND(map, ...)                                                                   \
    ((__typeof__(*(map).items))assay_map_find(&(map).table, ASSAY_KEY(__VA_ARGS__)))

/* Is a pointer to the value under the key, which is inserted, zeroed, if there is none. */
#define ASSAY_MAP_ENSURE(arena, map, ...)                                                          \
    ((__typeof__(*(map).items))assay_map_ensure(                                                   \
        arena, &(map), &(map).table, ASSAY_KEY(__VA_ARGS__), sizeof(__typeof__(**(map).items))))

/* A tally counts how often each name has come, and so serves as a set of texts too. */
typedef struct {
    const char *name;
    size_t count;
} assay_tally_entry;
typedef ASSAY_MAP(assay_tally_entry) assay_tally;

/* Returns the name's new count, which is 1 the first time. */
size_t assay_tally_add(assay_arena *arena, assay_tally *tally, const char *name);
size_t assay_tally_count(const assay_tally *tally, const char *name);

/* Mixes a word into a hash, so that each bit of either reaches every bit of the result. */
uint64_t assay_hash_word(uint64_t hash, uint64_t word);
uint64_t assay_hash_text(uint64_t hash, const char *text);

/* The macros above rest on these. */
#define ASSAY_KEY(...) ((const char *const[]){ __VA_ARGS__, NULL })
void *assay_list_push(assay_arena *arena, void *list, size_t item_size)
    __attribute__((returns_nonnull));
void *assay_map_find(const assay_hash_table *table, const char *const *key);
void *assay_map_ensure(assay_arena *arena, void *list, assay_hash_table *table,
                       const char *const *key, size_t value_size) __attribute__((returns_nonnull));
