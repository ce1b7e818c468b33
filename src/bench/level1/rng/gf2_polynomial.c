#include "bench/level1/rng/twister.h"

enum {
    PRODUCT_WORDS = 2 * ASSAY_GF2_WORDS + 1 /* a spare word lets 64 bits start at any term */
};

/* The 64 bits from bit `at` on. */
static uint64_t bits_at(const uint64_t *words, unsigned at)
{
    return words[at / 64] >> at % 64 | words[at / 64 + 1] << 1 << (63 - at % 64);
}

static void add_bits_at(uint64_t *words, unsigned at, uint64_t bits)
{
    words[at / 64] ^= bits << at % 64;
    words[at / 64 + 1] ^= bits >> 1 >> (63 - at % 64);
}

void assay_gf2_list(const assay_gf2 *f, assay_gf2_terms *terms)
{
    terms->count = 0;
    for (int i = 0; i < ASSAY_GF2_WORDS; i++) {
        for (uint64_t left = f->words[i]; left; left &= left - 1)
            terms->exponents[terms->count++] = (uint16_t)(64 * i + __builtin_ctzll(left));
    }
}

/* Adds only the lowest `words` words of f. */
static void add_shifted(assay_gf2 *sum, const assay_gf2 *f, unsigned words, unsigned shift)
{
    uint64_t carry = 0;

    for (unsigned i = 0; i <= words && i + shift / 64 < ASSAY_GF2_WORDS; i++) {
        uint64_t word = i < words ? f->words[i] : 0;

        sum->words[i + shift / 64] ^= word << shift % 64 | carry;
        carry = word >> 1 >> (63 - shift % 64);
    }
}

void assay_gf2_add_shifted(assay_gf2 *sum, const assay_gf2 *f, unsigned shift)
{
    add_shifted(sum, f, ASSAY_GF2_WORDS, shift);
}

/*
 * Clears the terms from twice the modulus's degree down to that degree, a run of bits at a time.
 * A run is no longer than the gap below the leading term, so clearing it adds nothing back to it.
 */
static void reduce(uint64_t *product, const assay_gf2_terms *modulus)
{
    unsigned degree = modulus->exponents[modulus->count - 1];
    unsigned gap = (unsigned)assay_min(degree - modulus->exponents[modulus->count - 2], 64);

    for (unsigned end = 2 * degree; end > degree;) {
        uint64_t run;

        end -= (unsigned)assay_min(gap, end - degree);
        run = bits_at(product, end);
        for (unsigned i = 0; run && i < modulus->count; i++)
            add_bits_at(product, end - degree + modulus->exponents[i], run);
    }
}

/* Moves bit i to bit 2 i, which squares a polynomial: the cross terms cancel. */
static uint64_t spread(uint32_t half)
{
    uint64_t x = half;

    x = (x | x << 16) & UINT64_C(0x0000FFFF0000FFFF);
    x = (x | x << 8) & UINT64_C(0x00FF00FF00FF00FF);
    x = (x | x << 4) & UINT64_C(0x0F0F0F0F0F0F0F0F);
    x = (x | x << 2) & UINT64_C(0x3333333333333333);
    return (x | x << 1) & UINT64_C(0x5555555555555555);
}

static void square_times(assay_gf2 *f, bool times_t, const assay_gf2_terms *modulus)
{
    uint64_t product[PRODUCT_WORDS] = { 0 };

    for (size_t i = 0; i < ASSAY_GF2_WORDS; i++) {
        product[2 * i] = spread((uint32_t)f->words[i]) << times_t;
        product[2 * i + 1] = spread((uint32_t)(f->words[i] >> 32)) << times_t;
    }
    reduce(product, modulus);
    memcpy(f->words, product, sizeof f->words);
}

void assay_gf2_square(assay_gf2 *f, const assay_gf2_terms *modulus)
{
    square_times(f, false, modulus);
}

void assay_gf2_power_of_t(assay_gf2 *f, uint64_t exponent, const assay_gf2_terms *modulus)
{
    *f = (assay_gf2){ { 1 } };
    for (int bit = 63; bit >= 0; bit--) {
        if (exponent >> bit)
            square_times(f, exponent >> bit & 1, modulus);
    }
}

/* Berlekamp and Massey's algorithm. Its connection polynomial is the answer, back to front. */
void assay_gf2_minimal(assay_gf2 *f, const uint32_t *sequence, unsigned count)
{
    uint64_t newest_first[PRODUCT_WORDS + 1] = { 0 };
    assay_gf2 connection = { { 1 } }, earlier = { { 1 } };
    unsigned degree = 0, earlier_degree = 0, since = 1;

    for (unsigned i = 0; i < count; i++)
        add_bits_at(newest_first, count - 1 - i, sequence[i] & 1);

    for (unsigned i = 0; i < count; i++, since++) {
        uint64_t products = 0;

        for (unsigned k = 0; k <= degree / 64; k++)
            products ^= connection.words[k] & bits_at(newest_first, count - 1 - i + 64 * k);
        if (!__builtin_parityll(products))
            continue;
        if (2 * degree > i) {
            add_shifted(&connection, &earlier, earlier_degree / 64 + 1, since);
        } else {
            assay_gf2 replaced = connection;

            add_shifted(&connection, &earlier, earlier_degree / 64 + 1, since);
            earlier = replaced;
            earlier_degree = degree;
            degree = i + 1 - degree;
            since = 0;
        }
    }

    *f = (assay_gf2){ { 0 } };
    for (unsigned e = 0; e <= degree; e++)
        f->words[(degree - e) / 64] |= (connection.words[e / 64] >> e % 64 & 1)
                                       << (degree - e) % 64;
}
