#include "results/dedup.h"

#include <stdlib.h>
#include <string.h>

#include "common/util.h"

/* One to one, and each bit of the input reaches every bit of the output. */
static uint64_t scramble(uint64_t x)
{
    for (int round = 0; round < 2; round++)
        x = (x ^ x >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    return x ^ x >> 32;
}

uint64_t assay_digest_text(const char *text, uint64_t seed)
{
    size_t length = strlen(text);
    uint64_t digest = scramble(scramble(seed) + length), word;

    for (; length >= sizeof word; text += sizeof word, length -= sizeof word) {
        memcpy(&word, text, sizeof word);
        digest = scramble(digest ^ word);
    }
    for (word = 0; length > 0; length--)
        word = word << 8 | (unsigned char)*text++;
    return scramble(digest ^ word);
}

uint64_t assay_digest(json_t *value)
{
    uint64_t digest = value ? (uint64_t)json_typeof(value) : JSON_NULL;

    if (json_is_string(value))
        return assay_digest_text(json_string_value(value), digest);
    if (json_is_number(value)) {
        double number = json_number_value(value);

        memcpy(&digest, &number, sizeof digest);
        return scramble(~digest);
    }
    for (size_t i = 0; i < json_array_size(value); i++)
        digest = scramble(digest) + assay_digest(json_array_get(value, i));
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        digest +=
            assay_digest_text(json_object_iter_key(at), assay_digest(json_object_iter_value(at)));
    return scramble(digest);
}

/* The digest's slot, or the empty one where it belongs. */
static uint64_t *find_slot(const assay_seen *seen, uint64_t digest)
{
    size_t at = digest & (seen->capacity - 1);

    while (seen->slots[at] && seen->slots[at] != digest)
        at = (at + 1) & (seen->capacity - 1);
    return &seen->slots[at];
}

static void grow(assay_seen *seen)
{
    assay_seen old = *seen;

    seen->capacity = old.capacity ? 2 * old.capacity : 256;
    seen->slots = assay_new(seen->capacity, sizeof *seen->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i])
            *find_slot(seen, old.slots[i]) = old.slots[i];
    free(old.slots);
}

bool assay_seen_add(assay_seen *seen, uint64_t digest)
{
    uint64_t *slot;

    digest += !digest; /* 0 marks an empty slot */
    if (3 * seen->count >= 2 * seen->capacity)
        grow(seen);
    slot = find_slot(seen, digest);
    if (*slot)
        return false;
    *slot = digest;
    seen->count++;
    return true;
}
