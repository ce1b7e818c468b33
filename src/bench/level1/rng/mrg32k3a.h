/* MRG32k3a on the host. */
#pragma once

#include <stdint.h>

/* The state: three terms of each of the sequences x and y, oldest first. */
typedef struct {
    uint32_t terms[2][3];
} assay_mrg_state;

/* A jump: for each sequence, t^steps modulo its characteristic polynomial, lowest power first. */
typedef struct {
    uint32_t weights[2][3];
} assay_mrg_jump;

uint32_t assay_mrg_next(assay_mrg_state *state);

/* Returns a jump of count * 2^shift steps. */
assay_mrg_jump assay_mrg_jump_of(uint64_t count, unsigned shift);
assay_mrg_state assay_mrg_after(assay_mrg_state state, const assay_mrg_jump *jump);
