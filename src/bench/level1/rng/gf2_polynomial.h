/* Polynomials over GF(2), as far as the skip-ahead of a linear generator needs them. */
#pragma once

#include <stdint.h>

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
