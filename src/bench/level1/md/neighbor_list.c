#include "bench/level1/md/md.h"

enum {
    BANKS = 8, /* a GPU's local memory and cache are commonly 128 bytes wide: this many slots */
    DUMMY_SLOT = MD_HALO - 1,
    TABLE_BITS = 13,
    TABLE_SIZE = 1 << TABLE_BITS
};

/* A hash table from atoms to their slots, never more than a sixth full. */
struct table {
    uint32_t keys[TABLE_SIZE]; /* an atom's number plus one, or 0 */
    uint16_t slots[TABLE_SIZE];
};

uint32_t assay_md_list_packs(const assay_md_list *list)
{
    return (uint32_t)assay_divide_up(list->neighbors, MD_STAGED_PACK) *
           (list->staged ? 1 : MD_STAGED_PACK / MD_DIRECT_PACK);
}

uint64_t assay_md_list_words(const assay_md_list *list)
{
    return assay_divide_up(list->atoms, MD_TILE) * MD_TILE * assay_md_list_packs(list) * 4;
}

uint64_t assay_md_list_halo_words(const assay_md_list *list)
{
    return list->staged ? assay_divide_up(list->atoms, MD_TILE) * MD_HALO : 0;
}

static uint32_t *word_of(const assay_md_list *list, uint64_t atom, uint32_t packs, uint32_t word)
{
    return list->words + 4 * (MD_FIRST_PACK(atom, packs) + (uint64_t)word / 4 * MD_SLAB) + word % 4;
}

/* Where the atom is in the table, or where it would go. */
static uint32_t find(const struct table *table, uint32_t atom)
{
    uint32_t place = atom * 0x9E3779B1u >> (32 - TABLE_BITS);

    while (table->keys[place] && table->keys[place] != atom + 1)
        place = (place + 1) % TABLE_SIZE;
    return place;
}

static int by_number(const void *a, const void *b)
{
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;

    return (left > right) - (left < right);
}

/* In rising order, so that staging reads runs of adjacent positions. */
static bool make_halo(const assay_md_list *list, const uint32_t *rows, uint32_t *halo,
                      struct table *table)
{
    uint16_t used = 0;

    for (uint32_t i = 0; i < MD_TILE * list->neighbors; i++) {
        uint32_t place = find(table, rows[i]);

        if (table->keys[place])
            continue;
        if (used == DUMMY_SLOT)
            return false;
        table->keys[place] = rows[i] + 1;
        halo[used++] = rows[i];
    }
    qsort(halo, used, sizeof *halo, by_number);
    for (uint16_t slot = 0; slot < used; slot++)
        table->slots[find(table, halo[slot])] = slot;
    while (used < MD_HALO)
        halo[used++] = list->dummy;
    return true;
}

/*
 * Local memory, like the cache, serves BANKS threads at once only if their entries differ modulo
 * BANKS. So an entry goes where (atom + place) has the same remainder, and those left over fill the
 * gaps near the end. `entries` has the atom's neighbours, and room for a list of `length`.
 */
static void spread(const assay_md_list *list, uint64_t atom, uint32_t *entries, uint32_t length,
                   uint32_t dummy)
{
    uint32_t next[BANKS], waiting[ASSAY_MD_MAX_NEIGHBORS], left = 0;

    memcpy(waiting, entries, list->neighbors * sizeof *entries);
    for (uint32_t bank = 0; bank < BANKS; bank++)
        next[bank] = (uint32_t)((bank - atom) % BANKS);
    for (uint32_t i = 0; i < list->neighbors; i++) {
        uint32_t *place = &next[waiting[i] % BANKS];

        if (*place < length) {
            entries[*place] = waiting[i];
            *place += BANKS;
        } else {
            waiting[left++] = waiting[i];
        }
    }
    for (uint32_t bank = 0; bank < BANKS; bank++) {
        for (uint32_t gap = next[bank]; gap < length; gap += BANKS)
            entries[gap] = left ? waiting[--left] : dummy;
    }
}

/* In rising order, neighbouring threads ask for the same lines of the cache at about one time. */
static void store_direct(const assay_md_list *list, uint64_t atom, const uint32_t *row)
{
    uint32_t packs = assay_md_list_packs(list), length = packs * MD_DIRECT_PACK;
    uint32_t atoms[ASSAY_MD_MAX_NEIGHBORS];

    for (uint32_t i = 0; i < length; i++)
        atoms[i] = i < list->neighbors ? row[i] : list->dummy;
    if (list->spatial) {
        qsort(atoms, list->neighbors, sizeof *atoms, by_number);
        spread(list, atom, atoms, length, list->dummy);
    }
    for (uint32_t i = 0; i < length; i++)
        *word_of(list, atom, packs, i) = atoms[i];
}

static void store_staged(const assay_md_list *list, uint64_t atom, const uint32_t *row,
                         const struct table *table)
{
    uint32_t packs = assay_md_list_packs(list), length = packs * MD_STAGED_PACK;
    uint32_t slots[ASSAY_MD_MAX_NEIGHBORS];

    for (uint32_t i = 0; i < list->neighbors; i++)
        slots[i] = table->slots[find(table, row[i])];
    spread(list, atom, slots, length, DUMMY_SLOT);
    for (uint32_t i = 0; i < length; i += 2)
        *word_of(list, atom, packs, i / 2) = (slots[i] | slots[i + 1] << 16) * MD_SLOT_BYTES;
}

bool assay_md_list_store(const assay_md_list *list, uint64_t tile, const uint32_t *rows)
{
    struct table *table = list->staged ? assay_new(1, sizeof *table) : NULL;
    bool fits = !table || make_halo(list, rows, list->halos + tile * MD_HALO, table);

    for (uint64_t i = 0; i < MD_TILE && fits; i++) {
        if (table)
            store_staged(list, tile * MD_TILE + i, rows + i * list->neighbors, table);
        else
            store_direct(list, tile * MD_TILE + i, rows + i * list->neighbors);
    }
    free(table);
    return fits;
}

void assay_md_list_load(const assay_md_list *list, uint64_t atom, uint32_t *row)
{
    uint32_t packs = assay_md_list_packs(list);

    for (uint32_t i = 0; i < packs * (list->staged ? MD_STAGED_PACK : MD_DIRECT_PACK); i++) {
        uint32_t entry = *word_of(list, atom, packs, list->staged ? i / 2 : i);

        if (list->staged)
            entry = list->halos[atom / MD_TILE * MD_HALO +
                                (entry >> i % 2 * 16 & 0xFFFF) / MD_SLOT_BYTES];
        if (entry != list->dummy)
            *row++ = entry;
    }
}
