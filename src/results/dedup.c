#include "results/dedup.h"

#include <stdlib.h>
#include <string.h>

#include "common/util.h"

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

bool assay_seen_is_second(assay_seen *seen, const assay_record *record)
{
    return (record->kind == ASSAY_RECORD_RUN || record->kind == ASSAY_RECORD_END) &&
           !assay_seen_add(seen, assay_hash_text(record->kind, record->run));
}
