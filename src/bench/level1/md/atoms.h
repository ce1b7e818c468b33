/* Where md's atoms are, and the order in which they are numbered. */
#pragma once

#include <stdbool.h>

#include "bench/level1/md/cell_list.h"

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
