/* MT19937, MT2203 and MTGP32-11213 on the host. They share no arithmetic with the kernels. */
#pragma once

#include "bench/level1/rng/engine.h"
#include "kernels/level1/rng/twister_layout.h"

/* Polynomials over GF(2), as far as the skip-ahead of a linear generator needs them. */

enum {
    ASSAY_GF2_WORDS = 312,
    ASSAY_GF2_TERMS = 64 * ASSAY_GF2_WORDS /* degrees are below this */
};

/* A polynomial. The coefficient of t^e is bit e % 64 of word e / 64. */
typedef struct {
    uint64_t words[ASSAY_GF2_WORDS];
} assay_gf2;

/* The exponents of a polynomial's terms, in rising order. */
typedef struct {
    unsigned count;
    uint16_t exponents[ASSAY_GF2_TERMS];
} assay_gf2_terms;

void assay_gf2_list(const assay_gf2 *f, assay_gf2_terms *terms);

/* sum += f * t^shift. Terms of too high a degree are lost. */
void assay_gf2_add_shifted(assay_gf2 *sum, const assay_gf2 *f, unsigned shift);

/* These two take time in proportion to the terms of the modulus, whose degree is 2 or more. */
void assay_gf2_square(assay_gf2 *f, const assay_gf2_terms *modulus);
void assay_gf2_power_of_t(assay_gf2 *f, uint64_t exponent, const assay_gf2_terms *modulus);

/*
 * Finds the minimal polynomial of the sequence that the lowest bits of the words form. It is right
 * if its degree is at most count / 2, which must be below ASSAY_GF2_TERMS.
 */
void assay_gf2_minimal(assay_gf2 *f, const uint32_t *sequence, unsigned count);

typedef enum {
    ASSAY_MT19937,
    ASSAY_MT2203,
    ASSAY_MTGP32
} assay_twister_kind;

typedef struct {
    assay_twister_kind kind;
    uint32_t constants[MTGP32_CONSTANTS]; /* as a kernel gets them */
    uint32_t x[MT19937_N];                /* the state, oldest word first */
} assay_twister;

/* A kernel's record of a generator is its constants, then its state. */
size_t assay_twister_record_words(assay_twister_kind kind);
void assay_twister_save(const assay_twister *twister, uint32_t *record);
void assay_twister_load(assay_twister *twister, assay_twister_kind kind, const uint32_t *record);

/* Seeds a twister: the `scalar` way, or MTGP32's own. The member must be in the family's table. */
void assay_twister_seed(assay_twister *twister, assay_twister_kind kind, unsigned member,
                        uint32_t seed);

/* Takes `count` single steps, and writes their outputs unless `out` is NULL. */
void assay_twister_step(assay_twister *twister, uint64_t count, uint32_t *out);

/* Computes the characteristic polynomial, which does not depend on the state. */
void assay_twister_polynomial(const assay_twister *twister, assay_gf2 *phi);

/* Advances by J outputs, where `jump` is t^J modulo the characteristic polynomial. */
void assay_twister_jump(assay_twister *twister, const assay_gf2_terms *jump);

/* Advances by any distance, within some tens of milliseconds. */
void assay_twister_skip(assay_twister *twister, uint64_t distance);

/* The tables below hold the published constants of each family's members. */
enum {
    ASSAY_MT2203_MEMBERS = 512,
    ASSAY_MT2203_LAST = 6023, /* the one other member that is included; it ends the table */
    ASSAY_MTGP32_MEMBERS = 200
};

typedef struct {
    uint32_t a, b, c; /* the twist, and the two tempering masks */
} assay_mt_member;

typedef struct {
    uint32_t pos, sh1, sh2;
    uint32_t r[4], t[4]; /* what each of four bits adds in the recurrence, and in the tempering */
} assay_mtgp_member;

extern const assay_mt_member assay_mt2203_members[ASSAY_MT2203_MEMBERS + 1];
extern const assay_mtgp_member assay_mtgp32_members[ASSAY_MTGP32_MEMBERS];

/* The jump from each of cuRAND's MT19937 streams to the next. Its distance is unknown. */
extern const assay_gf2 assay_curand_mt19937_spacing;

/* MT19937 in cuRAND's ordering: an engine's plan, prepare and words. A group fills each stream. */

void assay_curand_mt19937_plan(assay_plan *plan, assay_rng *rng);
void assay_curand_mt19937_prepare(assay_plan *plan);
void assay_curand_mt19937_words(const assay_plan *plan, uint64_t first, size_t count, void *out);
