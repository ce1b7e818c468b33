#include "bench/level1/md/md.h"

#define ATOMS_PER_CELL 4.0
#define SLACK 1e-6 /* of a cell or a radius, so that no rounding leaves an atom out of a search */

/* Coordinates outside the box count as in its outermost cells. */
static size_t cell_along(const assay_md_cells *cells, double coordinate)
{
    double cell = coordinate * cells->per_length;

    return cell < 0 ? 0 : assay_min((uint64_t)(int64_t)cell, cells->side - 1);
}

static size_t cell_of(const assay_md_cells *cells, const assay_md_point *point)
{
    size_t cell = 0;

    for (int axis = 2; axis >= 0; axis--)
        cell = cell * cells->side + cell_along(cells, point->at[axis]);
    return cell;
}

assay_md_cells assay_md_cells_make(const assay_md_atoms *atoms)
{
    uint32_t side = (uint32_t)ceil(cbrt(atoms->count / ATOMS_PER_CELL));
    size_t total = (size_t)side * side * side;
    assay_md_cells cells = {
        .atoms = atoms,
        .side = side,
        .width = atoms->edge / side,
        .per_length = side / atoms->edge,
        .starts = assay_new(total + 1, sizeof *cells.starts),
        .numbers = assay_new(atoms->count, sizeof *cells.numbers),
        .points = assay_new(atoms->count, sizeof *cells.points),
    };

    /* A counting sort. Each entry of `starts` begins as its cell's end, and is counted down. */
    for (uint32_t i = 0; i < atoms->count; i++)
        cells.starts[cell_of(&cells, &atoms->points[i])]++;
    for (size_t cell = 0; cell < total; cell++)
        cells.starts[cell + 1] += cells.starts[cell];
    for (uint32_t i = 0; i < atoms->count; i++) {
        uint32_t place = --cells.starts[cell_of(&cells, &atoms->points[i])];

        cells.numbers[place] = i;
        cells.points[place] = atoms->points[i];
    }
    return cells;
}

void assay_md_cells_free(assay_md_cells *cells)
{
    free(cells->starts);
    free(cells->numbers);
    free(cells->points);
}

static void make_room(assay_md_search *search, size_t count)
{
    if (count < search->room)
        return;
    search->room = 2 * count + 1;
    search->hits = assay_resize(search->hits, search->room, sizeof *search->hits);
    search->spare = assay_resize(search->spare, search->room, sizeof *search->spare);
    search->ranks = assay_resize(search->ranks, search->room, sizeof *search->ranks);
}

/* Returns how far a coordinate is from a layer of cells, at least. The outermost have no end. */
static double gap_to(const assay_md_cells *cells, double coordinate, size_t layer)
{
    double below = layer ? ((double)layer - SLACK) * cells->width - coordinate : 0;
    double above =
        layer + 1 < cells->side ? coordinate - ((double)layer + 1 + SLACK) * cells->width : 0;
    double gap = below > above ? below : above;

    return gap > 0 ? gap : 0;
}

size_t assay_md_search_within(assay_md_search *search, const assay_md_cells *cells, uint32_t atom,
                              double radius)
{
    assay_md_point centre = cells->atoms->points[atom];
    const assay_md_point *points = cells->points;
    const uint32_t *numbers = cells->numbers;
    size_t low[3], high[3], found = 0;

    for (int axis = 1; axis < 3; axis++) {
        low[axis] = cell_along(cells, centre.at[axis] - radius);
        high[axis] = cell_along(cells, centre.at[axis] + radius);
    }
    for (size_t z = low[2]; z <= high[2]; z++) {
        for (size_t y = low[1]; y <= high[1]; y++) {
            const uint32_t *row = cells->starts + (z * cells->side + y) * cells->side;
            double across = gap_to(cells, centre.at[1], y), up = gap_to(cells, centre.at[2], z);
            double left = radius * radius - across * across - up * up, reach;
            size_t first, end;
            assay_md_hit *hits;

            if (left < 0)
                continue;
            reach = sqrt(left) + SLACK * radius;
            first = row[cell_along(cells, centre.at[0] - reach)];
            end = row[cell_along(cells, centre.at[0] + reach) + 1];
            make_room(search, found + end - first);
            hits = search->hits;
            /* Storing every candidate avoids a branch that cannot be predicted. */
            for (size_t i = first; i < end; i++) {
                assay_md_hit hit = { assay_md_square(&centre, &points[i]), numbers[i] };

                hits[found] = hit;
                found += (size_t)(hit.square < radius * radius) & (size_t)(hit.atom != atom);
            }
        }
    }
    return found;
}

void assay_md_hits_sort(assay_md_hit *hits, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        assay_md_hit hit = hits[i];
        size_t place = i;

        for (; place && (hit.square < hits[place - 1].square ||
                         (hit.square == hits[place - 1].square && hit.atom < hits[place - 1].atom));
             place--)
            hits[place] = hits[place - 1];
        hits[place] = hit;
    }
}

/* Puts the hits in `spare`, nearly in order: by shells, of which there are as many as fit. */
static void sort_by_shell(assay_md_search *search, size_t count, double radius)
{
    size_t shells = assay_min(2 * count, search->room - 1);
    double scale = (double)shells / (radius * radius);

    memset(search->ranks, 0, (shells + 1) * sizeof *search->ranks);
    for (size_t i = 0; i < count; i++)
        search->ranks[(uint32_t)(search->hits[i].square * scale)]++;
    for (size_t shell = 0; shell < shells; shell++)
        search->ranks[shell + 1] += search->ranks[shell];
    for (size_t i = 0; i < count; i++)
        search->spare[--search->ranks[(uint32_t)(search->hits[i].square * scale)]] =
            search->hits[i];
}

void assay_md_search_nearest(assay_md_search *search, const assay_md_cells *cells, uint32_t atom,
                             uint32_t wanted, uint32_t *nearest)
{
    /* Away from the walls, a sphere that expects two deviations more than enough seldom fails. */
    double share = (wanted + 2 * sqrt(wanted)) / cells->atoms->count;
    double radius = cells->atoms->edge * cbrt(share * 3 / (4 * M_PI));
    size_t found;

    while ((found = assay_md_search_within(search, cells, atom, radius)) < wanted)
        radius *= 1.2;
    sort_by_shell(search, found, radius);
    assay_md_hits_sort(search->spare, found);
    for (uint32_t i = 0; i < wanted; i++)
        nearest[i] = search->spare[i].atom;
}

void assay_md_search_free(assay_md_search *search)
{
    free(search->hits);
    free(search->spare);
    free(search->ranks);
}
