/* What the files of burn's benchmark share with each other, and with `assay burn`. */
#pragma once

#include "bench/bench.h"
#include "kernels/level0/burn_layout.h"

#define BURN_TILE_BYTES (BURN_TILE * sizeof(uint32_t))

/* The plan's arrays. Its items are chains, columns of a library's product, or tiles. */
enum {
    BURN_LOG,
    BURN_DONE,
    BURN_MATRICES,
    BURN_WEIGHTS,
    BURN_STARTS,
    BURN_A = BURN_MATRICES,
    BURN_B,
    BURN_CORNER
};

/* Returns the memory that a phase may take. `free_bytes` is UINT64_MAX if it is unknown. */
uint64_t assay_burn_bytes(const assay_plan *plan, uint64_t free_bytes);

/* Sizes the plan of the memory case. */
void assay_burn_claim(assay_plan *plan, uint64_t free_bytes);

/* Returns the side of the matrices that a library would multiply; 0 if memory is too short. */
uint64_t assay_burn_gemm_side(const assay_plan *plan);

/* Turns the plan of the arithmetic from chains to a library's product, once one is loaded. */
void assay_burn_use_gemm(assay_plan *plan, uint64_t side);
void assay_burn_gemm_prepare(assay_plan *plan);

static inline bool assay_burn_is_arithmetic(const assay_plan *plan)
{
    return plan->bcase->variant == BURN_ARITHMETIC;
}

static inline bool assay_burn_uses_gemm(const assay_plan *plan)
{
    return *plan->library;
}

/* Returns how many sums each item of the arithmetic has. */
static inline uint64_t assay_burn_sums(const assay_plan *plan)
{
    return assay_burn_uses_gemm(plan) ? plan->items : BURN_SUMS;
}

static inline uint64_t assay_burn_join(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}
