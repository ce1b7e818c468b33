#include "bench/level1/md/md.h"

uint64_t assay_md_share_bytes(uint32_t atoms, int ranks)
{
    return (uint64_t)ranks * sizeof(assay_range) +
           2 * assay_divide_up(atoms, MD_TILE) * sizeof(uint32_t);
}

/* For each tile, whether the list names an atom of it. To free(). */
static bool *named_tiles(const assay_md_list *list)
{
    const uint32_t *names = list->staged ? list->halos : list->words;
    uint64_t count = list->staged ? assay_md_list_halo_words(list) : assay_md_list_words(list);
    bool *named = assay_new(assay_divide_up(list->dummy, MD_TILE), sizeof *named);

    for (uint64_t i = 0; i < count; i++) {
        if (names[i] != list->dummy)
            named[names[i] / MD_TILE] = true;
    }
    return named;
}

/* A run can be sent from where it lies, and in spatial order it holds few tiles in vain. */
static assay_range shortest_run(assay_range atoms, const bool *named)
{
    uint64_t first = atoms.first, end = atoms.first + atoms.count;

    while (first < end && !named[first / MD_TILE])
        first += MD_TILE;
    if (first >= end)
        return (assay_range){ 0 };
    while (!named[(end - 1) / MD_TILE])
        end = (end - 1) / MD_TILE * MD_TILE;
    return (assay_range){ first, end - first };
}

static void find_ghosts(assay_md_share *share, const assay_md_list *list, const assay_team *team)
{
    bool *named = named_tiles(list);

    for (int rank = 0; rank < team->count; rank++) {
        assay_range run;

        if (rank == team->rank)
            continue;
        run = shortest_run(assay_range_part(share->atoms, MD_TILE, rank, team->count), named);
        /* Only the last tile of all may be short, and nothing comes after it. */
        for (uint32_t i = 0; i < run.count; i += MD_TILE) {
            uint32_t tile = (uint32_t)(run.first + i) / MD_TILE, ghost = share->ghosts + i;

            share->places[tile] = (uint32_t)share->own.count + 1 + ghost;
            share->ghost_tiles[ghost / MD_TILE] = tile;
        }
        share->runs[rank] = run;
        share->ghosts += (uint32_t)run.count;
    }
    free(named);
}

void assay_md_share_locate(assay_md_share *share, const assay_team *team, void *tables)
{
    share->runs = tables;
    share->places = (uint32_t *)(share->runs + team->count);
    share->ghost_tiles = share->places + assay_divide_up(share->atoms, MD_TILE);
}

assay_md_share assay_md_share_make(const assay_md_list *list, const assay_team *team, void *tables)
{
    assay_md_share share = { .atoms = list->dummy,
                             .own =
                                 assay_range_part(list->dummy, MD_TILE, team->rank, team->count) };

    assay_md_share_locate(&share, team, tables);
    for (uint32_t i = 0; i < share.own.count; i += MD_TILE)
        share.places[(share.own.first + i) / MD_TILE] = i;
    if (team->count > 1)
        find_ghosts(&share, list, team);
    return share;
}

uint32_t assay_md_share_place(const assay_md_share *share, uint32_t atom)
{
    if (atom == share->atoms)
        return (uint32_t)share->own.count;
    return share->places[atom / MD_TILE] + atom % MD_TILE;
}

uint32_t assay_md_share_atom(const assay_md_share *share, uint32_t place)
{
    uint32_t own = (uint32_t)share->own.count, ghost = place - own - 1;

    if (place <= own)
        return place == own ? share->atoms : (uint32_t)share->own.first + place;
    return share->ghost_tiles[ghost / MD_TILE] * MD_TILE + ghost % MD_TILE;
}
