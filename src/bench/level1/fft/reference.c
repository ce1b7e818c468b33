/*
 * A power of two is transformed by radix 2. Any other length is Bluestein's convolution with a
 * chirp, through transforms of a power of two.
 */
#include "bench/level1/fft/reference.h"

#include "common/util.h"

struct assay_dft {
    size_t points, padded;
    assay_complex *roots;          /* the first half of those of order `padded` */
    assay_complex *chirp, *filter; /* only if the two lengths differ */
    assay_complex numbers[];
};

/* C's own product would test for infinities, at several times the cost. */
static assay_complex times(assay_complex a, assay_complex b)
{
    return (assay_complex){ a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re };
}

/* exp(-2 pi i k / order) */
static assay_complex root(uint64_t k, uint64_t order)
{
    long double angle = -2 * acosl(-1) * (long double)(k % order) / (long double)order;

    return (assay_complex){ (double)cosl(angle), (double)sinl(angle) };
}

static size_t padded_length(size_t points)
{
    size_t length = 1;

    while (length < points)
        length *= 2;
    return length == points ? length : 2 * length;
}

size_t assay_dft_buffer_length(size_t points)
{
    return 2 * padded_length(points);
}

/* Stockham's form, which goes to and fro between the two halves of `numbers`. */
static void transform_padded(const assay_dft *dft, assay_complex *numbers)
{
    size_t half = dft->padded / 2;
    assay_complex *from = numbers, *to = numbers + dft->padded;

    for (size_t run = 1; run <= half; run *= 2) {
        assay_complex *next = from;

        for (size_t start = 0; start < half; start += run) {
            assay_complex turn = dft->roots[start];

            for (size_t i = start; i < start + run; i++) {
                assay_complex a = from[i], b = from[i + half];

                to[start + i] = (assay_complex){ a.re + b.re, a.im + b.im };
                to[start + i + run] = times((assay_complex){ a.re - b.re, a.im - b.im }, turn);
            }
        }
        from = to;
        to = next;
    }
    if (from != numbers)
        memcpy(numbers, from, dft->padded * sizeof *numbers);
}

static void conjugate(assay_complex *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        numbers[i].im = -numbers[i].im;
}

static void multiply(assay_complex *numbers, const assay_complex *factors, size_t count)
{
    for (size_t i = 0; i < count; i++)
        numbers[i] = times(numbers[i], factors[i]);
}

static void make_chirp(assay_dft *dft)
{
    double scale = 1 / (double)dft->padded;

    dft->chirp = dft->roots + dft->padded / 2;
    dft->filter = dft->chirp + dft->points;
    for (size_t k = 0; k < dft->points; k++) {
        dft->chirp[k] = root((uint64_t)k * k, 2 * dft->points);
        dft->filter[k] = dft->filter[k ? dft->padded - k : 0] =
            (assay_complex){ scale * dft->chirp[k].re, -scale * dft->chirp[k].im };
    }
    transform_padded(dft, dft->filter);
}

assay_dft *assay_dft_make(size_t points)
{
    size_t padded = padded_length(points);
    size_t count = padded / 2 + (padded == points ? 0 : points + assay_dft_buffer_length(points));
    assay_dft *dft = assay_new(1, sizeof *dft + count * sizeof(assay_complex));

    dft->points = points;
    dft->padded = padded;
    dft->roots = dft->numbers;
    for (size_t k = 0; k < padded / 2; k++)
        dft->roots[k] = root(k, padded);
    if (padded != points)
        make_chirp(dft);
    return dft;
}

static void convolve(const assay_dft *dft, assay_complex *numbers)
{
    multiply(numbers, dft->chirp, dft->points);
    memset(numbers + dft->points, 0, (dft->padded - dft->points) * sizeof *numbers);
    transform_padded(dft, numbers);
    multiply(numbers, dft->filter, dft->padded);
    conjugate(numbers, dft->padded);
    transform_padded(dft, numbers);
    conjugate(numbers, dft->points);
    multiply(numbers, dft->chirp, dft->points);
}

void assay_dft_apply(const assay_dft *dft, bool inverse, assay_complex *numbers)
{
    if (inverse)
        conjugate(numbers, dft->points);
    (dft->chirp ? convolve : transform_padded)(dft, numbers);
    if (inverse)
        conjugate(numbers, dft->points);
}
