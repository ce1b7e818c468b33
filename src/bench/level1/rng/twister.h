/* MT19937, MT2203 and MTGP32-11213 on the host. They share no arithmetic with the kernels. */
#pragma once

#include <stddef.h>

#include "bench/level1/rng/gf2_polynomial.h"
#include "bench/level1/rng/twister.h"
#include "kernels/level1/rng/twister_layout.h"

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
