/* Finding an atom's neighbours through a grid of cells, in the same time for any size of box. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    double at[3];
} assay_md_point;

/* Atoms in a cube with one corner at the origin. */
typedef struct {
    assay_md_point *points;
    uint32_t count;
    double edge;
} assay_md_atoms;

typedef struct {
    const assay_md_atoms *atoms;
    uint32_t side;    /* cells along an edge */
    uint32_t *starts; /* of each cell in the two arrays below, x running fastest; then their end */
    uint32_t *numbers;
    assay_md_point *points;
} assay_md_cells;

typedef struct {
    double square; /* of the distance */
    uint32_t atom;
} assay_md_hit;

/* One thread's search results and working space. It starts zeroed. */
typedef struct {
    assay_md_hit *hits, *spare;
    uint32_t *ranks;
    size_t room;
} assay_md_search;

static inline double assay_md_square(const assay_md_point *a, const assay_md_point *b)
{
    double x = a->at[0] - b->at[0], y = a->at[1] - b->at[1], z = a->at[2] - b->at[2];

    return x * x + y * y + z * z;
}

/* Sorts the atoms into cells, which keep a copy of the positions as they are now. */
assay_md_cells assay_md_cells_make(const assay_md_atoms *atoms);
void assay_md_cells_free(assay_md_cells *cells);

/* Leaves in `search->hits` the other atoms that are closer than `radius`, and counts them. */
size_t assay_md_search_within(assay_md_search *search, const assay_md_cells *cells, uint32_t atom,
                              double radius);

/* Finds the `wanted` nearest other atoms, which must exist, in assay_md_hits_sort's order. */
void assay_md_search_nearest(assay_md_search *search, const assay_md_cells *cells, uint32_t atom,
                             uint32_t wanted, uint32_t *nearest);

void assay_md_search_free(assay_md_search *search);

/* Sorts hits by distance, and then by atom number. It is slow unless they are nearly in order. */
void assay_md_hits_sort(assay_md_hit *hits, size_t count);
