/*
 * The recurrences run in doubles, where a step takes half the instructions that it does in
 * integers. It is exact: terms are kept within about half a modulus of 0, and so nothing reaches
 * 2^53, not even from a start with terms up to 2^32.
 */
#include "kernels/level1/rng/mrg32k3a_layout.h"
#define RNG_LARGEST MRG_M1
#include "openmp/level1/rng_distributions.h"

/* A sum with this is rounded to a whole number, and has that number's low word as its own. */
#define ROUNDER 0x1.8p52

/* A tile is cut into a stretch for each of 16 lanes: fewer would wait on their own last terms. */
enum {
    TILE_LANES = 16,
    SETS = TILE_LANES / LANES_32,
    STRETCH = MRG_TILE / TILE_LANES,
    STEPS = LINE_BYTES / 4 /* give each lane a whole line to store */
};

/* A generator for each lane of a vector of words, which takes two vectors of doubles. */
typedef struct {
    vf64 terms[2][MRG_STATE];
} generators;

/* From a column of a table, to the places from which low_words takes that lane. */
ASSAY_FUNCTION void set_lane(generators *lanes, uint32_t lane, const uint32_t *column, size_t pitch)
{
    UNROLL
    for (size_t i = 0; i < MRG_STATE; i++)
        lanes->terms[lane / 2 % 2][i][lane / 4 * 2 + lane % 2] = column[i * pitch];
}

ASSAY_FUNCTION vf64 residue(vf64 x, double m)
{
    vf64 quotient = mad_f64(SPLAT(vf64, 1 / m), x, SPLAT(vf64, ROUNDER)) - ROUNDER;

    return mad_f64(SPLAT(vf64, -m), quotient, x);
}

/* (a * newer - b * older) mod m */
ASSAY_FUNCTION vf64 next_term(double a, vf64 newer, double b, vf64 older, double m)
{
    return residue(mad_f64(SPLAT(vf64, a), newer, -b * older), m);
}

/* A term of each lane, from 0 to m - 1. */
ASSAY_FUNCTION vu32 term_as_words(const generators *lanes, int term, uint32_t m)
{
    vu32 words =
        low_words((vu64)(lanes->terms[0][term] + ROUNDER), (vu64)(lanes->terms[1][term] + ROUNDER));

    return words + ((vu32)((vi32)words >> 31) & m);
}

ASSAY_FUNCTION vu32 next_words(generators *lanes)
{
    UNROLL
    for (int half = 0; half < 2; half++) {
        vf64 *s = lanes->terms[half];
        vf64 x = next_term(1403580, s[1], 810728, s[0], MRG_M1);
        vf64 y = next_term(527612, s[5], 1370589, s[3], MRG_M2);

        s[0] = s[1], s[1] = s[2], s[2] = x;
        s[3] = s[4], s[4] = s[5], s[5] = y;
    }
    vu32 x = term_as_words(lanes, 2, MRG_M1), y = term_as_words(lanes, 5, MRG_M2);

    return x - y + ((vu32)(x <= y) & MRG_M1);
}

/* Each product is taken in two, with half of the term's bits at a time. */
ASSAY_FUNCTION vf64 weighted_sum(const vf64 weights[3], const uint32_t terms[3], double m)
{
    vf64 high = { 0 }, low = { 0 };

    UNROLL
    for (int i = 0; i < 3; i++) {
        high = mad_f64(weights[i], SPLAT(vf64, (double)(terms[i] >> 16)), high);
        low = mad_f64(weights[i], SPLAT(vf64, (double)(terms[i] & 0xFFFF)), low);
    }
    return residue(residue(high, m) * 0x1p16 + low, m);
}

static void start_tile(generators *lanes, const uint32_t *windows, const uint32_t *jumps)
{
    generators weights = { 0 };

    for (uint32_t lane = 0; lane < LANES_32; lane++)
        set_lane(&weights, lane, jumps + lane * (STRETCH / MRG_RUN), MRG_RUNS);
    for (int half = 0; half < 2; half++) {
        const vf64 *by = weights.terms[half];

        for (int i = 0; i < 3; i++) {
            lanes->terms[half][i] = weighted_sum(by, windows + i, MRG_M1);
            lanes->terms[half][3 + i] = weighted_sum(by + 3, windows + MRG_WINDOW + i, MRG_M2);
        }
    }
}

/* Part p of rows[s][4i + j] gets steps 4i to 4i + 3 of lane 4p + j of set s. */
static void take_steps(generators sets[restrict SETS], vu32 rows[restrict SETS][STEPS])
{
    for (int step = 0; step < STEPS; step += 4) {
        UNROLL
        for (int i = 0; i < 4 * SETS; i++)
            rows[i % SETS][step + i / SETS] = next_words(&sets[i % SETS]);
        UNROLL
        for (int set = 0; set < SETS; set++)
            transpose_parts(&rows[set][step]);
    }
}

/* Vector number `which` of a lane's line. */
ASSAY_FUNCTION vu32 words_of_lane(const vu32 rows[STEPS], uint32_t lane, uint32_t which)
{
    const void *places[PARTS];

    UNROLL
    for (uint32_t i = 0; i < PARTS; i++)
        places[i] = (const char *)&rows[4 * (which * PARTS + i) + lane % 4] + lane / 4 * PART_BYTES;
    return load_parts(places);
}

ASSAY_FUNCTION void store_lines(int kind, uint32_t *out, uint64_t length, uint64_t at,
                                const vu32 rows[STEPS])
{
    for (uint32_t lane = 0; lane < LANES_32; lane += BATCH_VECTORS / LINE) {
        vu32 words[BATCH_VECTORS];

        FOR_EACH_VECTOR (i)
            words[i] = words_of_lane(rows, lane + i / LINE, i % LINE);
        make_samples(kind, words);
        UNROLL
        for (uint32_t i = 0; i < BATCH_VECTORS; i += LINE)
            store_samples(out, length, at + (lane + i / LINE) * STRETCH, words + i, LINE);
    }
}

ASSAY_FUNCTION void fill(int kind, uint64_t tile, uint32_t *out, const uint32_t *starts,
                         const uint32_t *jumps, uint64_t length)
{
    generators sets[SETS];
    vu32 rows[SETS][STEPS];

    for (uint32_t set = 0; set < SETS; set++)
        start_tile(&sets[set], starts + tile * 2 * MRG_WINDOW, jumps + set * (MRG_RUNS / SETS));
    for (uint64_t at = tile * MRG_TILE; at < tile * MRG_TILE + STRETCH; at += STEPS) {
        take_steps(sets, rows);
        for (uint32_t set = 0; set < SETS; set++)
            store_lines(kind, out, length, at + set * (MRG_TILE / SETS), rows[set]);
    }
}

#define SEQUENTIAL(name, kind)                                                                     \
    ASSAY_KERNEL(name, 1, 0, MRG_TILE, (uint32_t *, out), (const uint32_t *, starts),              \
                 (const uint32_t *, jumps), (uint64_t, length))                                    \
    {                                                                                              \
        fill(kind, my.group, out, starts, jumps, length);                                          \
    }

RNG_FOR_EACH_KIND(SEQUENTIAL, mrg32k3a)

/* cuRAND's words and uniform numbers are defined in double precision. */
ASSAY_FUNCTION vu32 curand_samples(int kind, vu32 words)
{
    typedef double doubles __attribute__((vector_size(2 * VECTOR_BYTES)));
    doubles wide = __builtin_convertvector(words, doubles);
    vu32 too_large = (vu32)(words > (uint32_t)(0x1p32 / MRG_CURAND_WORD));

    if (kind == RNG_UNIFORM)
        return (vu32) __builtin_convertvector(wide * MRG_CURAND_UNIFORM, vf32);
    wide = __builtin_convertvector(words & ~too_large, doubles);
    return __builtin_convertvector(wide * MRG_CURAND_WORD, vu32) | too_large;
}

/* A lane for each stream. */
ASSAY_FUNCTION void fill_as_curand(int kind, uint64_t first, uint32_t *out, const uint32_t *starts,
                                   uint64_t length)
{
    generators lanes[BATCH_VECTORS] = { 0 };

    for (uint32_t i = 0; i < BATCH_WORDS; i++)
        set_lane(&lanes[i / LANES_32], i % LANES_32, starts + first + i, MRG_CURAND_STREAMS);
    for (uint64_t at = first; at < length; at += MRG_CURAND_STREAMS) {
        vu32 words[BATCH_VECTORS];

        for (uint32_t i = 0; i < BATCH_VECTORS; i++) {
            words[i] = next_words(&lanes[i]);
            if (kind != RNG_NORMAL)
                words[i] = curand_samples(kind, words[i]);
        }
        if (kind == RNG_NORMAL)
            make_normal(words);
        store_samples(out, length, at, words, BATCH_VECTORS);
    }
}

#define AS_CURAND(name, kind)                                                                      \
    ASSAY_KERNEL(name, 1, 0, BATCH_WORDS, (uint32_t *, out), (const uint32_t *, starts),           \
                 (uint64_t, length))                                                               \
    {                                                                                              \
        fill_as_curand(kind, my.group *BATCH_WORDS, out, starts, length);                          \
    }

RNG_FOR_EACH_KIND(AS_CURAND, mrg32k3a_curand)
