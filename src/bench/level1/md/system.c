#include "bench/level1/md/md.h"

#include <stdatomic.h>

struct build {
    assay_md_system *system;
    assay_range own;
    assay_md_cells cells;
    assay_md_point *probe_sources;
    atomic_bool overflowed;
};

static assay_md_list empty_list(const assay_md_rule *rule, uint32_t atoms, const assay_team *team,
                                bool staged)
{
    uint64_t own = assay_range_part(atoms, MD_TILE, team->rank, team->count).count;

    return (assay_md_list){ (uint32_t)own, rule->neighbors, atoms, .staged = staged };
}

static uint64_t block_bytes(const assay_md_list *list, const assay_team *team)
{
    return sizeof(assay_md_system) + list->dummy * sizeof(assay_md_point) +
           6 * sizeof(assay_md_component) * list->atoms +
           (assay_md_list_words(list) + assay_md_list_halo_words(list)) * sizeof(uint32_t) +
           assay_md_share_bytes(list->dummy, team->count);
}

uint64_t assay_md_system_block_bytes(const assay_md_rule *rule, uint32_t atoms,
                                     const assay_team *team)
{
    assay_md_list direct = empty_list(rule, atoms, team, false);
    assay_md_list staged = empty_list(rule, atoms, team, true);

    return assay_max(block_bytes(&direct, team), block_bytes(&staged, team));
}

uint64_t assay_md_system_bytes(const assay_md_rule *rule, uint32_t atoms, const assay_team *team)
{
    uint64_t working_bytes = atoms * (2 * sizeof(assay_md_point) + 2 * sizeof(uint32_t));

    return assay_md_system_block_bytes(rule, atoms, team) + working_bytes;
}

/* Points a system at its arrays in `block`, and returns where the share's tables follow them. */
static void *locate_arrays(assay_md_system *system, assay_md_system *block)
{
    assay_md_list *list = &system->list;

    system->atoms.points = (assay_md_point *)(block + 1);
    system->forces = (assay_md_component *)(system->atoms.points + system->atoms.count);
    system->probe_forces = system->forces + 3 * (size_t)list->atoms;
    list->words = (uint32_t *)(system->probe_forces + 3 * (size_t)list->atoms);
    list->halos = list->words + assay_md_list_words(list);
    return list->halos + assay_md_list_halo_words(list);
}

/* The forces come from the search's own rows, so a fault in storing them fails the check. */
static void build_tiles(void *context, uint64_t first, uint64_t count)
{
    struct build *build = context;
    assay_md_system *system = build->system;
    size_t neighbors = system->rule.neighbors;
    uint32_t *rows = assay_new(MD_TILE * neighbors, sizeof *rows);
    assay_md_rule probe = { system->rule.neighbors, ASSAY_MD_PROBE_CUTOFF, system->rule.single };
    assay_md_search search = { 0 };
    uint64_t inside = 0;

    for (uint64_t tile = first; tile < first + count && !build->overflowed; tile++) {
        size_t filled = 0;

        for (size_t i = tile * MD_TILE; filled < MD_TILE * neighbors && i < build->own.count; i++) {
            uint32_t atom = (uint32_t)(build->own.first + i);
            assay_md_point centre = assay_md_probe_centre(atom);

            assay_md_search_nearest(&search, &build->cells, atom, system->rule.neighbors,
                                    rows + filled);
            inside +=
                assay_md_force(&system->rule, system->atoms.points, &system->atoms.points[atom],
                               rows + filled, system->forces + 3 * i);
            assay_md_force(&probe, build->probe_sources, &centre, rows + filled,
                           system->probe_forces + 3 * i);
            filled += neighbors;
        }
        while (filled < MD_TILE * neighbors)
            rows[filled++] = system->atoms.count;
        if (!assay_md_list_store(&system->list, tile, rows))
            build->overflowed = true;
    }
    system->inside += inside;
    assay_md_search_free(&search);
    free(rows);
}

/* Returns false, with the block zeroed again, if a halo does not fit. */
static bool try_to_make(assay_md_system *system, const assay_md_rule *rule, uint32_t atoms,
                        bool spatial, const assay_team *team, bool staged)
{
    struct build build = { system,
                           .own = assay_range_part(atoms, MD_TILE, team->rank, team->count) };
    void *tables;

    system->rule = *rule;
    system->atoms.count = atoms;
    system->list = empty_list(rule, atoms, team, staged);
    system->list.spatial = spatial;
    tables = locate_arrays(system, system);
    assay_md_atoms_place(&system->atoms, rule->single);
    if (spatial)
        assay_md_atoms_sort(&system->atoms);
    build.cells = assay_md_cells_make(&system->atoms);
    build.probe_sources = assay_new(atoms, sizeof *build.probe_sources);
    for (uint32_t atom = 0; atom < atoms; atom++)
        build.probe_sources[atom] = assay_md_probe_source(atom);
    assay_parallel_for(assay_divide_up(build.own.count, MD_TILE), 1, build_tiles, &build);
    free(build.probe_sources);
    assay_md_cells_free(&build.cells);
    /* The form decides the order of the additions, so all ranks take that which one rank would. */
    if (assay_team_reduce(team, build.overflowed, ASSAY_MAX_U64)) {
        memset(system, 0, block_bytes(&system->list, team));
        return false;
    }
    system->share = assay_md_share_make(&system->list, team, tables);
    return true;
}

void assay_md_system_make(void *block, const assay_md_rule *rule, uint32_t atoms, bool spatial,
                          bool may_stage, const assay_team *team)
{
    if (!(spatial && may_stage && try_to_make(block, rule, atoms, true, team, true)))
        try_to_make(block, rule, atoms, spatial, team, false);
}

assay_md_system *assay_md_system_view(void *block, const assay_team *team)
{
    assay_md_system *view = memcpy(assay_new(1, sizeof *view), block, sizeof *view);

    assay_md_share_locate(&view->share, team, locate_arrays(view, block));
    return view;
}

void assay_md_system_row(const assay_md_system *system, uint32_t atom, uint32_t *row)
{
    const assay_md_point *points = system->atoms.points;
    assay_md_hit hits[ASSAY_MD_MAX_NEIGHBORS];

    assay_md_list_load(&system->list, atom - system->share.own.first, row);
    for (uint32_t i = 0; i < system->rule.neighbors; i++)
        hits[i] = (assay_md_hit){ assay_md_square(&points[atom], &points[row[i]]), row[i] };
    assay_md_hits_sort(hits, system->rule.neighbors);
    for (uint32_t i = 0; i < system->rule.neighbors; i++)
        row[i] = hits[i].atom;
}
