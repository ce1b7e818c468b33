#include "bench/level1/rng/engine.h"

#include <pthread.h>

/* Probabilities from 2^-33 to 1/2 fall into cells by the leading bits of their representation. */
enum {
    CELL_BITS = 6, /* of the fraction */
    CELL_SHIFT = 52 - CELL_BITS,
    FIRST_CELL = (1023 - 33) << CELL_BITS,
    CELLS = (32 << CELL_BITS) + 1,
    TERMS = 5
};

/* The Taylor series about each cell's middle. */
static struct cell {
    double middle, terms[TERMS];
} cells[CELLS];

static double density(double z)
{
    return exp(-z * z / 2) / sqrt(2 * M_PI);
}

/* Newton's method on the C library's erfc, from the cell before. */
static void fill_cells(void)
{
    double z = -6.3;

    for (uint64_t i = 0; i < CELLS; i++) {
        uint64_t bits = (2 * (FIRST_CELL + i) + 1) << (CELL_SHIFT - 1);
        double p, slope;

        memcpy(&p, &bits, sizeof p);
        for (int step = 0; step < 6; step++)
            z -= (erfc(-z / M_SQRT2) / 2 - p) / density(z);
        slope = 1 / density(z);
        cells[i] =
            (struct cell){ p,
                           { z, slope, z * pow(slope, 2) / 2, (1 + 2 * z * z) * pow(slope, 3) / 6,
                             z * (7 + 6 * z * z) * pow(slope, 4) / 24 } };
    }
}

ASSAY_IN_LOOP double lower_quantile(double p)
{
    const struct cell *cell;
    const double *c;
    uint64_t bits;

    memcpy(&bits, &p, sizeof bits);
    cell = &cells[(bits >> CELL_SHIFT) - FIRST_CELL];
    c = cell->terms;
    p -= cell->middle;
    return c[0] + p * (c[1] + p * (c[2] + p * (c[3] + p * c[4])));
}

ASSAY_VECTORIZED static void find_quantiles(const uint32_t *restrict words, size_t count,
                                            double whole, double half_step, double *restrict out)
{
    double scale = 1 / whole;

    for (size_t i = 0; i < count; i++) {
        double from_middle = words[i] + half_step - whole / 2; /* exact */

        out[i] = copysign(lower_quantile((whole / 2 - fabs(from_middle)) * scale), from_middle);
    }
}

void assay_normal_quantiles(const uint32_t *words, size_t count, uint32_t largest, double *out)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, fill_cells);
    find_quantiles(words, count, largest ? largest + 1.0 : 0x1p32, largest ? 0 : 0.5, out);
}
