/* What the rng benchmark asks of each of its engines, on the host. */
#pragma once

#include "bench/bench.h"
#include "kernels/level1/rng/sample_types.h"

enum {
    ASSAY_RNG_NUMBERS = 8,
    ASSAY_RNG_GRAIN = 32 /* words; it keeps every store of a kernel inside one 128-byte line */
};

typedef struct assay_rng_engine assay_rng_engine;

/* One result's parameters. Every sample is made from one word, so positions count either. */
typedef struct {
    /* These fields are settled before the engine sees them. */
    const assay_rng_engine *engine;
    int kind;                      /* RNG_U32, RNG_UNIFORM or RNG_NORMAL */
    uint64_t length, seed, offset; /* the length and offset of this rank's part */
    bool curand;                   /* cuRAND's ordering; never together with one_member */
    bool one_member;               /* only in a family */
    uint64_t member; /* one that the engine has; without one_member, this rank's first */
    uint64_t run;    /* words from each member, where ranks divide a family; else 0 */

    /*
     * The engine's `plan` fills these fields. The kernel is KERNELS_KIND, or KERNELS_curand_KIND,
     * and gets as many groups as it wants for `items`. Its arguments are the output as 32-bit
     * words, the plan's inputs in order, the length in 64 bits, and then the numbers.
     */
    uint64_t items;
    uint64_t numbers[ASSAY_RNG_NUMBERS];
    unsigned number_count;
} assay_rng;

struct assay_rng_engine {
    const char *name;
    const char *kernels;   /* what the names of its kernels start with */
    uint32_t members;      /* of a family; 0 for a single stream */
    uint32_t extra_member; /* one beyond those, which only --member reaches; else 0 */
    uint32_t largest;      /* 0 if words take every value; else they run from 1 to this */
    bool in_curand;
    bool curand_skips; /* cuRAND's ordering takes an offset */

    /*
     * Refuses what the engine cannot take, appends its inputs with assay_plan_array and fills in
     * the launch. How the work is cut up may depend on the device, but the output may not.
     */
    int (*plan)(assay_plan *plan, assay_rng *rng, assay_err *err);

    /* Optional. Leaves in plan->reference, as one block, what the inputs and `words` need. */
    void (*prepare)(assay_plan *plan);

    /* Writes the words that elements of the output are made from, 2048 at most in a call. */
    assay_fill_fn *words;

    /* Optional: make cuRAND's samples, where they differ from those of distributions.h. */
    uint32_t (*curand_u32)(uint32_t word);
    float (*curand_uniform)(uint32_t word);
};

extern const assay_rng_engine assay_philox_engine, assay_mrg32k3a_engine, assay_mt19937_engine,
    assay_mt2203_engine, assay_mtgp32_engine;

/* Returns the plan's assay_rng, which its parameters start with. */
static inline const assay_rng *assay_rng_of(const assay_plan *plan)
{
    return plan->params;
}

/* Returns the words that each of `parts` contributes to an output of `length`, in whole grains. */
static inline uint64_t assay_rng_share(uint64_t length, uint64_t parts, uint64_t grain)
{
    return assay_divide_up(length, parts * grain) * grain;
}

/* Appends a 64-bit argument of the kernel. */
static inline void assay_rng_pass(assay_rng *rng, uint64_t number)
{
    rng->numbers[rng->number_count++] = number;
}

/* Replaces a counter, lowest word first, by its four random words. Philox4x32 has 10 rounds. */
void assay_philox_scramble(uint32_t counter[4], uint64_t key, int rounds);

/* The state of MRG32k3a: three terms of each of the sequences x and y, oldest first. */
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

/*
 * Computes normal quantiles of (word + 1/2) / 2^32, within 1e-10 and fast enough to check every
 * sample. Unless `largest` is 0, words run from 1 to that, and stand for word / (largest + 1).
 */
void assay_normal_quantiles(const uint32_t *words, size_t count, uint32_t largest, double *out);
