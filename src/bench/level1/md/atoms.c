#include "bench/level1/md/md.h"

#define SHOC_EDGE 20.0
#define SHOC_SEED 8650341

static void draw(assay_md_point *point, double edge, bool single, unsigned short state[3])
{
    for (int axis = 0; axis < 3; axis++) {
        double coordinate = edge * erand48(state);

        point->at[axis] = single ? (double)(float)coordinate : coordinate;
    }
}

struct crowding {
    assay_md_cells cells;
    bool *crowded; /* for each atom: it is too close to one with a lower number */
};

/* Goes through the atoms cell by cell, which keeps the search in the cache. */
static void mark_crowded(void *context, uint64_t first, uint64_t count)
{
    const struct crowding *crowding = context;
    assay_md_search search = { 0 };

    for (uint64_t i = first; i < first + count; i++) {
        uint32_t atom = crowding->cells.numbers[i];
        size_t found = assay_md_search_within(&search, &crowding->cells, atom, ASSAY_MD_CLOSEST);

        for (size_t hit = 0; hit < found; hit++)
            crowding->crowded[atom] |= search.hits[hit].atom < atom;
    }
    assay_md_search_free(&search);
}

/* Returns whether any atom had to move. About one in two million does, and none of SHOC's. */
static bool redraw_crowded(assay_md_atoms *atoms, bool single, unsigned short state[3])
{
    struct crowding crowding = { assay_md_cells_make(atoms),
                                 assay_new(atoms->count, sizeof(bool)) };
    bool moved = false;

    assay_parallel_for(atoms->count, 4 * ASSAY_KI, mark_crowded, &crowding);
    for (uint32_t i = 0; i < atoms->count; i++) {
        if (crowding.crowded[i]) {
            draw(&atoms->points[i], atoms->edge, single, state);
            moved = true;
        }
    }
    assay_md_cells_free(&crowding.cells);
    free(crowding.crowded);
    return moved;
}

void assay_md_atoms_place(assay_md_atoms *atoms, bool single)
{
    unsigned short state[3] = { 0x330E, SHOC_SEED & 0xFFFF,
                                SHOC_SEED >> 16 }; /* as srand48 sets it */

    atoms->edge = SHOC_EDGE;
    if (atoms->count > ASSAY_MD_SHOC_ATOMS)
        atoms->edge *= cbrt((double)atoms->count / ASSAY_MD_SHOC_ATOMS);
    for (uint32_t i = 0; i < atoms->count; i++)
        draw(&atoms->points[i], atoms->edge, single, state);
    while (redraw_crowded(atoms, single, state))
        continue;
}

/* A counting sort, on a coordinate cut to 12 bits: closer than that, the order does not matter. */
static void sort_along(assay_md_atoms *atoms, int axis)
{
    enum {
        BINS = 1 << 12
    };
    assay_md_point *copy = assay_new(atoms->count, sizeof *copy);
    double scale = (BINS - 1) / atoms->edge;
    uint32_t ends[BINS] = { 0 };

    memcpy(copy, atoms->points, atoms->count * sizeof *copy);
    for (uint32_t i = 0; i < atoms->count; i++)
        ends[(uint32_t)(copy[i].at[axis] * scale)]++;
    for (int bin = 1; bin < BINS; bin++)
        ends[bin] += ends[bin - 1];
    for (uint32_t i = 0; i < atoms->count; i++)
        atoms->points[--ends[(uint32_t)(copy[i].at[axis] * scale)]] = copy[i];
    free(copy);
}

/* Part `part` of `parts` that hold whole tiles, and as nearly the same number as can be. */
static assay_md_atoms part_of(const assay_md_atoms *atoms, uint64_t part, uint64_t parts)
{
    uint64_t tiles = assay_divide_up(atoms->count, MD_TILE);
    uint64_t first = tiles * part / parts * MD_TILE;
    uint64_t end = assay_min(tiles * (part + 1) / parts * MD_TILE, atoms->count);

    return (assay_md_atoms){ atoms->points + first, (uint32_t)(end - first), atoms->edge };
}

/* Returns which of the 64 parts of a box a point is in. Parts that are near have near numbers. */
static uint8_t part_of_box(const assay_md_point *point, const assay_md_point *low,
                           const assay_md_point *high)
{
    unsigned part = 0;

    for (int axis = 0; axis < 3; axis++) {
        double width = high->at[axis] - low->at[axis] + ASSAY_MD_CLOSEST;
        unsigned quarter = (unsigned)(4 * (point->at[axis] - low->at[axis]) / width);

        part |= (quarter / 2 * 8 + quarter % 2) << axis;
    }
    return (uint8_t)part;
}

/* The atoms that another tile needs from this one then come in runs, which share lines of cache. */
static void sort_tile(assay_md_point *points, uint32_t count)
{
    assay_md_point copy[MD_TILE], low = points[0], high = points[0];
    uint8_t parts[MD_TILE], ends[64] = { 0 };

    for (uint32_t i = 0; i < count; i++) {
        copy[i] = points[i];
        for (int axis = 0; axis < 3; axis++) {
            double at = points[i].at[axis];

            low.at[axis] = at < low.at[axis] ? at : low.at[axis];
            high.at[axis] = at > high.at[axis] ? at : high.at[axis];
        }
    }
    for (uint32_t i = 0; i < count; i++)
        ends[parts[i] = part_of_box(&copy[i], &low, &high)]++;
    for (size_t part = 1; part < ASSAY_COUNT_OF(ends); part++)
        ends[part] += ends[part - 1];
    for (uint32_t i = 0; i < count; i++)
        points[--ends[parts[i]]] = copy[i];
}

static uint64_t root_of_tiles(const assay_md_atoms *atoms, double (*root)(double))
{
    return (uint64_t)lround(root((double)assay_divide_up(atoms->count, MD_TILE)));
}

static void sort_layers(void *context, uint64_t first, uint64_t count)
{
    const assay_md_atoms *atoms = context;

    for (uint64_t i = first; i < first + count; i++) {
        assay_md_atoms layer = part_of(atoms, i, root_of_tiles(atoms, cbrt));
        uint64_t rods = root_of_tiles(&layer, sqrt);

        sort_along(&layer, 1);
        for (uint64_t j = 0; j < rods; j++) {
            assay_md_atoms rod = part_of(&layer, j, rods);

            sort_along(&rod, 0);
            for (uint32_t atom = 0; atom < rod.count; atom += MD_TILE)
                sort_tile(rod.points + atom, (uint32_t)assay_min(rod.count - atom, MD_TILE));
        }
    }
}

/*
 * Cuts the box into layers, the layers into rods and the rods into tiles. A space-filling curve
 * would give some tiles long or broken shapes, whose halos do not fit.
 */
void assay_md_atoms_sort(assay_md_atoms *atoms)
{
    sort_along(atoms, 2);
    assay_parallel_for(root_of_tiles(atoms, cbrt), 1, sort_layers, atoms);
}
