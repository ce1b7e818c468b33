/* All that the host prepares for one result of md: the atoms, their lists and their forces. */
#pragma once

#include "bench/level1/md/decomposition.h"
#include "bench/level1/md/reference_force.h"

/* The arrays of a plan. */
enum {
    ASSAY_MD_FORCE,
    ASSAY_MD_POINTS,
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
    assay_md_component *forces; /* three an atom */
    _Atomic uint64_t inside;    /* listed pairs that are inside the cutoff */
} assay_md_system;

/*
 * Makes the system as one block, to free(). With `spatial` the atoms are sorted, and with
 * `may_stage` too the list is staged, unless some tile's halo does not fit, on any rank. All of the
 * team call it.
 */
assay_md_system *assay_md_system_make(const assay_md_rule *rule, uint32_t atoms, bool spatial,
                                      bool may_stage, const assay_team *team);

/* Returns the peak memory use of assay_md_system_make. */
uint64_t assay_md_system_bytes(const assay_md_rule *rule, uint32_t atoms, const assay_team *team);

/* Reads the neighbours of one of the rank's own atoms back from the list, nearest first. */
void assay_md_system_row(const assay_md_system *system, uint32_t atom, uint32_t *row);
