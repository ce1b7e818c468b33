#include "bench/level1/md/md.h"

enum {
    DUMMY_SLOT = MD_HALO - 1,
    TABLE_BITS = 12,
    TABLE_SIZE = 1 << TABLE_BITS,
    RUN = 32 /* atoms with consecutive numbers; a halo draws on few runs */
};
_Static_assert(MD_HALO *RUN <= UINT16_MAX, "a slot must hold a place in `marks`");

/* A hash table of the runs that a tile's lists name, never more than a third full. */
struct table {
    uint32_t keys[TABLE_SIZE];     /* a run's number plus one, or 0 */
    uint16_t starts[TABLE_SIZE];   /* of the run in `marks` */
    uint16_t marks[MD_HALO * RUN]; /* for each atom: whether it is named, and later its slot */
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

/* Where the run is in the table, or where it would go. */
ASSAY_IN_LOOP uint32_t find(const struct table *table, uint32_t run)
{
    uint32_t place = run * 0x9E3779B1u >> (32 - TABLE_BITS);

    while (table->keys[place] != run + 1 && table->keys[place])
        place = (place + 1) % TABLE_SIZE;
    return place;
}

static int by_number(const void *a, const void *b)
{
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;

    return (left > right) - (left < right);
}

/* Marks the atoms, and leaves their places in `slots`. Counts the `runs`, or gives 0 for too many.
 */
static uint32_t mark_atoms(struct table *table, const uint32_t *rows, uint32_t entries,
                           uint32_t *runs, uint16_t *slots)
{
    uint32_t count = 0;

    memset(table->keys, 0, sizeof table->keys);
    for (uint32_t i = 0; i < entries; i++) {
        uint32_t run = rows[i] / RUN, place = find(table, run);

        if (!table->keys[place]) {
            if (count == DUMMY_SLOT)
                return 0;
            table->keys[place] = run + 1;
            table->starts[place] = (uint16_t)(count * RUN);
            memset(table->marks + table->starts[place], 0, RUN * sizeof *table->marks);
            runs[count++] = run;
        }
        slots[i] = (uint16_t)(table->starts[place] + rows[i] % RUN);
        table->marks[slots[i]] = 1;
    }
    return count;
}

/*
 * Makes the halo in rising order, so that staging reads runs of adjacent positions, and finds each
 * entry's slot. Returns how many slots are used, or 0 if they are too few.
 */
static uint32_t make_halo(const uint32_t *rows, uint32_t entries, uint32_t *halo, uint16_t *slots)
{
    struct table *table = assay_resize(NULL, 1, sizeof *table);
    uint32_t runs[MD_HALO], count = mark_atoms(table, rows, entries, runs, slots), used = 0;

    qsort(runs, count, sizeof *runs, by_number);
    for (uint32_t i = 0; i < count; i++) {
        uint16_t *marks = table->marks + table->starts[find(table, runs[i])];

        for (uint32_t k = 0; k < RUN && used <= DUMMY_SLOT; k++) {
            uint32_t is_named = marks[k];

            halo[used] = runs[i] * RUN + k;
            marks[k] = (uint16_t)used;
            used += is_named;
        }
    }
    if (used > DUMMY_SLOT)
        used = 0;
    for (uint32_t i = 0; used && i < entries; i++)
        slots[i] = table->marks[slots[i]];
    free(table);
    return used;
}

/*
 * Local memory, like the cache, serves MD_BANKS threads at once only if their entries differ modulo
 * MD_BANKS. So an entry goes where (atom + place) has the same remainder, and those left over fill
 * the gaps near the end. `entries` has the atom's neighbours, and room for a list of `length`.
 */
static void spread(const assay_md_list *list, uint64_t atom, uint32_t *entries, uint32_t length,
                   uint32_t dummy)
{
    uint32_t next[MD_BANKS], waiting[ASSAY_MD_MAX_NEIGHBORS], left = 0;

    memcpy(waiting, entries, list->neighbors * sizeof *entries);
    for (uint32_t bank = 0; bank < MD_BANKS; bank++)
        next[bank] = (uint32_t)((bank - atom) % MD_BANKS);
    for (uint32_t i = 0; i < list->neighbors; i++) {
        uint32_t *place = &next[waiting[i] % MD_BANKS];

        if (*place < length) {
            entries[*place] = waiting[i];
            *place += MD_BANKS;
        } else {
            waiting[left++] = waiting[i];
        }
    }
    for (uint32_t bank = 0; bank < MD_BANKS; bank++) {
        for (uint32_t gap = next[bank]; gap < length; gap += MD_BANKS)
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

static void store_staged(const assay_md_list *list, uint64_t atom, const uint16_t *row,
                         const uint16_t *moves)
{
    uint32_t packs = assay_md_list_packs(list), length = packs * MD_STAGED_PACK;
    uint32_t slots[ASSAY_MD_MAX_NEIGHBORS];

    for (uint32_t i = 0; i < list->neighbors; i++)
        slots[i] = moves[row[i]];
    spread(list, atom, slots, length, DUMMY_SLOT);
    for (uint32_t i = 0; i < length; i += 2)
        *word_of(list, atom, packs, i / 2) = (slots[i] | slots[i + 1] << 16) * MD_SLOT_BYTES;
}

static bool stage_tile(const assay_md_list *list, uint64_t tile, const uint32_t *rows)
{
    uint32_t entries = MD_TILE * list->neighbors, rising[MD_HALO];
    uint32_t lists = (uint32_t)assay_min(list->atoms - tile * MD_TILE, MD_TILE);
    uint32_t *halo = list->halos + tile * MD_HALO;
    uint16_t *slots = assay_new(entries, sizeof *slots), moves[MD_HALO];
    uint32_t used = make_halo(rows, entries, rising, slots);

    if (used) {
        assay_md_banks_balance(slots, lists, list->neighbors, used, moves);
        for (uint32_t slot = 0; slot < used; slot++)
            halo[moves[slot]] = rising[slot];
        for (uint32_t slot = used; slot < MD_HALO; slot++)
            halo[slot] = list->dummy;
        for (uint64_t i = 0; i < MD_TILE; i++)
            store_staged(list, tile * MD_TILE + i, slots + i * list->neighbors, moves);
    }
    free(slots);
    return used;
}

bool assay_md_list_store(const assay_md_list *list, uint64_t tile, const uint32_t *rows)
{
    if (list->staged)
        return stage_tile(list, tile, rows);
    for (uint64_t i = 0; i < MD_TILE; i++)
        store_direct(list, tile * MD_TILE + i, rows + i * list->neighbors);
    return true;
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
