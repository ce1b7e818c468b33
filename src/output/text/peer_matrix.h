/* The table's matrices of `peer`: for each case, a figure from each card to each other one. */
#pragma once

#include "output/format.h"

/* Whether a matrix shows all that there is to say of a result, which then needs no row. */
bool assay_peer_matrix_suffices(const assay_printer *printer, const assay_result *result);

/* Writes the matrices of the printer's present run, if it has any. */
void assay_peer_matrices_write(const assay_printer *printer);
