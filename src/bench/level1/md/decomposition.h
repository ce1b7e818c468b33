/*
 * One rank's share of md's atoms. It owns a run of tiles, and keeps ghosts: copies of other ranks'
 * atoms that its lists name. Its device numbers the own atoms first, then the dummy, then ghosts.
 */
#pragma once

#include "bench/level1/md/neighbor_list.h"
#include "mpi/team.h"

typedef struct {
    uint32_t atoms; /* of the whole problem, in which that is the dummy's number */
    assay_range own;
    uint32_t ghosts;
    assay_range *runs;     /* by rank: its atoms that are ghosts here, one run of whole tiles */
    uint32_t *places;      /* by tile: the device's number for its first atom, if it has one */
    uint32_t *ghost_tiles; /* in the device's order */
} assay_md_share;

assay_range assay_md_share_of(uint32_t atoms, int rank, int ranks);

/* Returns the size of a share's tables. */
uint64_t assay_md_share_bytes(uint32_t atoms, int ranks);

/* Finds the ghosts that this rank's finished list calls for. `tables` starts zeroed. */
assay_md_share assay_md_share_make(const assay_md_list *list, const assay_team *team, void *tables);

/* These convert an atom's number in the whole problem to that on the device, and back. */
uint32_t assay_md_share_place(const assay_md_share *share, uint32_t atom);
uint32_t assay_md_share_atom(const assay_md_share *share, uint32_t place);
