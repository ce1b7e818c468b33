#include "common/containers.h"

typedef ASSAY_LIST(char) any_list;

struct assay_hash_entry {
    uint64_t hash;
    void *value;
    char key[]; /* each of its texts, with the NUL */
};

void *assay_list_push(assay_arena *arena, void *list, size_t item_size)
{
    any_list l;

    memcpy(&l, list, sizeof l);
    if (l.count >= l.capacity) {
        size_t capacity = l.count + l.count / 2 + 4;
        char *items = assay_arena_resize(arena, l.capacity ? l.items : NULL, capacity * item_size);

        if (!l.capacity && l.count)
            memcpy(items, l.items, l.count * item_size);
        l = (any_list){ items, l.count, capacity };
    }
    l.count++;
    memcpy(list, &l, sizeof l);
    return memset(l.items + (l.count - 1) * item_size, 0, item_size);
}

uint64_t assay_hash_word(uint64_t hash, uint64_t word)
{
    hash = (hash + 1) * UINT64_C(0x9e3779b97f4a7c15) ^ word;
    for (int round = 0; round < 2; round++)
        hash = (hash ^ hash >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

uint64_t assay_hash_text(uint64_t hash, const char *text)
{
    size_t length = strlen(text);
    uint64_t word;

    for (; length >= sizeof word; text += sizeof word, length -= sizeof word) {
        memcpy(&word, text, sizeof word);
        hash = assay_hash_word(hash, word);
    }
    for (word = 0; length > 0; length--)
        word = word << 8 | (unsigned char)*text++;
    return assay_hash_word(hash, word);
}

static uint64_t hash_key(const char *const *key)
{
    uint64_t hash = 0;

    while (*key)
        hash = assay_hash_text(hash, *key++);
    return hash;
}

static bool has_key(const struct assay_hash_entry *entry, const char *const *key)
{
    for (const char *own = entry->key; *key; own += strlen(*key++) + 1) {
        if (strcmp(own, *key) != 0)
            return false;
    }
    return true;
}

/* The key's slot, or the empty one where it belongs. A NULL key matches no entry. */
static struct assay_hash_entry **find_slot(const assay_hash_table *table, uint64_t hash,
                                           const char *const *key)
{
    for (size_t at = hash;; at++) {
        struct assay_hash_entry **slot = &table->slots[at & (table->size - 1)];

        if (!*slot || (key && (*slot)->hash == hash && has_key(*slot, key)))
            return slot;
    }
}

static void grow(assay_arena *arena, assay_hash_table *table)
{
    assay_hash_table old = *table;

    table->size = old.size ? 4 * old.size : 8;
    table->slots = assay_arena_new(arena, table->size, sizeof(struct assay_hash_entry *));
    for (size_t i = 0; i < old.size; i++) {
        if (old.slots[i])
            *find_slot(table, old.slots[i]->hash, NULL) = old.slots[i];
    }
}

void *assay_map_find(const assay_hash_table *table, const char *const *key)
{
    const struct assay_hash_entry *entry =
        table->size ? *find_slot(table, hash_key(key), key) : NULL;

    return entry ? entry->value : NULL;
}

void *assay_map_ensure(assay_arena *arena, void *list, assay_hash_table *table,
                       const char *const *key, size_t value_size)
{
    uint64_t hash = hash_key(key);
    struct assay_hash_entry **slot;
    size_t key_size = 0;
    any_list values;
    char *end;

    memcpy(&values, list, sizeof values);
    if (3 * values.count >= 2 * table->size)
        grow(arena, table);
    slot = find_slot(table, hash, key);
    if (*slot)
        return (*slot)->value;
    for (const char *const *text = key; *text; text++)
        key_size += strlen(*text) + 1;
    *slot = assay_arena_new(arena, 1, sizeof **slot + key_size);
    (*slot)->hash = hash;
    (*slot)->value = assay_arena_new(arena, 1, value_size);
    for (end = (*slot)->key; *key; key++)
        end = stpcpy(end, *key) + 1;
    memcpy(assay_list_push(arena, list, sizeof(void *)), &(*slot)->value, sizeof(void *));
    return (*slot)->value;
}

size_t assay_tally_add(assay_arena *arena, assay_tally *tally, const char *name)
{
    assay_tally_entry *entry = ASSAY_MAP_ENSURE(arena, *tally, name);

    if (!entry->name)
        entry->name = assay_arena_copy(arena, name, strlen(name) + 1);
    return ++entry->count;
}

size_t assay_tally_count(const assay_tally *tally, const char *name)
{
    const assay_tally_entry *entry = ASSAY_MAP_FIND(*tally, name);

    return entry ? entry->count : 0;
}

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
