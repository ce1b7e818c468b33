#include "bench/level1/md/md.h"

/* A search reads runs of cells along x. Few and long runs suit vectors, so the cells are slices. */
#define ATOMS_PER_CUBE 32.0
#define SLACK 1e-6 /* of a cell or a radius, so that no rounding leaves an atom out of a search */

enum {
    SLICES = 8,  /* of a cube */
    LANES = 16,  /* candidates that are taken side by side; arrays have so many to spare */
    SHELLS = 512 /* into which hits are dealt by distance */
};

/* Coordinates outside the box count as in its outermost cells. */
ASSAY_IN_LOOP size_t cell_along(const assay_md_cells *cells, int axis, double coordinate)
{
    int64_t cell = (int64_t)(coordinate * cells->per_length[axis]);

    return assay_min(cell < 0 ? 0 : (uint64_t)cell, cells->sides[axis] - 1);
}

static size_t cell_of(const assay_md_cells *cells, const assay_md_point *point)
{
    size_t cell = 0;

    for (int axis = 2; axis >= 0; axis--)
        cell = cell * cells->sides[axis] + cell_along(cells, axis, point->at[axis]);
    return cell;
}

assay_md_cells assay_md_cells_make(const assay_md_atoms *atoms)
{
    uint32_t side = (uint32_t)ceil(cbrt(atoms->count / ATOMS_PER_CUBE));
    size_t total = (size_t)SLICES * side * side * side, room = (size_t)atoms->count + LANES;
    assay_md_cells cells = {
        .atoms = atoms,
        .sides = { SLICES * side, side, side },
        .width = atoms->edge / side,
        .starts = assay_new(total + 1, sizeof *cells.starts),
        .numbers = assay_new(room, sizeof *cells.numbers),
    };

    for (int axis = 0; axis < 3; axis++) {
        cells.per_length[axis] = cells.sides[axis] / atoms->edge;
        cells.coordinates[axis] = assay_new(room, sizeof(double));
    }
    /* A counting sort. Each entry of `starts` begins as its cell's end, and is counted down. */
    for (uint32_t i = 0; i < atoms->count; i++)
        cells.starts[cell_of(&cells, &atoms->points[i])]++;
    for (size_t cell = 0; cell < total; cell++)
        cells.starts[cell + 1] += cells.starts[cell];
    for (uint32_t i = 0; i < atoms->count; i++) {
        uint32_t place = --cells.starts[cell_of(&cells, &atoms->points[i])];

        cells.numbers[place] = i;
        for (int axis = 0; axis < 3; axis++)
            cells.coordinates[axis][place] = atoms->points[i].at[axis];
    }
    return cells;
}

void assay_md_cells_free(assay_md_cells *cells)
{
    free(cells->starts);
    free(cells->numbers);
    for (int axis = 0; axis < 3; axis++)
        free(cells->coordinates[axis]);
}

static void grow(assay_md_search *search, size_t room)
{
    search->room = room;
    search->hits = assay_resize(search->hits, room, sizeof *search->hits);
    search->spare = assay_resize(search->spare, room, sizeof *search->spare);
    search->squares = assay_resize(search->squares, room, sizeof *search->squares);
    search->numbers = assay_resize(search->numbers, room, sizeof *search->numbers);
    search->places = assay_resize(search->places, room, sizeof *search->places);
}

/* Returns how far a coordinate is from a layer of cells, at least. `own` is the one it lies in. */
ASSAY_IN_LOOP double gap_to(const assay_md_cells *cells, double coordinate, size_t own,
                            size_t layer)
{
    double wall = (double)(int64_t)(layer + (layer < own)) * cells->width;
    double gap = fabs(coordinate - wall) - SLACK * cells->width;

    return (layer != own) * (gap + fabs(gap)) / 2;
}

/* Puts the cells' atoms from `first` to `end` among the candidates, after `count` others. */
ASSAY_IN_LOOP void add_candidates(assay_md_search *search, size_t count,
                                  const assay_md_cells *cells, size_t first, size_t end,
                                  const assay_md_point *centre)
{
    const double *x = cells->coordinates[0], *y = cells->coordinates[1], *z = cells->coordinates[2];

    if (count + end - first + LANES > search->room)
        grow(search, 2 * (count + end - first + LANES));
    for (size_t i = first; i < end; i += LANES, count += LANES) {
        double *squares = search->squares + count;

        ASSAY_INDEPENDENT_TURNS
        for (size_t k = 0; k < LANES; k++)
            squares[k] =
                assay_md_square(centre, &(assay_md_point){ { x[i + k], y[i + k], z[i + k] } });
        memcpy(search->numbers + count, cells->numbers + i, LANES * sizeof *cells->numbers);
    }
}

/* Returns how many candidates there are. They include the atom at the centre. */
ASSAY_VECTORIZED static size_t find_candidates(assay_md_search *search, const assay_md_cells *cells,
                                               uint32_t atom, double radius)
{
    const assay_md_point centre = cells->atoms->points[atom];
    size_t low[3], own[3], high[3], count = 0;

    for (int axis = 1; axis < 3; axis++) {
        low[axis] = cell_along(cells, axis, centre.at[axis] - radius);
        own[axis] = cell_along(cells, axis, centre.at[axis]);
        high[axis] = cell_along(cells, axis, centre.at[axis] + radius);
    }
    for (size_t z = low[2]; z <= high[2]; z++) {
        double up = gap_to(cells, centre.at[2], own[2], z);

        for (size_t y = low[1]; y <= high[1]; y++) {
            const uint32_t *row = cells->starts + (z * cells->sides[1] + y) * cells->sides[0];
            double across = gap_to(cells, centre.at[1], own[1], y);
            double left = radius * radius - across * across - up * up, reach;
            size_t first, end;

            if (left < 0)
                continue;
            reach = sqrt(left) + SLACK * radius;
            first = row[cell_along(cells, 0, centre.at[0] - reach)];
            end = row[cell_along(cells, 0, centre.at[0] + reach) + 1];
            add_candidates(search, count, cells, first, end, &centre);
            count += end - first;
        }
    }
    return count;
}

/* Leaves in `places` those of the candidates that are closer than `radius`, and counts them. */
ASSAY_VECTORIZED static size_t keep_close(const assay_md_search *search, size_t count,
                                          uint32_t atom, double radius)
{
    uint32_t *restrict places = search->places;
    size_t found = 0;

    for (size_t i = 0; i < count; i++)
        places[i] = (uint32_t)(search->squares[i] < radius * radius) & (search->numbers[i] != atom);
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        uint32_t is_close = places[i];

        /* Storing every candidate avoids a branch that cannot be predicted. */
        places[found] = (uint32_t)i;
        found += is_close;
    }
    return found;
}

size_t assay_md_search_within(assay_md_search *search, const assay_md_cells *cells, uint32_t atom,
                              double radius)
{
    size_t found = keep_close(search, find_candidates(search, cells, atom, radius), atom, radius);
    const assay_md_search own = *search;

    for (size_t i = 0; i < found; i++)
        own.hits[i] = (assay_md_hit){ own.squares[own.places[i]], own.numbers[own.places[i]] };
    return found;
}

void assay_md_hits_sort(assay_md_hit *hits, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        assay_md_hit hit = hits[i];
        size_t place = i;

        if (hit.square > hits[i - 1].square)
            continue;
        for (; place && (hit.square < hits[place - 1].square ||
                         (hit.square == hits[place - 1].square && hit.atom < hits[place - 1].atom));
             place--)
            hits[place] = hits[place - 1];
        hits[place] = hit;
    }
}

/* Puts the hits in `spare`, nearly in order: by shells. */
ASSAY_VECTORIZED static void sort_by_shell(const assay_md_search *search, size_t count,
                                           double radius)
{
    const assay_md_hit *hits = search->hits;
    assay_md_hit *spare = search->spare;
    uint32_t *shells = search->places, ends[SHELLS] = { 0 }, end = 0;
    double scale = (SHELLS - 1) / (radius * radius);

    for (size_t i = 0; i < count; i++)
        ends[shells[i] = (uint32_t)(hits[i].square * scale)]++;
#pragma GCC unroll 8
    for (size_t shell = 0; shell < SHELLS; shell++)
        ends[shell] = end += ends[shell];
    for (size_t i = 0; i < count; i++)
        spare[--ends[shells[i]]] = hits[i];
}

void assay_md_search_nearest(assay_md_search *search, const assay_md_cells *cells, uint32_t atom,
                             uint32_t wanted, uint32_t *nearest)
{
    /* Away from the walls, a sphere that expects two deviations more than enough seldom fails. */
    double expected = wanted + 2 * sqrt(wanted);
    double radius = cells->atoms->edge * cbrt(expected / cells->atoms->count * 3 / (4 * M_PI));
    size_t found;

    while ((found = assay_md_search_within(search, cells, atom, radius)) < wanted)
        radius *= fmax(pow(expected / (double)(found + 1), 0.4), 1.05); /* a wall cuts it off */
    sort_by_shell(search, found, radius);
    assay_md_hits_sort(search->spare, found);
    for (uint32_t i = 0; i < wanted; i++)
        nearest[i] = search->spare[i].atom;
}

void assay_md_search_free(assay_md_search *search)
{
    free(search->hits);
    free(search->spare);
    free(search->squares);
    free(search->numbers);
    free(search->places);
}
