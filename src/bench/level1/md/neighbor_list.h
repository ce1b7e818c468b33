/* The neighbour list in the two forms that kernels read; see md_layout.h. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "kernels/level1/md_layout.h"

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

/* Reads an atom's neighbours back, in the order in which a kernel visits them. */
void assay_md_list_load(const assay_md_list *list, uint64_t atom, uint32_t *row);
