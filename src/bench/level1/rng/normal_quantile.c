#include "bench/level1/rng/engine.h"

#include <pthread.h>

/* Probabilities from 2^-33 to 1/2 fall into cells by the leading bits of their representation. */
enum {
    CELL_BITS = 6, /* of the fraction */
    CELL_SHIFT = 52 - CELL_BITS,
    FIRST_CELL = (1023 - 33) << CELL_BITS,
    CELLS = (32 << CELL_BITS) + 1,
    TERMS = 5,
    RUN = 256 /* words that are taken at a time */
};

/* The Taylor series about each cell's middle. */
static double series[CELLS * TERMS];

/* `leading` is the leading bits of the cell's probabilities. */
ASSAY_IN_LOOP double middle_of(uint64_t leading)
{
    uint64_t bits = (2 * leading + 1) << (CELL_SHIFT - 1);
    double middle;

    memcpy(&middle, &bits, sizeof middle);
    return middle;
}

static double density(double z)
{
    return exp(-z * z / 2) / sqrt(2 * M_PI);
}

/* Newton's method on the C library's erfc, from the cell before. */
static void fill_cells(void)
{
    double z = -6.3;

    for (uint64_t i = 0; i < CELLS; i++) {
        double p = middle_of(FIRST_CELL + i), slope;

        for (int step = 0; step < 6; step++)
            z -= (erfc(-z / M_SQRT2) / 2 - p) / density(z);
        slope = 1 / density(z);
        series[i * TERMS + 0] = z;
        series[i * TERMS + 1] = slope;
        series[i * TERMS + 2] = z * pow(slope, 2) / 2;
        series[i * TERMS + 3] = (1 + 2 * z * z) * pow(slope, 3) / 6;
        series[i * TERMS + 4] = z * (7 + 6 * z * z) * pow(slope, 4) / 24;
    }
}

/* The compiler makes vectors of these three loops, and not of one that does it all. */
ASSAY_VECTORIZED static void find_quantiles(const uint32_t *restrict words, size_t count,
                                            double whole, double half_step, double *restrict out)
{
    double scale = 1 / whole, from_half[RUN];
    uint64_t cells[RUN];

    for (size_t i = 0; i < count; i++) {
        double p;
        uint64_t bits;

        from_half[i] =
            (int32_t)(words[i] - 0x80000000u) + (0x1p31 + half_step - whole / 2); /* exact */
        p = (whole / 2 - fabs(from_half[i])) * scale;
        memcpy(&bits, &p, sizeof bits);
        cells[i] = (bits >> CELL_SHIFT) - FIRST_CELL;
        out[i] = p - middle_of(bits >> CELL_SHIFT);
    }
    for (size_t i = 0; i < count; i++) {
        uint64_t c = cells[i] * TERMS;
        double p = out[i];

        out[i] =
            series[c + 0] +
            p * (series[c + 1] + p * (series[c + 2] + p * (series[c + 3] + p * series[c + 4])));
    }
    for (size_t i = 0; i < count; i++)
        out[i] = copysign(out[i], from_half[i]);
}

void assay_normal_quantiles(const uint32_t *words, size_t count, uint32_t largest, double *out)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, fill_cells);
    for (size_t i = 0; i < count; i += RUN)
        find_quantiles(words + i, assay_min(RUN, count - i), largest ? largest + 1.0 : 0x1p32,
                       largest ? 0 : 0.5, out + i);
}
