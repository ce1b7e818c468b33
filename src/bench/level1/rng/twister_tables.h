/* The published constants of the twister families. */
#ifndef ASSAY_BENCH_RNG_TWISTER_TABLES_H
#define ASSAY_BENCH_RNG_TWISTER_TABLES_H

#include "bench/level1/rng/gf2_polynomial.h"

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

#endif
