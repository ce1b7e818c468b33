/*
 * NAS EP as it is defined, for comparison: scalar, with libm, on OpenMP's threads.
 * `ep LOG2_PAIRS` prints the median Mop/s of three runs, the pairs kept, and the two sums.
 */
#include <inttypes.h>
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#include "kernels/level1/ep_layout.h"

#define MASK ((UINT64_C(1) << 46) - 1)

typedef struct {
    double sx, sy;
    uint64_t kept;
} totals;

static uint64_t state_after(uint64_t draws)
{
    uint64_t x = EP_SEED;

    for (uint64_t power = EP_MULTIPLIER; draws; draws >>= 1, power *= power) {
        if (draws & 1)
            x *= power;
    }
    return x & MASK;
}

static double coordinate(uint64_t *x)
{
    *x = *x * EP_MULTIPLIER & MASK;
    return (double)(int64_t)*x * 0x1p-45 - 1;
}

static totals tally(uint64_t pairs)
{
    uint64_t q[EP_ANNULI] = { 0 }, kept = 0;
    double sx = 0, sy = 0;

#pragma omp parallel reduction(+ : sx, sy, q[:EP_ANNULI])
    {
        uint64_t me = (uint64_t)omp_get_thread_num(), threads = (uint64_t)omp_get_num_threads();
        uint64_t first = pairs * me / threads, end = pairs * (me + 1) / threads;
        uint64_t state = state_after(2 * first);

        for (uint64_t i = first; i < end; i++) {
            double u = coordinate(&state), v = coordinate(&state), t = u * u + v * v;

            if (t <= 1) {
                double f = sqrt(-2 * log(t) / t), x = u * f, y = v * f;

                q[(int)(fabs(x) > fabs(y) ? fabs(x) : fabs(y))]++;
                sx += x;
                sy += y;
            }
        }
    }
    for (int l = 0; l < EP_ANNULI; l++)
        kept += q[l];
    return (totals){ sx, sy, kept };
}

int main(int argc, char **argv)
{
    unsigned long log2_pairs = argc == 2 ? strtoul(argv[1], NULL, 10) : 0;
    double rates[3];
    totals answer;

    if (log2_pairs < 1 || log2_pairs > 44) {
        fputs("usage: ep LOG2_PAIRS, from 1 to 44; class B is 30\n", stderr);
        return 2;
    }
    for (int i = 0; i < 3; i++) {
        double start_s = omp_get_wtime();

        answer = tally(UINT64_C(1) << log2_pairs);
        rates[i] = ldexp(2e-6, (int)log2_pairs) / (omp_get_wtime() - start_s);
    }
    printf("%.1f %" PRIu64 " %.15g %.15g\n",
           fmax(fmin(rates[0], rates[1]), fmin(fmax(rates[0], rates[1]), rates[2])), answer.kept,
           answer.sx, answer.sy);
    return 0;
}
