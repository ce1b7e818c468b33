/* The host's side of md: its atoms, their lists, the ranks' shares and the reference forces. */
#pragma once

#include "bench/bench.h"
#include "kernels/level1/md_layout.h"

/* Finding an atom's neighbours through a grid of cells, in the same time for any size of box. */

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
    uint32_t sides[3];           /* cells along each edge */
    double width, per_length[3]; /* of a cell across x, and the inverse of each of its sides */
    uint32_t *starts;            /* of each cell in the arrays below, x fastest; then their end */
    uint32_t *numbers;
    double *coordinates[3];
} assay_md_cells;

typedef struct {
    double square; /* of the distance */
    uint32_t atom;
} assay_md_hit;

/* One thread's search results and working space. It starts zeroed. */
typedef struct {
    assay_md_hit *hits, *spare;
    double *squares; /* of the candidates, which are the atoms of the cells that a search meets */
    uint32_t *numbers, *places;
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

/* Where md's atoms are, and the order in which they are numbered. */

#define ASSAY_MD_SHOC_ATOMS 73728 /* at SHOC's largest size */

/* No two atoms are closer. The force needs r^-14, which overflows a float below 0.0018. */
#define ASSAY_MD_CLOSEST 0.003

/*
 * Sets the edge and the points of `atoms->count` atoms, as SHOC draws them. With `single`, each
 * coordinate is rounded to a float.
 */
void assay_md_atoms_place(assay_md_atoms *atoms, bool single);

/* Renumbers the atoms so that each MD_TILE of them fill a box that is close to a cube. */
void assay_md_atoms_sort(assay_md_atoms *atoms);

/* The neighbour list in the two forms that kernels read; see md_layout.h. */

enum {
    ASSAY_MD_MAX_NEIGHBORS = 1024
};

typedef struct {
    uint32_t atoms, neighbors; /* `atoms` have lists here, and are numbered from 0 for that */
    uint32_t dummy;            /* the lists name the atoms below this number, and fill up with it */
    bool staged;
    bool spatial;    /* the order of the atoms; if not, a direct list keeps its rows' order */
    uint32_t *words; /* the packs */
    uint32_t *halos; /* if staged */
    uint32_t narrow; /* packs of each atom that the device gets narrow; `words` has none such */
} assay_md_list;

/* These return the number of packs for each atom, and the lengths of the two arrays. */
uint32_t assay_md_list_packs(const assay_md_list *list);
uint64_t assay_md_list_words(const assay_md_list *list);
uint64_t assay_md_list_halo_words(const assay_md_list *list);

/*
 * Stores a tile's lists, given as MD_TILE rows of atom numbers; the dummy's number fills the rows
 * past the last atom. Returns false if the list is staged and the tile's halo does not fit.
 */
bool assay_md_list_store(const assay_md_list *list, uint64_t tile, const uint32_t *rows);

/*
 * Gives each of a halo's `used` slots a new place in its row of MD_BANKS, in `moves`, such that
 * each list is spread evenly over the banks. `slots` has `lists` rows, none with a slot twice.
 */
void assay_md_banks_balance(const uint16_t *slots, uint32_t lists, uint32_t neighbors,
                            uint32_t used, uint16_t *moves);

/* Returns how many narrow packs every atom of a staged list can start with. */
uint32_t assay_md_narrow_count(const assay_md_list *list);

/* Writes words of a staged list as the device holds it, with `list->narrow` narrow packs. */
void assay_md_narrow_words(const assay_md_list *list, uint64_t first, size_t count, uint32_t *out);

/* Reads an atom's neighbours back, in the order in which a kernel visits them. */
void assay_md_list_load(const assay_md_list *list, uint64_t atom, uint32_t *row);

/*
 * One rank's share of md's atoms. It owns a run of tiles, and keeps ghosts: copies of other ranks'
 * atoms that its lists name. Its device numbers the own atoms first, then the dummy, then ghosts.
 */
typedef struct {
    uint32_t atoms; /* of the whole problem, in which that is the dummy's number */
    assay_range own;
    uint32_t ghosts;
    assay_range *runs;     /* by rank: its atoms that are ghosts here, one run of whole tiles */
    uint32_t *places;      /* by tile: the device's number for its first atom, if it has one */
    uint32_t *ghost_tiles; /* in the device's order */
} assay_md_share;

/* Returns the size of a share's tables. */
uint64_t assay_md_share_bytes(uint32_t atoms, int ranks);

/* Finds the ghosts that this rank's finished list calls for. `tables` starts zeroed. */
assay_md_share assay_md_share_make(const assay_md_list *list, const assay_team *team, void *tables);

/* Points a share, which has its count of atoms, at its tables. */
void assay_md_share_locate(assay_md_share *share, const assay_team *team, void *tables);

/* These convert an atom's number in the whole problem to that on the device, and back. */
uint32_t assay_md_share_place(const assay_md_share *share, uint32_t atom);
uint32_t assay_md_share_atom(const assay_md_share *share, uint32_t place);

/* The rule by which the check finds each atom's force in double precision, and its tolerance. */
typedef struct {
    uint32_t neighbors;
    double cutoff;
    bool single; /* the device works in floats */
} assay_md_rule;

/* One of a force's three components. A device's may differ by `scale` times the tolerance. */
typedef struct {
    double value, scale;
} assay_md_component;

double assay_md_tolerance(const assay_md_rule *rule);

/* Finds the force at `centre` from the atoms in `row`, and counts those inside the cutoff. */
uint32_t assay_md_force(const assay_md_rule *rule, const assay_md_point *points,
                        const assay_md_point *centre, const uint32_t *row,
                        assay_md_component force[3]);

/*
 * Near atoms outweigh far ones so much that a float's sum loses those. So the kernel runs once more
 * on the same lists, as a probe: each atom exerts its force from a place in a small cloud at the
 * origin, and feels the others' at a centre well outside it. All terms of a sum then weigh alike.
 */
#define ASSAY_MD_PROBE_CUTOFF 4.0 /* beyond every pair of the probe */

/* These return positions that a float holds exactly. */
assay_md_point assay_md_probe_source(uint32_t atom);
assay_md_point assay_md_probe_centre(uint32_t atom);

/* The arrays of a plan. */
enum {
    ASSAY_MD_FORCE,
    ASSAY_MD_PROBE_FORCE,
    ASSAY_MD_POINTS,
    ASSAY_MD_PROBE_POINTS, /* laid out as the points are, and then the centres */
    ASSAY_MD_PACKS,
    ASSAY_MD_POSITION,
    ASSAY_MD_NEIGHBORS,
    ASSAY_MD_HALOS, /* near the end, since a direct list has none */
    ASSAY_MD_GHOSTS /* as they arrive, where there are several ranks */
};

/* The `reference` of an md plan. It has all atoms, but lists and forces only for the rank's own. */
typedef struct {
    assay_md_rule rule;
    assay_md_atoms atoms;
    assay_md_share share;
    assay_md_list list;
    assay_md_component *forces, *probe_forces; /* three an atom */
    _Atomic uint64_t inside;                   /* listed pairs that are inside the cutoff */
} assay_md_system;

/*
 * Makes the system at the start of a zeroed block. With `spatial` the atoms are sorted, and with
 * `may_stage` too the list is staged, unless some tile's halo does not fit, on any rank. All of the
 * team call it.
 */
void assay_md_system_make(void *block, const assay_md_rule *rule, uint32_t atoms, bool spatial,
                          bool may_stage, const assay_team *team);

/* Returns the system in a block that may have been made at another address, to free(). */
assay_md_system *assay_md_system_view(void *block, const assay_team *team);

/* These return the size of that block, and the peak memory use of making the system. */
uint64_t assay_md_system_block_bytes(const assay_md_rule *rule, uint32_t atoms,
                                     const assay_team *team);
uint64_t assay_md_system_bytes(const assay_md_rule *rule, uint32_t atoms, const assay_team *team);

/* Reads the neighbours of one of the rank's own atoms back from the list, nearest first. */
void assay_md_system_row(const assay_md_system *system, uint32_t atom, uint32_t *row);
